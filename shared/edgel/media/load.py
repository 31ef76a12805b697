"""Shortcuts for callers that want one thing of a file. Importing it loads no decoder."""

import datetime
from typing import NamedTuple

from edgel import media
from edgel.media.file import Part, Region
from edgel.media.picture import Picture


class Header(NamedTuple):
    width: int
    height: int
    """Of the upright picture."""
    taken: datetime.datetime | None
    """From EXIF or else from embedded XMP."""
    truncated: bool
    raw: bool
    """Whether it is a camera RAW file."""


def load(data: media.Input, region: Region | None = None, scale: float | None = None) -> Picture:
    """The picture that stands for the file, or a region of it: see `MediaFile.decode`."""
    with media.open(data) as file:
        return file.decode(Part(region=region), scale)


def read_header(data: media.Input) -> Header:
    """What can be said of a file without its pixels, which may still prove damaged."""
    with media.open(data) as file:
        return Header(*file.size, file.metadata.taken(), file.truncated, file.raw)


def decoding_memory(
    data: media.Input, region: Region | None = None, scale: float | None = None
) -> int:
    """A generous estimate of the bytes that `load` needs for a picture, from the header alone."""
    with media.open(data) as file:
        return file.decoding_memory(region, scale)

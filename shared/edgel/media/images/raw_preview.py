"""The preview in a RAW file. It is stored as the sensor lies, and not upright."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
import rawpy
from PIL import ExifTags
from PIL import TiffImagePlugin as Tiff

from edgel.errors import UnreadablePicture
from edgel.media.file import read_at
from edgel.media.formats import format_of
from edgel.media.images.bands import Band
from edgel.media.images.file import ImageFile
from edgel.media.images.jpeg import JpegFile
from edgel.media.images.jxl import JxlFile
from edgel.media.images.tiff_tags import RGB, YCBCR, Directory
from edgel.media.metadata import Metadata, tiff_directory
from edgel.media.picture import Pixels

# Smaller previews are thumbnails: too coarse to describe, and often padded with black bars.
MIN_PREVIEW_SIDE = 480
_JPEG_XL = 52546


class _Bitmap(ImageFile):
    """A preview that LibRaw gives as pixels."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = np.array(pixels, np.uint8)
        super().__init__(io.BytesIO(), "RAW")

    def _read_header(self, stream: BinaryIO) -> None:
        self.stored_size, self.metadata = (self._pixels.shape[1], len(self._pixels)), Metadata()

    def bands(self, scale: float) -> Iterator[Band]:
        yield Band(0, len(self._pixels), self._pixels)


def embedded_preview(raw: rawpy.RawPy) -> ImageFile | None:
    """The largest preview, unless it is damaged."""
    with suppress(Exception):
        content = raw.extract_thumb().data
        return _opened(content) if isinstance(content, bytes) else _Bitmap(content)
    return None


def standing_in(
    stream: BinaryIO, embedded: ImageFile | None, sensor: tuple[int, int]
) -> ImageFile | None:
    """The preview that is shown in place of a development, if there is one."""
    if embedded:
        width, height = embedded.stored_size
        turned = (width - height) * (sensor[0] - sensor[1]) < 0
        if max(width, height) >= min(MIN_PREVIEW_SIDE, max(sensor) // 2) and not turned:
            return embedded
    # LibRaw reads no JPEG XL, be it the sensor's data or a preview. Any preview must do then.
    directories = _dng_directories(stream)
    previews = [
        tags for tags in directories if tags.get(Tiff.PHOTOMETRIC_INTERPRETATION) in (RGB, YCBCR)
    ]
    sensors = [tags for tags in directories if not tags.get(ExifTags.Base.NewSubfileType)]
    if not any(tags.get(Tiff.COMPRESSION) == _JPEG_XL for tags in sensors):
        return None
    found = [each for each in (embedded, *(_in_one_strip(stream, t) for t in previews)) if each]
    if not found:
        raise UnreadablePicture(
            "a DNG file that is compressed with JPEG XL, and has no preview that can be read; "
            "export it with a JPEG preview"
        )
    return max(found, key=lambda preview: preview.stored_size)


def _dng_directories(stream: BinaryIO) -> list[Directory]:
    with suppress(Exception):
        if ExifTags.Base.DNGVersion in (first := tiff_directory(stream)):
            offsets = np.ravel(first.get(Tiff.SUBIFD, ())).tolist()
            return [first, *(tiff_directory(stream, offset) for offset in offsets)]
    return []


def _in_one_strip(stream: BinaryIO, tags: Directory) -> ImageFile | None:
    with suppress(Exception):
        [start], [length] = tags[Tiff.STRIPOFFSETS], tags[Tiff.STRIPBYTECOUNTS]
        return _opened(read_at(stream, start, length))
    return None


def _opened(data: bytes) -> ImageFile | None:
    if (name := format_of(data[:64])) not in ("JPEG", "JXL"):
        return None
    file = (JpegFile if name == "JPEG" else JxlFile)(io.BytesIO(data), name)
    return None if file.truncated else file

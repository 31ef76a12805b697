"""Asking for the vectors of one picture."""

from typing import Literal

from edgel.schema.query import PictureId
from edgel.schema.record import Record

DescriptorName = Literal["embedding", "meaning", "layout", "color", "edges", "orientation", "aeh"]


class DescribeRequest(Record):
    picture: PictureId
    descriptors: tuple[DescriptorName, ...] = ()
    """By default, each that some picture of the library has."""


class Description(Record):
    id: str
    """The SHA-256 of the picture's bytes."""
    vectors: dict[str, list[float]]
    """Its vector for each descriptor."""

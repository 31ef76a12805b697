"""The questions about a whole library or a pair of pictures, and their answers."""

from typing import Literal

from pydantic import PositiveInt

from edgel.record import Record
from edgel.search.answer import File
from edgel.search.query import Filters, MethodName, PictureId, Query


class DuplicatesRequest(Filters):
    """Find identical files and edited copies among the files that pass the filters."""


class DuplicateGroup(Record):
    kind: Literal["identical", "copy"]
    paths: list[str]
    keep: str
    """The path of the file that is best kept."""
    files: list[File]
    """The best comes first, as in `paths`."""


class Duplicates(Record):
    groups: list[DuplicateGroup]
    notes: list[str] = []

    def spare(self) -> dict[str, int]:
        """The size of each file that some group has a better one for, by path."""
        return {
            f.path: f.size for group in self.groups for f in group.files if f.path != group.keep
        }


class GroupsRequest(Filters):
    """Partition the files that pass the filters into classes."""

    method: MethodName = "look"
    count: PositiveInt | None = None
    """How many classes; by default, as many as the pictures suggest."""


class Group(Record):
    paths: list[str]
    """The most typical picture comes first."""
    files: list[File]
    """The same files. In a library of over 100,000, only the first ones of each group."""


class Groups(Record):
    method: MethodName
    groups: list[Group]
    notes: list[str] = []


class ExplainRequest(Query):
    """Show why a picture of the library matches a query."""

    result: PictureId


class Drawing(Record):
    """What the descriptors see in one picture. Positions are fractions of its width and height."""

    picture: str
    """The picture as it was described: a JPEG in base64."""
    edges: str
    """Its edge map: a PNG in base64."""
    segments: list[tuple[float, float, float, float]]
    """Its Hough segments, as x1, y1, x2, y2."""
    orientations: list[float]
    """The 18 orientation bins."""


class Triangle(Record):
    corners: list[tuple[float, float]]
    distance: float
    matches: bool


class Explanation(Record):
    method: MethodName
    query: Drawing
    result: Drawing
    triangles: list[Triangle]
    shares: dict[str, float]
    """Each descriptor's share of the match."""

"""Why a picture matches a query."""

from edgel.schema.query import MethodName, PictureId, Query
from edgel.schema.record import Record


class ExplainRequest(Query):
    """Show why a picture of the library matches a query."""

    result: PictureId


class DescriptorView(Record):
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
    query: DescriptorView
    result: DescriptorView
    triangles: list[Triangle]
    shares: dict[str, float]
    """Each descriptor's share of the match."""

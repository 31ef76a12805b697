"""The options that set the two papers' constants."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Option


class CoefficientName(StrEnum):
    cosine = "cosine"
    dice = "dice"
    jaccard = "jaccard"


def _constant(help: str) -> Any:
    return Option(help=help, rich_help_panel="The papers' constants")


Coefficient = Annotated[CoefficientName | None, _constant("orientation: cosine by default.")]
MainAngle = Annotated[float | None, _constant("orientation: the 20° rule; 90 is off.")]
SimilarFrom = Annotated[float | None, _constant("orientation: strong from 0.8.")]
UnlikeBelow = Annotated[float | None, _constant("orientation: weak below 0.6.")]
TriangleDistance = Annotated[float | None, _constant("aeh: triangles match within 11.")]
MinTriangles = Annotated[int | None, _constant("aeh: 11 of 32 must match.")]
ColorStage = Annotated[bool, _constant("aeh: reorder by color.")]

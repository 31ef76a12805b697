"""The Angle Edge Histogram of Yasmin, Sharif, Irum and Mohsin.

The picture is cut into four quadrants, and each quadrant into eight right triangles round its
centre. A triangle's base lies on the quadrant's border, its perpendicular on a centre line and
its hypotenuse on a diagonal. Every connected edge inside a triangle is counted by the sides that
it touches.

Quadrants are numbered in reading order. Their triangles go clockwise from three o'clock.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.descriptors.edge_map import edge_map
from edgel.images.picture import Picture

TRIANGLES = 32
KINDS = ("sin", "cos", "tan", "inner")
_BASE, _PERPENDICULAR, _HYPOTENUSE = 1, 2, 4
_KIND_BY_SIDES = np.full(8, KINDS.index("inner"))
_KIND_BY_SIDES[_PERPENDICULAR | _HYPOTENUSE] = KINDS.index("sin")
_KIND_BY_SIDES[_BASE | _HYPOTENUSE] = KINDS.index("cos")
_KIND_BY_SIDES[_BASE | _PERPENDICULAR] = KINDS.index("tan")
# The paper leaves an edge that touches all three sides open: it takes the first rule that fits.
_KIND_BY_SIDES[_BASE | _PERPENDICULAR | _HYPOTENUSE] = KINDS.index("sin")


@cache
def triangles() -> NDArray[np.float32]:
    """Corners of shape `(32, 3, 2)`, as x and y in fractions of the picture's width and height.

    Each triangle has the quadrant's centre, the right angle and the quadrant's corner, in order.
    """
    middles = [(1, 0), (0, 1), (0, 1), (-1, 0), (-1, 0), (0, -1), (0, -1), (1, 0)]
    corners = [(1, 1), (1, 1), (-1, 1), (-1, 1), (-1, -1), (-1, -1), (1, -1), (1, -1)]
    fan = np.stack([np.zeros((8, 2)), middles, corners], axis=1)
    centres = np.array([(1, 1), (3, 1), (1, 3), (3, 3)])
    return ((centres[:, None, None] + fan) / 4).reshape(TRIANGLES, 3, 2).astype(np.float32)


class _Layout(NamedTuple):
    """Per pixel, flattened."""

    triangle: NDArray[np.uint8]
    sides: NDArray[np.uint8]
    inside: NDArray[np.bool_]


@lru_cache(maxsize=256)
def _layout(height: int, width: int) -> _Layout:
    """Each pixel's triangle and the sides that it touches.

    A seam one pixel wide is left out between triangles, so that one labelling pass over the
    whole picture treats each triangle as a picture of its own.
    """
    x = (np.arange(width, dtype=np.float32) + 0.5) * 4 / width
    y = (np.arange(height, dtype=np.float32)[:, None] + 0.5) * 4 / height
    across, down = x % 2 - 1, y % 2 - 1
    angle = np.arctan2(down, across) % (2 * np.pi)
    octant = np.minimum(angle * (4 / np.pi), 7).astype(np.uint8)
    triangle = (octant + 8 * (x >= 2) + 16 * (y >= 2)).astype(np.uint8)
    inside = cv2.erode(triangle, np.ones((3, 3), np.uint8)) == triangle

    step_x, step_y = 4 / width, 4 / height
    across, down = np.abs(across), np.abs(down)
    flat = across > down
    distances = {
        _BASE: np.where(flat, (1 - across) / step_x, (1 - down) / step_y),
        _PERPENDICULAR: np.where(flat, down / step_y, across / step_x),
        _HYPOTENUSE: np.abs(across - down) / (step_x + step_y),
    }
    sides = sum(side * (distance <= 2) for side, distance in distances.items())
    return _Layout(triangle.ravel(), np.asarray(sides, np.uint8).ravel(), inside.ravel())


def count_edges(edges: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Counts of shape `(32, 4)`: an edge map's sin, cos, tan and inner edges in each triangle."""
    layout = _layout(*edges.shape)
    kept = (edges.ravel() > 0) & layout.inside
    count, labels = cv2.connectedComponents(kept.view(np.uint8).reshape(edges.shape))
    where = np.flatnonzero(kept)
    edge = labels.ravel()[where]
    triangle = np.zeros(count, np.intp)
    triangle[edge] = layout.triangle[where]
    seen = np.zeros((count, 8), np.uint8)
    seen[edge, layout.sides[where]] = layout.sides[where]
    kind = _KIND_BY_SIDES[np.bitwise_or.reduce(seen, axis=1)]
    counts = np.bincount((triangle * len(KINDS) + kind)[1:], minlength=TRIANGLES * len(KINDS))
    return np.minimum(counts, 255).astype(np.uint8).reshape(TRIANGLES, len(KINDS))


def describe(picture: Picture) -> NDArray[np.uint8]:
    return count_edges(picture.view(edge_map)).ravel()


AEH = Descriptor("aeh", 1, TRIANGLES * len(KINDS), np.uint8, describe)

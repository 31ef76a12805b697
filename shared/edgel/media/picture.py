"""A decoded picture, and the views of it that descriptors share."""

import datetime
from collections.abc import Callable
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
View = TypeVar("View")

WORKING_SIDE = 256

# Edgel runs one process per core; OpenCV's own threads would only compete with those.
cv2.setNumThreads(1)


class Picture:
    """Upright RGB `pixels` of shape `(H, W, 3)`, reduced from a picture of `width` × `height`."""

    def __init__(
        self,
        pixels: Pixels,
        width: int | None = None,
        height: int | None = None,
        taken: datetime.datetime | None = None,
        truncated: bool = False,
    ) -> None:
        self.pixels = np.ascontiguousarray(pixels)
        self.width: int = width or pixels.shape[1]
        self.height: int = height or pixels.shape[0]
        self.taken = taken
        self.truncated = truncated
        self._views: dict[Callable[[Picture], Any], Any] = {}

    def view(self, compute: Callable[["Picture"], View]) -> View:
        """`compute(self)`, worked out once however many descriptors ask for it."""
        if compute not in self._views:
            self._views[compute] = compute(self)
        return self._views[compute]


def working_pixels(picture: Picture) -> Pixels:
    """The picture with a longer side of 256 pixels and its aspect ratio kept."""
    return with_longer_side(picture.pixels, WORKING_SIDE)


def working_gray(picture: Picture) -> Pixels:
    return np.asarray(cv2.cvtColor(picture.view(working_pixels), cv2.COLOR_RGB2GRAY))


def scaled(size: tuple[int, int], factor: float) -> tuple[int, int]:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def scaled_span(start: int, stop: int, factor: float) -> slice:
    """Of at least one pixel."""
    return slice(int(start * factor), max(int(start * factor) + 1, round(stop * factor)))


def with_longer_side(pixels: Pixels, side: int) -> Pixels:
    height, width = pixels.shape[:2]
    return resized(pixels, scaled((width, height), side / max(width, height)))


def resized(pixels: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """`pixels` at `size` (width, height).

    Halving, then one linear step, is several times as quick as OpenCV's area filter at an odd
    ratio, and still lets every source pixel count.
    """
    while (current := (pixels.shape[1], pixels.shape[0])) != size:
        step = max(size[0], (current[0] + 1) // 2), max(size[1], (current[1] + 1) // 2)
        pixels = cv2.resize(pixels, step, interpolation=cv2.INTER_LINEAR)
    return pixels

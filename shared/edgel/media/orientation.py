"""The eight ways in which a picture may be stored."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray


class Turn(NamedTuple):
    """The steps that make a picture upright, in order."""

    swap: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, orientation: int) -> "Turn":
        """From EXIF's number for it."""
        return cls(
            swap=orientation in (5, 6, 7, 8),
            mirror_x=orientation in (2, 3, 6, 7),
            mirror_y=orientation in (3, 4, 7, 8),
        )

    def size(self, size: tuple[int, int]) -> tuple[int, int]:
        return size[::-1] if self.swap else size

    def apply(self, pixels: NDArray[Any]) -> NDArray[Any]:
        if self.swap:
            pixels = np.asarray(cv2.transpose(pixels))
        if self.mirror_x:
            pixels = np.asarray(cv2.flip(pixels, 1))
        return pixels[::-1] if self.mirror_y else pixels

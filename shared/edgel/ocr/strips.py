"""The turned rectangle around one line of text."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.media.picture import Pixels, resized

# A rectangle that is less elongated may be one character, and does not show which way it runs.
ELONGATED = 1.5


class Strip(NamedTuple):
    x: float
    y: float
    """The centre."""
    length: float
    height: float
    angle: float
    """The direction of reading, in degrees clockwise from the x axis."""

    @property
    def is_elongated(self) -> bool:
        return max(self.length, self.height) >= ELONGATED * min(self.length, self.height)

    def corners(self) -> NDArray[np.float32]:
        """Bottom left, top left, top right and bottom right, as the text is read."""
        radians = math.radians(self.angle)
        along = np.array([math.cos(radians), math.sin(radians)])
        axes = np.array([along * self.length, along[::-1] * (-1, 1) * self.height]) / 2
        return (np.array([(-1, 1), (-1, -1), (1, -1), (1, 1)]) @ axes + self[:2]).astype("f4")

    def scaled(self, factor: float) -> Self:
        x, y, length, height = (factor * value for value in self[:4])
        return self._replace(x=x, y=y, length=length, height=height)

    def between(self, start: float, stop: float) -> Self:
        """The part between two fractions of the length."""
        shift = cmath.rect(self.length * (start + stop - 1) / 2, math.radians(self.angle))
        x, y = self.x + shift.real, self.y + shift.imag
        return self._replace(x=x, y=y, length=self.length * (stop - start))

    def turned(self, quarters: int) -> Self:
        """The same rectangle, read in another direction."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return self._replace(length=length, height=height, angle=(self.angle + 90 * quarters) % 360)

    def facing(self, angle: float) -> Self:
        """The same rectangle, read as nearly in this direction as its shape allows."""
        step = 2 if self.is_elongated else 1
        return self.turned(step * round((angle - self.angle) / (90 * step)))

    def cut_from(self, pixels: Pixels, height: int) -> Pixels:
        """The line alone and level, `height` pixels high."""
        width = max(height // 3, round(height * self.length / self.height))
        # Warping alone would skip pixels of large letters, so those are reduced afterwards.
        excess = min(4, max(1, round(self.height / height)))
        size = excess * width, excess * height
        target = np.array([(0, size[1]), (0, 0), (size[0], 0)], np.float32)
        matrix = cv2.getAffineTransform(self.corners()[:3] - 0.5, target - 0.5)
        level = cv2.warpAffine(pixels, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        return resized(level, (width, height))


def main_direction(strips: Sequence[Strip]) -> float:
    """The direction of the line that lies nearest to the mean, which long lines decide."""
    elongated = [strip for strip in strips if strip.is_elongated]
    if not elongated:
        return 0
    directions = np.exp(1j * np.radians([strip.angle for strip in elongated]))
    mean = directions @ np.array([strip.length for strip in elongated])
    return elongated[np.argmax((directions * mean.conjugate()).real)].angle

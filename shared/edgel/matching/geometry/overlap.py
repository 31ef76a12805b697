"""Two aligned pictures, compared where they overlap."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.matching.geometry.alignment import Affine, alignments
from edgel.matching.geometry.features import Features, Floats
from edgel.media.picture import Pixels

Mask = NDArray[np.bool_]

MARGIN = 3  # pixels; the rim of an overlap is mixed with what lies outside it
# Lower values accept smaller crops and heavier edits, and more chance alignments.
SMALLEST_OVERLAP = 0.25
FEWEST_PIXELS = 1000
MIN_SIMILARITY, ENOUGH_SIMILARITY = 0.5, 0.9


@dataclass(frozen=True)
class Overlap:
    """`moved` laid over `base`, the picture that shows their common part with fewer pixels."""

    base: Features
    moved: Features
    to_moved: Affine

    def reversed(self) -> "Overlap":
        """The same overlap in the frame of the other picture."""
        return Overlap(self.moved, self.base, np.asarray(cv2.invertAffineTransform(self.to_moved)))

    def seen_from(self, picture: Features) -> "Overlap":
        return self if picture is self.base else self.reversed()

    @property
    def is_mirrored(self) -> bool:
        (a, b), (c, d) = self.to_moved[:, :2]
        return bool(a * d < b * c)

    @property
    def degrees(self) -> float:
        """By how much `moved` is turned to the right, after any mirroring."""
        (a, b), (c, d) = self.to_moved[:, :2] * (-1 if self.is_mirrored else 1, 1)
        return float(np.degrees(np.arctan2(c - b, a + d)))

    @property
    def corners(self) -> NDArray[np.float64]:
        """Those of `base`, in the frame of `moved`."""
        return frame(self.base.size) @ self.to_moved[:, :2].T + self.to_moved[:, 2]

    @property
    def zoom(self) -> float:
        return float(abs(np.linalg.det(self.to_moved[:, :2])) ** 0.5)

    @cached_property
    def inside(self) -> Mask:
        """The pixels of `base` that `moved` covers."""
        covered = self.laid_over(np.ones_like(self.moved.gray), cv2.BORDER_CONSTANT)
        rim = np.ones((2 * MARGIN + 1,) * 2, np.uint8)
        return cv2.erode(covered, rim, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)) > 0

    @cached_property
    def shares(self) -> tuple[float, float]:
        """How much of `base`, and how much of `moved`, the overlap is."""
        area = cv2.intersectConvexConvex(self.corners.astype(np.float32), frame(self.moved.size))[0]
        return area / self.zoom**2 / self.base.gray.size, area / self.moved.gray.size

    @cached_property
    def grays(self) -> tuple[Floats, Floats]:
        """Both pictures in the frame of `base`."""
        aliasing = (self.zoom**2 - 1) ** 0.5 / 2 if self.zoom > 1.1 else 0
        moved = self.laid_over(blurred(self.moved.gray.astype(np.float32), aliasing))
        return self.base.gray.astype(np.float32), moved

    @cached_property
    def chromas(self) -> tuple[Floats, Floats]:
        """The two color differences of each pixel of `grays`."""
        return self.base.chroma(), self.laid_over(self.moved.chroma())

    @cached_property
    def tints(self) -> tuple[Floats, Floats]:
        """`chromas` at every fourth row and column of the overlap, each of shape `(N, 2)`."""
        base, moved = (chroma[::4, ::4][self.inside[::4, ::4]] for chroma in self.chromas)
        return base, moved

    @cached_property
    def tone_gap(self) -> float:
        """By how many gray levels the exposure or the contrast differs."""
        base, moved = (
            np.percentile(nearby(g, 5)[self.inside][::5], (20, 50, 80)) for g in self.grays
        )
        return float(np.abs(base - moved).max())

    @cached_property
    def similarity(self) -> float:
        """From 0 to 1: the mean local correlation of the detail in the overlap.

        Every place with detail counts alike, so a bold caption weighs no more than its area.
        """
        inside = self.inside[::2, ::2]
        halved = (np.asarray(cv2.pyrDown(gray), np.float32) for gray in self.grays)
        base, moved = ((gray - nearby(gray, 5)) * inside for gray in halved)
        energy, its_energy = nearby(base * base, 7), nearby(moved * moved, 7)
        correlation = nearby(base * moved, 7) / np.sqrt(energy * its_energy + 1e-3)
        weights = inside * (1 - 4 / (4 + np.maximum(energy, its_energy))) ** 2
        return max(0.0, float(np.vdot(correlation, weights) / (weights.sum() + 10)))

    def laid_over(self, pixels: Pixels | Floats, border: int = cv2.BORDER_REPLICATE) -> Floats:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(pixels, self.to_moved, self.base.size, None, flags, border)
        )


def best_overlap(one: Features, other: Features) -> Overlap | None:
    """The alignment that the pixels confirm best, or the first that is similar enough."""
    best = None
    for affine in alignments(one, other):
        overlap = Overlap(one, other, affine)
        overlap = overlap if overlap.zoom >= 1 else overlap.reversed()
        if max(overlap.shares) < SMALLEST_OVERLAP or overlap.inside.sum() < FEWEST_PIXELS:
            continue
        if overlap.similarity > (best.similarity if best else MIN_SIMILARITY):
            best = overlap
            if best.similarity >= ENOUGH_SIMILARITY:
                break
    return best


def frame(size: tuple[int, int]) -> Floats:
    """A picture's corners. Whole numbers are the middles of pixels."""
    return (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size - 0.5).astype(np.float32)


def blurred(values: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma)) if sigma else values


def nearby(values: Floats, side: int) -> Floats:
    """The mean in a square round each pixel."""
    return np.asarray(cv2.blur(values, (side, side)))

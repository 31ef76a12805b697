"""The features by which a thumbnail is aligned with others: SIFT keypoints, and small views."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.media.picture import WORKING_SIDE, Picture, Pixels, resized, scaled, working_gray

Floats = NDArray[np.float32]

# SIFT doubles what it is given, so this side loses little of a thumbnail's detail.
SIFT_SIDE = 160
# More and fainter keypoints align smaller crops and flatter pictures, and match more slowly.
MOST_KEYPOINTS = 300
LOWEST_CONTRAST = 0.015
SIGNATURE_SIDE = 24


@dataclass(frozen=True)
class Keypoints:
    points: Floats
    """Shape `(N, 2)`: x and y in the gray picture."""
    angles: Floats
    """In degrees."""
    descriptors: NDArray[np.uint8]
    """Shape `(N, 128)`: SIFT descriptors, all about 512 long."""

    @cached_property
    def mirrored(self) -> "Keypoints":
        """The keypoints of the picture with x negated, without a second detection."""
        grids = self.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        return Keypoints(
            self.points * np.array([-1, 1], np.float32), 180 - self.angles, grids.reshape(-1, 128)
        )


def sift_keypoints(gray: NDArray[Any], most: int) -> Keypoints:
    """The strongest, or with a `most` of 0 all."""
    gray = cv2.normalize(gray, np.empty_like(gray), 0, 255, cv2.NORM_MINMAX)
    sift = cv2.SIFT.create(most, 3, LOWEST_CONTRAST, 10, 1.4, cv2.CV_8U, True)
    points, descriptors = sift.detectAndCompute(gray, None)
    return Keypoints(
        np.array([point.pt for point in points], np.float32).reshape(-1, 2),
        np.array([point.angle for point in points], np.float32),
        np.asarray(descriptors if points else np.empty((0, 128)), np.uint8),
    )


class Features:
    """About 100 kB. The costly parts are worked out when they are first needed."""

    def __init__(self, picture: Picture) -> None:
        self.gray: Pixels = picture.view(working_gray)
        self.size = self.gray.shape[1], self.gray.shape[0]
        self.full_size = picture.width, picture.height
        self.resolution = min(1, max(picture.pixels.shape[:2]) / WORKING_SIDE)
        """Below 1 for a small picture, which was enlarged to `gray`."""
        self.colors: Pixels = resized(picture.pixels, scaled(self.size, 1 / 4))
        self._keypoints: Keypoints | None = None

    @classmethod
    def of_thumbnail(cls, jpeg: bytes, width: int = 0, height: int = 0) -> "Features":
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        return cls(Picture(np.asarray(pixels), width, height))

    def chroma(self) -> Floats:
        """Shape `(H, W, 2)`: each gray pixel's red and blue differences."""
        coarse = cv2.cvtColor(self.colors, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32)
        return resized(coarse - 128, self.size)

    @property
    def keypoints(self) -> Keypoints:
        # Not a cached_property: in Python 3.11 that holds one lock for all pictures.
        if self._keypoints is None:
            small = resized(self.gray, scaled(self.size, SIFT_SIDE / WORKING_SIDE))
            found = sift_keypoints(small, MOST_KEYPOINTS)
            points = (found.points + 0.5) * np.divide(self.size, small.shape[::-1]) - 0.5
            self._keypoints = replace(found, points=points.astype(np.float32))
        return self._keypoints

    @cached_property
    def coarse_signature(self) -> Floats:
        """The coarse detail of the picture squeezed into a square, at length 1 unless blank."""
        square = resized(self.gray, (SIGNATURE_SIDE, SIGNATURE_SIDE)).astype(np.float32)
        detail = square - cv2.GaussianBlur(square, (0, 0), 3)
        return detail / (np.linalg.norm(detail) + 1)

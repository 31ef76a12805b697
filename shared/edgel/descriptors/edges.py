"""A grid of gradient directions."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.images.picture import Picture, resized, working_gray


def describe(picture: Picture) -> NDArray[np.uint8]:
    gray = cv2.GaussianBlur(resized(picture.view(working_gray), (128, 128)), (5, 5), 1)
    dx, dy = (part.astype(np.float32) for part in cv2.spatialGradient(gray))
    direction = np.rint(np.arctan2(dy, dx) * 8 / np.pi).astype(int) % 8
    cell = np.arange(128) // 16
    index = (cell[:, None] * 8 + cell) * 8 + direction
    grid = np.bincount(index.ravel(), np.hypot(dx, dy).ravel(), 512).reshape(8, 8, 8)
    grid = cv2.GaussianBlur(grid, (3, 3), 0.6)
    grid /= np.linalg.norm(grid, axis=2, keepdims=True) + grid.mean() + 1e-6
    return np.rint(grid * 255).astype(np.uint8).ravel()


EDGES = Descriptor("edges", 1, 512, np.uint8, describe)

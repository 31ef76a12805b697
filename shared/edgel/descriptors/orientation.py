"""The orientation vector of Di Sciascio and Celentano (1996)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.descriptors.edge_map import edge_map
from edgel.images.picture import Picture

BINS = 18


def segments(edges: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Straight segments of an edge map, as rows of x1, y1, x2, y2."""
    found = cv2.HoughLinesP(edges, 1, np.pi / 90, 15, minLineLength=10, maxLineGap=2)
    return np.zeros((0, 4), np.float32) if found is None else found.astype(np.float32)


def describe(picture: Picture) -> NDArray[np.float32]:
    x1, y1, x2, y2 = segments(picture.view(edge_map)).reshape(-1, 4).T
    slopes = np.rint(np.degrees(np.arctan2(y1 - y2, x2 - x1))).astype(int) % 180
    lengths = np.bincount(slopes // 10, np.hypot(x2 - x1, y2 - y1), BINS)
    return (lengths / (lengths.sum() or 1)).astype(np.float32)


ORIENTATION = Descriptor("orientation", 1, BINS, np.float32, describe)

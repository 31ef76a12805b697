"""Where in a picture a match lies, from the scores of its windows and its saliency map."""

import cv2
import numpy as np

from edgel.descriptors import windows
from edgel.models.siglip import GRID
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Mask

# Softmax temperature of the window scores. Higher: saliency alone decides.
_TEMPERATURE = 0.1
# The heat map's blur in patches, and its threshold as a fraction of the peak. More blur or a lower
# threshold outlines large things better, and merges small neighbours.
_BLUR = 1.2
_EDGE_OF_PEAK = 0.18
# Half the box's side, in standard deviations of the match's position.
_REACH = 2

_THIRDS = (
    ("upper left", "top", "upper right"),
    ("left", "middle", "right"),
    ("lower left", "bottom", "lower right"),
)
_NEARLY_ALL = 0.9

_MEAN_OF_WINDOWS = (windows.MASKS / windows.MASKS.sum(axis=0)).T.astype(np.float32, order="C")
_GAUSSIAN = np.exp(-(np.subtract(*np.indices((GRID, GRID))) ** 2) / (2 * _BLUR**2), dtype="f4")
_CENTRES = (np.arange(GRID) + 0.5) / GRID
_VARIANCE_IN_A_PATCH = 1 / (12 * GRID**2)


def locate(window_scores: Floats, saliency: Floats) -> Floats:
    """For each row, the box around its strongest peak: x, y, width and height, as fractions."""
    by_patch = np.vecdot(window_scores[:, None], _MEAN_OF_WINDOWS)
    below_best = by_patch - by_patch.max(axis=1, keepdims=True)
    heat = (np.exp(below_best / _TEMPERATURE) * saliency).reshape(-1, GRID, GRID)
    peak = heat * _around_highest(_GAUSSIAN @ heat @ _GAUSSIAN)
    along = np.stack([peak.sum(axis=1), peak.sum(axis=2)], axis=1)
    along /= along.sum(axis=2, keepdims=True)
    centre, square = np.vecdot(along, _CENTRES), np.vecdot(along, _CENTRES**2)
    reach = _REACH * np.sqrt(square - centre**2 + _VARIANCE_IN_A_PATCH)
    start, stop = (centre - reach).clip(0, 1), (centre + reach).clip(0, 1)
    return np.hstack([start, stop - start], dtype=np.float32)


def _around_highest(maps: Floats) -> Mask:
    """In each map, the high patches that are joined to the highest."""
    # The maps are stacked into one picture, with an empty row between each two.
    high = np.zeros((len(maps), GRID + 1, GRID), np.uint8)
    high[:, :GRID] = maps >= _EDGE_OF_PEAK * maps.max(axis=(1, 2), keepdims=True)
    labels = cv2.connectedComponents(high.reshape(-1, GRID), connectivity=4)[1].reshape(high.shape)
    down, across = np.divmod(maps.reshape(len(maps), -1).argmax(axis=1), GRID)
    return labels[:, :GRID] == labels[np.arange(len(maps)), down, across, None, None]


def corners_of(x: float, y: float, width: float, height: float) -> Floats:
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], np.float32)


def part_named(corners: Floats) -> str:
    """Such as "25% of the picture, at the upper left". `corners` are fractions of the picture."""
    inside = corners.clip(0, 1)
    start, stop = inside.min(axis=0), inside.max(axis=0)
    if (share := (stop - start).prod()) >= _NEARLY_ALL:
        return "the whole picture"
    column, row = (int(middle > 0.4) + int(middle > 0.6) for middle in (start + stop) / 2)
    return f"{share:.0%} of the picture, at the {_THIRDS[row][column]}"

"""Where in a picture a match lies, from the scores of its windows and its saliency map."""

import cv2
import numpy as np

from edgel.descriptors import windows
from edgel.models.siglip import GRID
from edgel.search.fusion import Floats

# A score that is lower by this much counts 1/e as much. Higher lets saliency alone decide.
_TEMPERATURE = 0.1
# The blur, in patches, and the share of the peak down to which patches belong to the match.
# More of either outlines large things better, and merges small neighbours.
_BLUR = 1.2
_EDGE_OF_PEAK = 0.18
# Half the box's side, in standard deviations of the match's position.
_REACH = 2

_MEAN_OF_WINDOWS = (windows.MASKS / windows.MASKS.sum(axis=0)).astype(np.float32)
_CENTRES = (np.arange(GRID) + 0.5) / GRID
_VARIANCE_IN_A_PATCH = 1 / (12 * GRID**2)


def locate(window_scores: Floats, saliency: Floats) -> Floats:
    """The box around the strongest peak: x, y, width and height, as fractions of the picture."""
    by_patch = window_scores @ _MEAN_OF_WINDOWS
    heat = (np.exp((by_patch - by_patch.max()) / _TEMPERATURE) * saliency).reshape(GRID, GRID)
    blurred = cv2.GaussianBlur(heat, (0, 0), _BLUR, borderType=cv2.BORDER_CONSTANT)
    high = (blurred >= _EDGE_OF_PEAK * blurred.max()).astype(np.uint8)
    labels = cv2.connectedComponents(high, connectivity=4)[1]
    peak = heat * (labels == labels.flat[blurred.argmax()])
    along = np.array([peak.sum(axis=0), peak.sum(axis=1)]) / peak.sum()
    centre = along @ _CENTRES
    reach = _REACH * np.sqrt(along @ _CENTRES**2 - centre**2 + _VARIANCE_IN_A_PATCH)
    start, stop = (centre - reach).clip(0, 1), (centre + reach).clip(0, 1)
    return np.concatenate([start, stop - start]).astype(np.float32)

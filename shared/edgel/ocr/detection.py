"""Finding lines of text by differentiable binarization (Liao et al., 2020).

The network gives each pixel its probability of lying in a line's kernel, a shrunken rectangle.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from edgel.media.picture import Pixels, resized, scaled
from edgel.ocr.networks import detector
from edgel.ocr.strips import Strip
from edgel.ocr.tiles import tiles

Area = tuple[int, int, int, int]
"""Left, top, right and bottom."""

STRIDE = 32
# Larger tiles spend less on margins and need more memory.
TILE_SIDE, TILE_MARGIN = 1024, 32
# These three are RapidOCR's.
KERNEL_PROBABILITY = 0.3
LEAST_SCORE = 0.5
UNCLIP_RATIO = 1.6
# Below this many pixels, kernels break up and neighbours merge: the letters are about 8 px high.
THIN_KERNEL = 4.5


class Candidate(NamedTuple):
    strip: Strip
    is_thin: bool


def detect(
    pixels: Pixels, scale: float, areas: Sequence[Area], known: Sequence[Strip] = ()
) -> list[Candidate]:
    """The lines in some areas of a picture that is seen at `scale`, but for the `known` ones."""
    width, height = scaled((pixels.shape[1], pixels.shape[0]), scale)
    seen, kernels = resized(pixels, (width, height)), np.zeros((height, width), np.uint8)
    for area in areas:
        left, top, right, bottom = (round(side * scale) for side in area)
        _fill(kernels[top:bottom, left:right], seen[top:bottom, left:right])
    for strip in known:
        cv2.fillConvexPoly(kernels, strip.scaled(scale).corners().round().astype(np.int32), (0,))
    return [found._replace(strip=found.strip.scaled(1 / scale)) for found in _candidates(kernels)]


def _fill(kernels: Pixels, pixels: Pixels) -> None:
    if not kernels.size:
        return
    for down, across in product(*(tiles(side, TILE_SIDE, TILE_MARGIN) for side in kernels.shape)):
        tile = pixels[down.whole, across.whole]
        bottom, right = (-side % STRIDE for side in tile.shape[:2])
        padded = np.pad(tile, ((0, bottom), (0, right), (0, 0)), "edge")
        probabilities = detector()(padded)[0, down.core_in_whole, across.core_in_whole]
        kernels[down.core, across.core] = 255 * probabilities


def _candidates(kernels: Pixels) -> Iterator[Candidate]:
    inside = (kernels > 255 * KERNEL_PROBABILITY).view(np.uint8)
    for outline in cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, angle = cv2.minAreaRect(outline)
        # An outline runs through the centres of pixels.
        length, height = sides[0] + 1, sides[1] + 1
        left, top, across, down = cv2.boundingRect(outline)
        box = np.s_[top : top + down, left : left + across]
        score = cv2.mean(kernels[box], inside[box])[0] / 255
        if score >= LEAST_SCORE and length * height > 6:
            growth = UNCLIP_RATIO * length * height / (length + height)
            strip = Strip(x + 0.5, y + 0.5, length + growth, height + growth, angle)
            yield Candidate(strip.turned(height > length), min(length, height) < THIN_KERNEL)

"""Whether two pictures of one size differ in a digit, or may do so.

They differ if a spot stands out among hard edges on even ground, as on a page or a screen. They
may differ if a word does by as much as a changed digit would: that may be noise, but it hides one.
"""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from edgel.matching.files.residual import CONTRAST_CLASSES, contrast_of, premultiplied, unexplained
from edgel.matching.files.words import words_of
from edgel.matching.geometry.features import Floats

# On print, copies reach 2.2 times the 99th percentile, or stay under the floor in gray levels.
# A changed digit of 7 pixels or more reaches 2.6 times. Less blur lets the codec's ringing in.
PRINT_FACTOR, PRINT_FLOOR, PRINT_BLUR = 2.4, 29, 0.6
# As a share of the ink's contrast, the faintest changed digit gives 0.003 times its height squared,
# and at least 0.7 from 15 pixels. Higher limits find more copies of pages, and may miss that digit.
DIGIT_CHANGE, LARGE_DIGIT_CHANGE = 0.0025, 0.4
# Print has this much even ground. A lower share would spend time on photos of foliage.
EVEN_SHARE = 0.25
# Full size is checked in strips, which bounds the memory.
STRIP_PIXELS = 2_000_000


class Print(NamedTuple):
    """Each is a multiple of its limit."""

    spot: float
    word: float


def print_differences(source: Image.Image, reference: Image.Image, copy: Image.Image) -> Print:
    """`reference` is the source at the size of the copy."""
    (boxes, contrasts), resized = words_of(source, copy.size), source.size != copy.size
    lefts, tops, rights, bottoms = boxes.T
    heights = np.minimum(rights - lefts, bottoms - tops)
    limits = contrasts * np.minimum(DIGIT_CHANGE * heights**2, LARGE_DIGIT_CHANGE)
    floor = min(PRINT_FLOOR, float(np.median(limits))) if len(limits) else PRINT_FLOOR
    spot = word = 0.0
    rows = max(STRIP_PIXELS // reference.width, 1)
    for top in range(0, reference.height, rows):
        strip = 0, top, reference.width, min(top + rows, reference.height)
        colors = (premultiplied(image.crop(strip))[..., :3] for image in (reference, copy))
        tones, its_tones = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in colors)
        contrast = np.minimum(contrast_of(tones), contrast_of(its_tones))
        even, edges = contrast < CONTRAST_CLASSES[1], contrast >= CONTRAST_CLASSES[2]
        is_page = even.mean() >= EVEN_SHARE and edges.mean() > (~even).mean() / 2
        inside = (bottoms > top) & (tops < top + rows)
        if not (is_page or inside.any()):
            continue
        plane, its_plane = (
            np.asarray(cv2.GaussianBlur(each.astype(np.float32), (5, 5), PRINT_BLUR), np.float32)
            for each in (tones, its_tones)
        )
        gaps = np.abs(unexplained(plane, its_plane, resized)[0])
        if is_page:
            usual = np.percentile(gaps[edges], 99)
            spot = max(spot, gaps[edges].max() / max(floor, PRINT_FACTOR * (usual + 1)))
        for box, limit in zip(boxes[inside] - (0, top) * 2, limits[inside], strict=True):
            word = max(word, _round_word(gaps, *box).max() / limit)
    return Print(spot, word)


def _round_word(gaps: Floats, left: float, top: float, right: float, bottom: float) -> Floats:
    """With room at each end for a lone digit, which passes for no word."""
    width, height = right - left, bottom - top
    across, down = (2 * height, 0) if width > height else (0, 2 * width)
    rows = slice(max(int(top - down), 0), int(bottom + down) + 1)
    return gaps[rows, max(int(left - across), 0) : int(right + across) + 1]

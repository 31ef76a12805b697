"""Whether a WebP, AVIF or HEIC file is as near to a picture as its size lets one expect.

These formats cannot be compressed again to the bit, as JPEG can. But they err no more than a JPEG
of as many bytes. A file that lies much further from a picture was made from a better one.
"""

import io
from bisect import bisect_left

import cv2
import numpy as np
from PIL import Image

from edgel.matching.recompression import BLOCK, OFF_GRID, gray, rms

# The first is the finest that is tried, since rounding outweighs the error of a finer one.
QUALITIES = 97, 94, 90, 85, 75, 60, 40, 20
# Copies reach 1.3 times the JPEG's error. A file made from a better source has 1.9 times or more.
ERROR_FACTOR, ERROR_FLOOR = 1.4, 0.2
# The share of the picture's curvature by which two resampling filters may differ.
FILTERING = 0.05
# More pixels give a steadier bit rate, at the cost of time.
SAMPLED_PIXELS = 500_000
_JPEG_HEADER = 300  # bytes


def explains_difference(
    picture: Image.Image, copy: Image.Image, coded_bytes: int, resized: bool
) -> bool:
    """Both have one size, and the pixels of `copy` were coded in `coded_bytes`."""
    part, its_part = _bands(picture), _bands(copy)
    budget = coded_bytes * part.height / picture.height + _JPEG_HEADER
    coarsest = len(QUALITIES) - 1
    at = bisect_left(QUALITIES, True, hi=coarsest, key=lambda q: len(_jpeg(part, q)) <= budget)
    again = Image.open(io.BytesIO(_jpeg(part, QUALITIES[at])), formats=["JPEG"])
    tones, expected, found = (np.asarray(cv2.pyrDown(gray(p))) for p in (part, again, its_part))
    filtering = FILTERING * rms(np.asarray(cv2.Laplacian(tones, -1))) if resized else 0
    return rms(found - tones) <= ERROR_FACTOR * rms(expected - tones) + ERROR_FLOOR + filtering


def _bands(picture: Image.Image) -> Image.Image:
    """Evenly spread bands of rows, moved off the blocks of any earlier compression."""
    step = picture.width * picture.height // SAMPLED_PIXELS + 1
    rows = np.flatnonzero(np.arange(picture.height) // BLOCK % step == 0)
    pixels = np.asarray(picture)[(rows + OFF_GRID) % picture.height, :, :3]
    return Image.fromarray(np.roll(pixels, OFF_GRID, 1))


def _jpeg(picture: Image.Image, quality: int) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return file.getvalue()

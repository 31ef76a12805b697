"""Telling a new view from more of the last one, on tiny copies of the frames."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.media.picture import Pixels, with_longer_side

Floats = NDArray[np.float32]

_SIDE = 192
# The camera stands still if half the pixels change by fewer levels than this.
_STILL = 2
# A frame is blank if its channels span fewer levels than this: black, a fade, a covered lens.
_BLANK_RANGE = 20
# A view may shift by this share of the frame and stay the same. More gives fewer views of a pan.
_MAX_SHIFT = 0.2
# The share of the tones' variance, or of the detail's, that must change. Lower gives more views.
_NEW_TONES, _NEW_DETAIL = 0.25, 0.4
# Variances below these are noise.
_TONE_FLOOR, _DETAIL_FLOOR = 50, 0.1
# Detail fainter than this many levels is noise.
_FAINT = 3


def miniature(pixels: Pixels) -> Floats:
    return with_longer_side(pixels, _SIDE).astype(np.float32)


def is_blank(frame: Floats) -> bool:
    return bool(np.ptp(_halved(frame), axis=(0, 1)).max() < _BLANK_RANGE)


def is_same_view(frame: Floats, other: Floats) -> bool:
    """Whether the two agree as they lie, or after the shift that aligns them best."""
    # Only a still camera lets fine detail be compared, such as the words of two slides.
    if np.median(np.abs(frame - other)) < _STILL and _has_new_detail(frame, other, 1):
        return False
    frame, other = _halved(frame), _halved(other)
    return _agree(frame, other) or _agree(*_overlap(frame, other))


def _agree(frame: Floats, other: Floats) -> bool:
    return _change(frame, other, _TONE_FLOOR) < _NEW_TONES and not _has_new_detail(frame, other, 3)


def _has_new_detail(frame: Floats, other: Floats, sigma: float) -> bool:
    return _change(_detail(frame, sigma), _detail(other, sigma), _DETAIL_FLOOR) >= _NEW_DETAIL


def _halved(frame: Floats) -> Floats:
    return np.asarray(cv2.pyrDown(frame))


def _change(values: Floats, others: Floats, floor: float) -> float:
    """0 for equal arrays, and about 1 for unrelated ones."""
    variance = values.var(axis=(0, 1)).mean() + others.var(axis=(0, 1)).mean()
    return float(np.square(values - others).mean() / (variance + floor))


def _detail(frame: Floats, sigma: float) -> Floats:
    """High frequencies, compressed so that faint print counts beside bold edges."""
    gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    detail = gray - cv2.GaussianBlur(gray, (0, 0), sigma)
    return np.sign(detail) * np.sqrt(np.maximum(np.abs(detail) - _FAINT, 0))


def _overlap(frame: Floats, other: Floats) -> tuple[Floats, Floats]:
    height, width = frame.shape[:2]
    top, left = int(_MAX_SHIFT * height), int(_MAX_SHIFT * width)
    centre = frame[top : height - top, left : width - left]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(other, centre, cv2.TM_SQDIFF))[2]

    def shifted(values: Floats, down: int, right: int) -> Floats:
        return values[max(0, down) : height + min(0, down), max(0, right) : width + min(0, right)]

    return shifted(frame, top - y, left - x), shifted(other, y - top, x - left)

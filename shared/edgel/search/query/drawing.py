"""From a canvas, or a photo of pencil on paper, to clean drawings that can be described."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.media.picture import Picture, Pixels, resized, with_longer_side

_READING_SIDE = 512
_DRAWN_SIDE = 256
_STROKE_WIDTH = 9
_FAINTEST_INK = 0.08
_SMALLEST_SPECK = 12
_FRAME_FILL = 0.8
# A drawing that spans less of its frame says nothing about where the subject lies.
_DELIBERATE_SPAN = 0.4


def renderings(picture: Picture) -> list[Picture]:
    """The drawing as outlines and as a gray body, both where it was drawn and filling a frame.

    There are none if the picture has no strokes.
    """
    ink = _ink(picture.pixels)
    x, y, width, height = cv2.boundingRect(ink)
    if not width:
        return []
    side = round(max(width, height) / _FRAME_FILL)
    centred = np.zeros((side, side), np.uint8)
    top, left = (side - height) // 2, (side - width) // 2
    centred[top : top + height, left : left + width] = ink[y : y + height, x : x + width]
    framed = _even_strokes(centred)
    deliberate = max(width, height) >= _DELIBERATE_SPAN * max(ink.shape)
    placed = _even_strokes(ink) if deliberate else framed
    grays = [255 - placed, _shaded(placed), _shaded(framed)]
    return [Picture(np.dstack([gray] * 3)) for gray in grays]


def _ink(pixels: Pixels) -> Pixels:
    """255 where a stroke is, whatever the paper's tint, the light, or the table around it."""
    gray = np.asarray(cv2.cvtColor(with_longer_side(pixels, _READING_SIDE), cv2.COLOR_RGB2GRAY))
    contrast = gray.astype(np.float32) - cv2.medianBlur(gray, 31)
    if np.median(gray) < 128 and (contrast**3).sum() > 0:  # Chalk on a dark board.
        gray = 255 - gray
    gray = cv2.GaussianBlur(gray, (3, 3), 0.7)
    paper = np.asarray(cv2.morphologyEx(gray, cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8)))
    dimmest = 0.6 * max(float(np.percentile(paper[::4, ::4], 95)), 1)
    darkness = (1 - gray / np.maximum(paper, dimmest, dtype=np.float32)) * _sheet(paper >= dimmest)
    grain = 3 * float(np.median(darkness[::4, ::4]))
    ink = (darkness > max(_FAINTEST_INK, grain, 0.4 * _darkest(darkness))).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    kept = stats[:, cv2.CC_STAT_AREA] >= _SMALLEST_SPECK
    return kept[np.asarray(labels, np.intp)] * ink * np.uint8(255)


def _darkest(darkness: NDArray[np.floating]) -> float:
    """How dark the strokes are, a blot or two aside."""
    marks = darkness[darkness > _FAINTEST_INK]
    return float(np.percentile(marks, 95)) if len(marks) else 0


def _sheet(bright: NDArray[np.bool_]) -> Pixels:
    """1 on the paper: the hull of the large bright areas, less a margin for the sheet's edge."""
    outlines, _ = cv2.findContours(bright.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    sheet = np.zeros(bright.shape, np.uint8)
    if outlines:
        least = max(map(cv2.contourArea, outlines)) / 5
        corners = np.concatenate([o for o in outlines if cv2.contourArea(o) >= least])
        cv2.fillConvexPoly(sheet, cv2.convexHull(corners), 1)
    return np.asarray(cv2.erode(sheet, _disk(5)))


def _even_strokes(ink: Pixels) -> Pixels:
    """Thin strokes thickened to one width, in a square."""
    large = (resized(ink, (2 * _DRAWN_SIDE, 2 * _DRAWN_SIDE)) > 64).astype(np.uint8)
    outline = cv2.countNonZero(large - cv2.erode(large, _disk(1)))
    width = 2 * cv2.countNonZero(large) / max(outline, 1)
    even = cv2.dilate(large, _disk(max(0, round((_STROKE_WIDTH - width) / 2))))
    return resized(even * np.uint8(255), (_DRAWN_SIDE, _DRAWN_SIDE))


def _shaded(strokes: Pixels) -> Pixels:
    """The drawing with what it encloses filled in, which the model finds more like a photo."""
    gap = 6
    closed = cv2.dilate(np.pad((strokes > 64).astype(np.uint8), gap + 1), _disk(gap))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(closed, outlines, -1, 1, cv2.FILLED)
    body = cv2.erode(closed, _disk(gap))[gap + 1 : -gap - 1, gap + 1 : -gap - 1]
    return ((255 - 100.0 * body) * (1 - 0.75 * strokes / 255)).astype(np.uint8)


def _disk(radius: int) -> Pixels:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2))

"""Finding printed words: short rows of thin strokes with even ground above and below."""

import cv2
import numpy as np
from PIL import Image

from edgel.media.picture import Pixels

# A larger picture is first reduced by a whole factor. More pixels find finer print, more slowly.
SEARCHED_PIXELS = 4_000_000
# In pixels. A wider stroke is no small print, and a lower row cannot be read in any copy.
WIDEST_STROKE, LOWEST, HIGHEST = 7, 4, 40
# In gray levels. A lower one finds paler print, and takes more texture for it.
FAINTEST_INK = 30
# The ground may vary by this share of the ink's contrast. More takes foliage and fences for print.
UNEVEN_GROUND = 0.03
# In heights of a letter. Among other detail, less print is a sign in a photo, or a pattern that
# looks like print. A lower limit guards more signs, and finds fewer copies of photos.
SHORTEST_PRINT = 24
_JOINED = np.ones((1, 5), np.uint8)

Word = tuple[int, int, int, int, int]
"""Left, top, right, bottom, and the contrast between ink and ground in gray levels."""


def words_of(picture: Image.Image, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The boxes and contrasts of those that are small print in a copy of this size, on the copy."""
    factor = int((picture.width * picture.height / SEARCHED_PIXELS) ** 0.5) + 1
    level, found = picture.convert("L").reduce(factor), [np.empty((0, 5))]
    while True:
        tones = np.asarray(level)
        if words := _dark_words(tones) + _dark_words(~tones):
            found.append(np.multiply(words, [*np.divide(size, level.size)] * 2 + [1]))
        if level.width < 2 * size[0] or level.width == 1:
            table = np.concatenate(found)
            return table[:, :4], table[:, 4]
        level = level.reduce(2)


def _dark_words(tones: Pixels) -> list[Word]:
    """Across or down, since a page may have been scanned on its side."""
    ink = cv2.morphologyEx(tones, cv2.MORPH_BLACKHAT, np.ones((WIDEST_STROKE,) * 2, np.uint8))
    # A share of the darkest ink nearby parts a stroke from its blur and from ringing.
    strokes = (ink > FAINTEST_INK) & (ink > cv2.dilate(ink, np.ones((5, 5), np.uint8)) // 3)
    planes = tones, np.asarray(ink, np.uint8), strokes.view(np.uint8)
    turned = _words_across(*(np.asarray(cv2.transpose(plane), np.uint8) for plane in planes))
    if _length(across := _words_across(*planes)) >= _length(turned):
        return across
    return [(y0, x0, y1, x1, contrast) for x0, y0, x1, y1, contrast in turned]


def _length(words: list[Word]) -> float:
    return sum((x1 - x0) / (y1 - y0) for x0, y0, x1, y1, _ in words)


def _words_across(tones: Pixels, ink: Pixels, strokes: Pixels) -> list[Word]:
    joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, _JOINED)
    lefts, tops, widths, heights, areas = cv2.connectedComponentsWithStats(joined)[2][1:].T
    rows = (heights >= LOWEST) & (heights <= HIGHEST) & (2 * widths >= 5 * heights)
    rows &= (areas >= 0.35 * widths * heights) & (tops >= 2) & (tops + heights + 2 <= len(tones))
    words = []
    for left, top, width, height in np.c_[lefts, tops, widths, heights][rows].tolist():
        right, bottom = left + width, top + height
        contrast = int(ink[top:bottom, left:right].max())
        if 2 * contrast < np.ptp(tones[top:bottom, left:right]):  # Ringing round other ink.
            continue
        ground = tones[[top - 2, top - 1, bottom, bottom + 1], left:right]
        unevenness = np.abs(ground - ground.mean(1, keepdims=True)).mean(1)
        if unevenness.reshape(2, 2).min(1).max() > UNEVEN_GROUND * contrast:
            continue
        middle = ink[top + height // 2 - 1 : top + height // 2 + 1, left:right] > contrast // 2
        crossings = np.count_nonzero(np.diff(middle), axis=1).max()
        if crossings >= max(4, width / height):  # A rule or a bar has none.
            words.append((left, top, right, bottom, contrast))
    in_words = sum(np.count_nonzero(strokes[y0:y1, x0:x1]) for x0, y0, x1, y1, _ in words)
    is_print = _length(words) >= SHORTEST_PRINT or 2 * in_words > np.count_nonzero(strokes)
    return words if is_print else []

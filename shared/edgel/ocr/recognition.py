"""Reading one line, whichever way up it is."""

import re
from typing import NamedTuple

import numpy as np

from edgel.media.picture import Pixels
from edgel.ocr.networks import recognizer
from edgel.ocr.strips import Strip, main_direction
from edgel.ocr.tiles import tiles

LINE_HEIGHT = 48
FRAME_WIDTH = 8
"""The network gives a character, or a blank, for each so many pixels."""
TILE_FRAMES, MARGIN_FRAMES = 256, 16
# In a line's mean steps from one character to the next. An ordinary space makes about 1.6.
WIDE_GAP = 1.9
# A line that is read with less confidence is also tried upside down. The first lines set the
# direction for the others, and so must be surer: "69.00" upside down reads as "00.69" at 0.96.
SURE_OF_FIRST_LINES, SURE_OF_LATER_LINES = 0.97, 0.6
FIRST_LINES = 3
_ARABIC = re.compile("[\u0600-\u06ff]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z\d]+(?:[ :./%+-]+[A-Za-z\d]+)*|.")


class Piece(NamedTuple):
    """A stretch of a line between wide gaps. The detector may join the lines of two columns."""

    text: str
    start: float
    stop: float
    """Where its first and last characters lie, as fractions of the line's length."""


class Reading(NamedTuple):
    text: str
    confidence: float
    strip: Strip
    pieces: list[Piece]


def recognize(pixels: Pixels, strip: Strip, earlier: list[Reading]) -> Reading:
    """Read a line in the direction of the picture's `earlier` lines, and else in the opposite."""
    strip = strip.facing(main_direction([each.strip for each in earlier[: 3 * FIRST_LINES]]))
    reading = _read(pixels, strip)
    is_first = len(earlier) < FIRST_LINES and strip.is_elongated
    if reading.confidence >= (SURE_OF_FIRST_LINES if is_first else SURE_OF_LATER_LINES):
        return reading
    return max(reading, _read(pixels, strip.turned(2)), key=_evidence)


def _evidence(reading: Reading) -> float:
    """A few sure characters do not outweigh a whole line that is nearly as sure."""
    return reading.confidence**8 * len(reading.text)


def _read(pixels: Pixels, strip: Strip) -> Reading:
    """Greedy decoding of connectionist temporal classification (Graves et al., 2006)."""
    network, characters = recognizer()
    line = strip.cut_from(pixels, LINE_HEIGHT)
    classes, probabilities = [], []
    for tile in tiles(line.shape[1] // FRAME_WIDTH + 1, TILE_FRAMES, MARGIN_FRAMES):
        columns = slice(tile.whole.start * FRAME_WIDTH, tile.whole.stop * FRAME_WIDTH)
        frames = network(line[:, columns])[tile.core_in_whole]
        classes.append(frames.argmax(axis=1))
        probabilities.append(frames[np.arange(len(frames)), classes[-1]])
    best = np.concatenate(classes)
    kept = (best != 0) & (np.diff(best, prepend=0) != 0)

    def spelled(frames: slice) -> str:
        text = "".join(characters[n] for n in best[frames][kept[frames]])
        return in_logical_order(" ".join(text.split()))

    if not (text := spelled(np.s_[:])):
        return Reading("", 0, strip, [])
    inked = np.flatnonzero(kept & (best != len(characters) - 1))  # The last class is the space.
    steps = np.diff(inked, prepend=inked[0])
    pieces = [
        Piece(spelled(np.s_[run[0] : run[-1] + 1]), run[0] / len(best), (run[-1] + 1) / len(best))
        for run in np.split(inked, np.flatnonzero(steps > WIDE_GAP * steps.mean()))
    ]
    return Reading(text, float(np.concatenate(probabilities)[kept].mean()), strip, pieces)


def in_logical_order(text: str) -> str:
    """The network reads from the left, also a script that is written from the right."""
    return "".join(_LEFT_TO_RIGHT_RUN.findall(text)[::-1]) if _ARABIC.search(text) else text

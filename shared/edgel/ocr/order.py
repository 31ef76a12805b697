"""The order in which lines are read: row by row, but columns of prose one after the other."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from edgel.ocr.recognition import Piece, Reading
from edgel.ocr.strips import Strip, main_direction

# A line of prose is this many times as long as high, which is about 12 letters. A column has this
# share of them. Lower: more tables are read by their columns.
PROSE_LENGTH, PROSE_SHARE = 4, 0.6
# Gaps within lines may line up by chance, so a row that must be cut counts as half.
LEAST_COLUMN_ROWS = 3


class _Placed(NamedTuple):
    """A piece of a line, once the text is turned upright."""

    left: float
    right: float
    y: float
    height: float
    piece: Piece
    reading: Reading

    @property
    def ends_prose(self) -> bool:
        return self.piece.stop * self.reading.strip.length >= PROSE_LENGTH * self.height

    @property
    def starts_prose(self) -> bool:
        return (1 - self.piece.start) * self.reading.strip.length >= PROSE_LENGTH * self.height


_Row = list[_Placed]


def in_reading_order(readings: Sequence[Reading]) -> Iterator[tuple[str, Strip]]:
    """A line that runs through two columns is cut in two."""
    rows = _rows(readings)
    prose = (each for row in rows for each in row if each.starts_prose)
    for gutter in sorted({round(each.left - each.height / 2) for each in prose}):
        rows = list(_split_at(gutter, rows))
    for row in rows:
        for reading, group in groupby(row, lambda each: each.reading):
            texts, starts, stops = zip(*(each.piece for each in group), strict=True)
            if len(texts) == len(reading.pieces):
                yield reading.text, reading.strip
            else:
                yield " ".join(texts), reading.strip.between(starts[0], stops[-1])


def _rows(readings: Sequence[Reading]) -> list[_Row]:
    upright = cmath.rect(1, -math.radians(main_direction([each.strip for each in readings])))

    def centre(reading: Reading) -> complex:
        return complex(reading.strip.x, reading.strip.y) * upright

    def placed(reading: Reading) -> Iterator[_Placed]:
        middle, length, height = centre(reading), reading.strip.length, reading.strip.height
        for piece in reading.pieces:
            left, right = (middle.real + (at - 0.5) * length for at in (piece.start, piece.stop))
            yield _Placed(left, right, middle.imag, height, piece, reading)

    rows: list[list[Reading]] = []
    for reading in sorted(readings, key=lambda each: centre(each).imag):
        first = rows[-1][0] if rows else reading
        gap = (centre(reading) - centre(first)).imag
        if not rows or gap > min(reading.strip.height, first.strip.height) / 2:
            rows.append([])
        rows[-1].append(reading)
    return [
        [each for reading in sorted(row, key=lambda r: centre(r).real) for each in placed(reading)]
        for row in rows
    ]


def _split_at(gutter: int, rows: list[_Row]) -> Iterator[_Row]:
    """Where columns lie on both sides of the gutter, their left rows come before their right."""
    for has_gutter, group in groupby(rows, lambda row: _may_split(row, gutter)):
        run = list(group)
        left = [part for row in run if (part := [each for each in row if each.left < gutter])]
        right = [part for row in run if (part := [each for each in row if each.left >= gutter])]
        yield from left + right if has_gutter and _are_columns(left, right) else run


def _may_split(row: _Row, gutter: int) -> bool:
    """A price stays with its item."""
    texts = (each.piece.text for each in row[1:])
    has_price = any(sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) for text in texts)
    return not has_price and not any(each.left < gutter < each.right for each in row)


def _are_columns(left: list[_Row], right: list[_Row]) -> bool:
    """Both sides are prose, and stand side by side, unlike the messages of a chat."""
    ends, starts = [row[-1] for row in left], [row[0] for row in right]
    cuts = sum(each.piece != each.reading.pieces[0] for each in starts)
    fewer, more = sorted((ends, starts), key=len)
    return (
        len(fewer) - cuts / 2 >= LEAST_COLUMN_ROWS
        # A column's last line may be short.
        and fmean(each.ends_prose for each in ends[:-1]) >= PROSE_SHARE
        and fmean(each.starts_prose for each in starts[:-1]) >= PROSE_SHARE
        and fmean(any(abs(a.y - b.y) < 0.75 * a.height for b in more) for a in fewer) > 0.5
    )

"""The pictures in which a query's words are printed.

A phrase or a code is sure to be meant as text, so its pictures come first. A plain word may as well
describe a photo, so it only adds to the score: the more, the fewer pictures it is printed in. An
everyday subject such as "dog" adds next to nothing, so that photos of dogs stay first.
"""

import re
from collections.abc import Sequence

import numpy as np

from edgel.schema.lines import Line
from edgel.search.understanding.mentions import Mentions
from edgel.search.understanding.subjects import VERY_COMMON, describes_a_photo, is_common
from edgel.search.understanding.vocabulary import SMALL_WORDS
from edgel.search.vectors.fusion import Floats
from edgel.store.memo import memoized
from edgel.store.segments.columns import Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables import text_search
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.table import ABSENT
from edgel.text_index.tokens import squeezed

# What the words add to a score: the least, and the most if they are printed in one picture alone.
# Higher: printed words come first more surely, and push more photos down.
_LEAST_BOOST, _MOST_BOOST = 0.04, 0.34
# Each boosted picture is scored exactly, at about 10 µs.
_MOST_BOOSTED = 300
_SHORTEST_CODE = 4
_SHORTEST_WORD_INSIDE_OTHERS = 5
# A code of such a length is still distinctive with one character misread.
_MISREAD_CODE_LENGTHS = range(8, 65)


class PrintedText:
    """Rows are those of `snapshot.pictures`."""

    def __init__(self, snapshot: Snapshot, allowed: RowSet, mentions: Mentions) -> None:
        self._snapshot, self._allowed = snapshot, allowed
        words, quoted = mentions.subject_words if len(snapshot.text) else [], mentions.quoted
        self._words = list(dict.fromkeys(word for word in words if word not in SMALL_WORDS))
        self._phrase = squeezed("".join(words))
        is_code = bool(words) and all(map(_is_code, words))
        self.denied_strengths = ["strong", "fair"] if quoted else ["fair"] if is_code else []
        """Those that no look can earn. Any photo fits a code a little, and quotes are exact."""
        self.holding = self._holding(words, quoted) if len(snapshot.text) else None
        """The pictures that hold the phrases in quotes, or else the words as a phrase or a code."""
        self._found = list(map(self._with_word, self._words))
        rows = np.concatenate([np.empty(0, np.intp), *self._found])
        rows, self._at, counts = np.unique(rows, return_inverse=True, return_counts=True)
        self.with_any_word = rows
        self.with_every_word = rows[counts == len(self._found)]

    def boosts(self, text_vector: Floats | None) -> tuple[Rows, Floats]:
        """The pictures whose scores the words raise most, and by how much."""
        sizes = np.array(list(map(len, self._found)), np.intp)
        rarity = 1 / np.sqrt(np.maximum(sizes, 1))
        if sizes.any() and text_vector is not None and describes_a_photo(text_vector):
            rarity[[is_common(word, VERY_COMMON) for word in self._words]] = 0
        each = (_LEAST_BOOST + (_MOST_BOOST - _LEAST_BOOST) * rarity) / len(sizes)
        boosts = np.bincount(self._at, np.repeat(each, sizes), len(self.with_any_word))
        best = np.sort(np.argsort(-boosts, kind="stable")[:_MOST_BOOSTED])
        return self.with_any_word[best], boosts[best].astype(np.float32)

    def with_phrase(self, words: Sequence[str]) -> Mask | None:
        """Of two words that say something, of three small ones ("one to three"), or of a code."""
        content = [word for word in words if word not in SMALL_WORDS]
        is_long = len(content) > 1 if content else len(words) > 2
        if not len(self._snapshot.text) or not (is_long or any(map(_is_code, content))):
            return None
        return self._mask([self._pictures(text_search.rows_printing(self._snapshot.text, words))])

    def lines_in(self, picture_ids: Sequence[str]) -> list[Line | None]:
        """For each result, its line that has the most of the words."""
        if not len(self.with_any_word) and self.holding is None:
            return [None] * len(picture_ids)
        rows = self._snapshot.pictures.rows_of(picture_ids)
        has_words = np.isin(rows, self.with_any_word, kind="table")
        has_words |= self.holding is not None and self.holding[rows]
        halves = (half for word in filter(_is_code, self._words) for half in _halves(word))
        wanted = [self._phrase, *map(squeezed, (*self._words, *halves))]

        def length_found(line: Line) -> int:
            text = squeezed(line.text)
            return sum(len(part) for part in wanted if part in text)

        return [
            max(self._snapshot.lines(each), key=length_found, default=None) if has else None
            for each, has in zip(picture_ids, has_words, strict=True)
        ]

    def _holding(self, words: Sequence[str], quoted: Sequence[Sequence[str]]) -> Mask | None:
        if not quoted and (whole := self.with_phrase(words)) is not None:
            return whole
        phrases = quoted or [[word] for word in words if _is_code(word)]
        found = (text_search.rows_printing(self._snapshot.text, each) for each in phrases)
        return self._mask(list(map(self._pictures, found)))

    def _with_word(self, word: str) -> Rows:
        rows = text_search.rows_printing(self._snapshot.text, [word])
        if not len(rows) and len(word) >= _SHORTEST_WORD_INSIDE_OTHERS:  # A space may be lost.
            rows = text_search.rows_containing(self._snapshot.text, word)
        if not len(rows) and len(word) in _MISREAD_CODE_LENGTHS and _is_code(word):
            rows = self._rows_misreading(squeezed(word))
        return self._pictures(rows)

    def _rows_misreading(self, code: str) -> Rows:
        """The rows of `text` with one character of the code wrong, and so with one half right."""
        text = self._snapshot.text
        halves = (text_search.rows_containing(text, half) for half in _halves(code))
        rows = np.union1d(*(each[:_MOST_BOOSTED] for each in halves))
        pattern = re.compile("|".join(f"{code[:at]}.{code[at + 1 :]}" for at in range(len(code))))
        texts = (squeezed(each.decode()) for each in text.take_bytes("lines", rows))
        return rows[[bool(pattern.search(each)) for each in texts]]

    def _pictures(self, text_rows: Rows) -> Rows:
        if not len(text_rows):
            return text_rows
        rows = _pictures_of_text(self._snapshot)[text_rows]
        return rows[(rows != ABSENT) & self._allowed.mask[rows]]

    def _mask(self, found: Sequence[Rows]) -> Mask | None:
        """The pictures that are in each of `found`, if there are any."""
        if not (found and all(map(len, found))):
            return None
        return np.logical_and.reduce([*map(self._snapshot.pictures.mask_at, found)])


@memoized
def _pictures_of_text(snapshot: Snapshot) -> Rows:
    rows_in_text = snapshot.pictures.rows_in(snapshot.text)
    read = np.flatnonzero((rows_in_text != ABSENT) & snapshot.live)
    pictures = np.full(len(snapshot.text), ABSENT, np.intp)
    pictures[rows_in_text[read]] = read
    return pictures


def _halves(code: str) -> tuple[str, str]:
    return code[: len(code) // 2], code[len(code) // 2 :]


def _is_code(word: str) -> bool:
    return len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word))

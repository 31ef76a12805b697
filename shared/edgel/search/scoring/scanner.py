"""Scanners: each encodes a query and scores the library by it, before any re-ranking."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.search.query.encoder import Examples, QueryEncoder
from edgel.search.scoring.top_k import best_first
from edgel.search.vectors.fusion import Floats, Vectors, lowest_ids, row_weights, stored_vectors
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.spec import EXACT_UP_TO

if TYPE_CHECKING:
    from edgel.search.methods.base import Method

# Weight of the nearest liked picture against their mean. Higher: each like finds its own kind.
_NEAREST_LIKE = 0.5
_SAME_PICTURE = 0.9999
_ROWS_AT_ONCE = 4096  # bounds the memory of an exact scan

Terms = dict[Descriptor, Floats]
"""Each descriptor's weighted similarity, of shape `(examples, rows)`."""


class Reason(NamedTuple):
    """Why one result matched."""

    summary: str
    outline: Floats | None = None
    """Of shape `(4, 2)`: the corners of the match, in fractions of the result."""
    example: int = 0
    """The row of `Scanner.examples` that the result is nearest to."""


class Scanner(ABC):
    """Serves one query. Rows are those of `snapshot.pictures`.

    The constructor encodes the query, and may raise `ModelUnavailable`.
    """

    def __init__(self, encoder: QueryEncoder, method: "Method") -> None:
        self.encoder, self.snapshot, self.query = encoder, encoder.snapshot, encoder.query
        self.method, self.weights = method, method.weights
        self.notes: list[str] = []
        """Added to the answer's notes."""
        self.penalty: Callable[[Rows], Floats | float] = lambda rows: 0
        """What rows lose for showing the query's unliked words."""
        self._last_read: tuple[Rows, Vectors] | None = None

    @cached_property
    def examples(self) -> Examples:
        """The query's picture and its liked and unliked ones, as vectors."""
        return self.encoder.examples([*self.weights])

    def stored(self, rows: Rows) -> Vectors:
        """Some rows' vectors. Those that have just been scored are not read again."""
        if self._last_read:
            known, vectors = self._last_read
            if rows is known:
                return vectors
            places = known.searchsorted(rows)
            if (known.take(places, mode="clip") == rows).all():
                return {descriptor: each.take(places, 0) for descriptor, each in vectors.items()}
        return stored_vectors(self.snapshot, self.weights, rows)

    def split(self, among: RowSet) -> tuple[RowSet, RowSet]:
        """The rows that can be scored, and the others. The methods below get only the former."""
        return among.split(*self.method.keys)

    @abstractmethod
    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        """The `count` best rows and their scores, best first, leaving out `without`.

        Unless `exact`, a large library may first be narrowed to candidates.
        """

    @abstractmethod
    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        """Each descriptor's term in the rows' similarity. It is the same in every library."""

    def boxes(self, rows: Rows, scores: Floats) -> Floats:
        """Where the match lies in each row: x, y, width and height as fractions, or NaN."""
        return np.full((len(rows), 4), np.nan, np.float32)

    @abstractmethod
    def reason(self, row: Rows, score: Floats) -> Reason:
        """Why one row matched, given as an array of one."""

    def combined(self, scores: Floats) -> Floats:
        """One score for each picture, from `scores` of shape `(examples, pictures)`.

        The query counts by its best turn. With likes, the score is half the mean and half the
        maximum over the query and the liked pictures. A picture that is nearer to an unliked one
        than that loses the difference, and the unliked ones themselves score -1.
        """
        examples = self.examples
        best = scores[: examples.turns].max(axis=0)
        if examples.liked:
            wanted = np.vstack([best, scores[examples.wanted][examples.turns :]])
            best = _NEAREST_LIKE * wanted.max(axis=0) + (1 - _NEAREST_LIKE) * wanted.mean(axis=0)
        if len(unliked := scores[examples.wanted.stop :]):
            nearest = unliked.max(axis=0)
            best -= np.maximum(nearest - best, 0)
            best[nearest > _SAME_PICTURE] = -1
        return best


@dataclass(frozen=True)
class ScoredRows:
    """What re-rankers and strength rules are given: some rows, best first."""

    scanner: Scanner
    rows: Rows
    scores: Floats

    @cached_property
    def parts(self) -> dict[Descriptor, Floats]:
        return self.scanner.parts(self.rows)

    @cached_property
    def weights(self) -> dict[Descriptor, Floats]:
        return row_weights(self.scanner.snapshot, self.scanner.weights, self.rows)


class IndexedScanner(Scanner):
    """Scores every row of a small library, and in a large one those that an index proposes."""

    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        if exact or len(among) <= EXACT_UP_TO:
            rows = among.rows
        else:
            # The index knows nothing of unliked pictures, which push some of its best rows down.
            factor = 2 if self.query.unlike or self.query.unlike_words else 1
            rows = _union(self.candidates(among, factor * (count + len(without))))
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            self._last_read = rows[some], self.stored(rows[some])
            scores[some] = self.scores(self._last_read[0]) - self.penalty(rows[some])
        kept = np.isin(rows, without, assume_unique=True, invert=True)
        return best_first(self.snapshot, rows[kept], scores[kept], count)

    @abstractmethod
    def candidates(self, among: RowSet, count: int) -> Iterable[Rows]:
        """Rows among which the `count` best are likely to be. A row may come more than once."""

    @abstractmethod
    def terms(self, rows: Rows) -> Terms:
        """The terms by which rows are ranked."""

    def fixed_terms(self, rows: Rows) -> Terms:
        """The terms without the library's mean, and so the same in every library."""
        return self.terms(rows)

    def scores(self, rows: Rows) -> Floats:
        return self.combined(total(self.terms(rows)))

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        return self.nearest_examples(self.fixed_terms(rows))[1]

    def nearest_examples(self, terms: Terms) -> tuple[Rows, dict[Descriptor, Floats]]:
        """For each row, the wanted example that it is most like, and its terms for that one."""
        nearest = total(terms)[self.examples.wanted].argmax(axis=0)
        return nearest, {d: term[nearest, np.arange(len(nearest))] for d, term in terms.items()}

    def lookups(self, queries: Floats) -> Floats:
        """The vectors to look up in an index: the wanted examples and, with likes, their mean."""
        wanted = queries[self.examples.wanted]
        return np.vstack([wanted, wanted.mean(axis=0)]) if self.examples.liked else wanted


class NullScanner(Scanner):
    """Lists the pictures that a method cannot score, with the lowest score."""

    def split(self, among: RowSet) -> tuple[RowSet, RowSet]:
        return among.split()

    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        rows = lowest_ids(self.snapshot, among, count + len(without))
        rows = rows[~np.isin(rows, without)][:count]
        return rows, np.full(len(rows), -1, np.float32)

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        return {descriptor: np.zeros(len(rows), np.float32) for descriptor in self.weights}

    def reason(self, row: Rows, score: Floats) -> Reason:
        return Reason("This picture is not yet described for this method, so it was not compared.")


def _union(runs: Iterable[Rows]) -> Rows:
    """Several times as quick as `np.unique`, which hashes."""
    rows = np.sort(np.concatenate([*runs]))
    return rows[np.diff(rows, prepend=-1) > 0]


def total(terms: dict[Descriptor, Floats]) -> Floats:
    return np.sum([*terms.values()], axis=0)

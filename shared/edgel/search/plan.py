"""Which method scores which of the pictures that pass a query's filters."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgel.descriptors.registry import SECOND_PASS
from edgel.errors import EmptyLibrary, ModelUnavailable
from edgel.search import coverage
from edgel.search.methods import Method, method_named
from edgel.search.query.encoder import QueryEncoder
from edgel.search.scoring.scanner import NullScanner, Scanner, ScoredRows
from edgel.search.scoring.strengths import all_weak
from edgel.search.understanding.interpretation import Interpretation
from edgel.search.unliked_words import UnlikedWords
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet

_ROWS_AT_ONCE = 1024  # bounds the memory of a long page


class Tier(NamedTuple):
    """Some pictures, and the scanner that scores them."""

    scanner: Scanner
    rows: RowSet


class Plan:
    """The first tier is the method's own. Pictures that are not fully indexed get later tiers."""

    def __init__(
        self, encoder: QueryEncoder, allowed: RowSet, interpretation: Interpretation
    ) -> None:
        self.interpretation = interpretation
        self.encoder, self.snapshot, self.query = encoder, encoder.snapshot, encoder.query
        query, own = encoder.query, encoder.own_row()
        pinned = not (query.exclude_self or query.text or query.picture in query.unlike)
        self.own = own[allowed.mask[own] & pinned]
        """The row of the query picture, if it is to be the first result."""
        self.skipped = encoder.row_of(query.picture) if query.exclude_self else self.own
        """The rows that no scanner ranks."""
        self.degraded = False
        """Whether a model that the library was indexed with could not be loaded."""
        self.tiers: list[Tier] = []
        self._notes: list[str] = []
        try:
            self._add_tiers(allowed)
        except (EmptyLibrary, ModelUnavailable) as error:
            if not interpretation.found_any:
                raise
            self.degraded = isinstance(error, ModelUnavailable)
            self._notes = [f"Only dates, places, labels and text were searched. {error}"]
        if interpretation.found_any:
            # What matches by a fact is listed even if it cannot be scored.
            self._add_tier(_unscored(method_named(query.method)), allowed.split(every=False)[0])
        if query.unlike_words:
            penalty = UnlikedWords(encoder, allowed)
            for tier in self.tiers:
                tier.scanner.penalty = penalty
        self.scanner = self.tiers[0].scanner
        self.method = self.scanner.method

    @property
    def notes(self) -> list[str]:
        return self._notes + self.encoder.notes + self.scanner.notes

    def by_tier(self, rows: Rows, scores: Floats) -> Iterator[tuple[Rows, ScoredRows]]:
        """Splits results by tier. Each part comes with its positions in `rows`."""
        left = np.ones(len(rows), bool)
        for scanner, _ in self.tiers:
            scorable = scanner.split(self.snapshot.live_set)[0].mask[rows]
            places = np.flatnonzero(left & scorable)
            left[places] = False
            for start in range(0, len(places), _ROWS_AT_ONCE):
                some = places[start : start + _ROWS_AT_ONCE]
                yield some, ScoredRows(scanner, rows[some], scores[some])

    def _add_tiers(self, allowed: RowSet) -> None:
        method, self._notes = coverage.choose(self.snapshot, self.query.method, allowed)
        if self.query.quick and method.fallback and method.fallback.name == method.name:
            method = method.fallback
        if unscored := self._add_tier(method, allowed):
            self._add_partly_indexed(unscored, allowed)

    def _add_tier(self, method: Method, rows: RowSet) -> RowSet:
        """Returns the rows that the method cannot score."""
        try:
            scanner = method.scanner(self.encoder, method)
        except ModelUnavailable as error:
            if not method.fallback:
                raise
            self.degraded = True
            self._notes = [coverage.fallback_note(method.fallback, self.query.method, str(error))]
            return self._add_tier(method.fallback, rows)
        scorable, others = scanner.split(rows)
        self.tiers.append(Tier(scanner, scorable))
        return others

    def _add_partly_indexed(self, rows: RowSet, allowed: RowSet) -> None:
        method = self.tiers[0].scanner.method
        missing, gap = next(iter(coverage.gaps(self.snapshot, method, allowed).items()))
        if not any(gap.note in note for note in self._notes):
            self._notes.append(gap.note)
        if self.query.text:
            return
        if method.fallback and missing in SECOND_PASS:
            fallback = coverage.choose(self.snapshot, method.fallback.name, rows)[0]
            # A re-ranker would raise these few rows above the first tier's.
            rows = self._add_tier(replace(fallback, reranker=None), rows)
        self._add_tier(_unscored(method), rows)


def _unscored(method: Method) -> Method:
    return replace(method, scanner=NullScanner, reranker=None, strength=all_weak)

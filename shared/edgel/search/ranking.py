"""One query's order over the library: the picture itself, a re-ranked head, then the rest."""

from collections.abc import Mapping

import numpy as np

from edgel.descriptors.embedding import EMBEDDING
from edgel.errors import ModelUnavailable
from edgel.schema.query import Query
from edgel.search import coverage
from edgel.search.fusion import Floats, row_weights
from edgel.search.query_vectors import QueryEncoder
from edgel.search.rerank import AEH_PAGE, Shortlist
from edgel.search.strengths import Matches
from edgel.store.columns import Rows
from edgel.store.snapshot import Snapshot

HEAD = 20 * AEH_PAGE
"""So many rows are ranked whichever page is asked for, so that pages join up."""


class Ranking:
    def __init__(self, snapshot: Snapshot, query: Query, uploads: Mapping[str, bytes]) -> None:
        self.snapshot = snapshot
        self.encoder = QueryEncoder(snapshot, query, uploads)
        self.query = self.encoder.query
        allowed = snapshot.allowed(query)
        self.method, self._notes = coverage.choose(snapshot, query.method, allowed)
        try:
            self.scanner = self.method.scanner(self.encoder, self.method.weights)
        except ModelUnavailable as error:
            if EMBEDDING not in self.method.weights:
                raise
            self.method, self._notes = coverage.fallback(self.method, str(error))
            self.scanner = self.method.scanner(self.encoder, self.method.weights)
        self._others = allowed & self.scanner.covered
        own = self.encoder.own_row()
        if query.exclude_self and query.picture:
            self._others[self.encoder.row_of(query.picture)] = False
        # Words steer away from the picture, and an unlike rejects it: it is then ranked as any.
        pinned = not query.text and query.picture not in query.unlike
        self.own = own[self._others[own] & pinned]
        """The row of the query picture itself, if it is the first result."""
        self._others[self.own] = False

    @property
    def notes(self) -> list[str]:
        return self._notes + self.encoder.notes + self.scanner.notes

    def first(self, count: int, exact: bool = False) -> tuple[Rows, Floats]:
        """At least `count` rows, if there are so many, with scores that never rise.

        `exact` scores every row, however large the library is.
        """
        rows, scores = self._reranked(*self.scanner.best(self._others, HEAD, exact))
        if count > len(rows) == HEAD:
            rest = self._others.copy()
            rest[rows] = False
            wanted = -(-min(count, len(rest)) // HEAD) * HEAD
            more, their_scores = self.scanner.best(rest, wanted, exact=True)
            if self.method.reranks_every_page:
                more, their_scores = self._reranked(more, their_scores)
            rows, scores = np.r_[rows, more], np.r_[scores, np.minimum(their_scores, scores[-1])]
        return np.r_[self.own, rows], np.r_[np.ones(len(self.own), np.float32), scores]

    def matches(self, rows: Rows, scores: Floats) -> Matches:
        weights = row_weights(self.snapshot, self.scanner.weights, rows)
        return Matches(self.query, weights, scores, self.scanner.parts(rows))

    def score_alone(self, row: Rows) -> Floats:
        """The score that one row, given as an array of one, would have with no rivals."""
        if np.array_equal(row, self.own):
            return np.ones(1, np.float32)
        alone = np.zeros_like(self._others)
        alone[row] = True
        scores = self._reranked(*self.scanner.best(alone, 1, exact=True))[1]
        return scores if len(scores) else np.zeros(1, np.float32)

    def _reranked(self, rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
        if not (len(rows) and (self.method.reranker or self.query.unlike)):
            return rows, scores
        if self.method.reranker:
            scores = self.method.reranker(Shortlist(self.scanner, rows, scores)).round(6)
        unliked = np.isin(rows, self.snapshot.pictures.rows_of(self.query.unlike))
        scores[unliked] = min(float(scores.min()), -1)
        order = np.lexsort((-scores, unliked))
        return rows[order], scores[order]

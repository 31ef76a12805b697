"""One query's order over the library: the picture itself, a re-ranked head, then the rest."""

from collections.abc import Mapping

import numpy as np

from edgel.errors import ModelUnavailable
from edgel.schema.query import Query
from edgel.search import methods
from edgel.search.fusion import Floats
from edgel.search.paper_scan import PaperScanner
from edgel.search.query_vectors import QueryPictures
from edgel.search.rerank import AEH_PAGE, Shortlist
from edgel.search.scan import FusedScanner, Scanner
from edgel.store.columns import Rows
from edgel.store.snapshot import Snapshot

HEAD = 20 * AEH_PAGE
"""So many rows are ranked whichever page is asked for, so that pages join up."""


class Ranking:
    def __init__(self, snapshot: Snapshot, query: Query, uploads: Mapping[str, bytes]) -> None:
        self.snapshot = snapshot
        self.query = query
        self._pictures = QueryPictures(snapshot, query, uploads)
        allowed = snapshot.allowed(query)
        self.method, self.notes = methods.choose(snapshot, query.method, allowed)
        try:
            self.examples = self._pictures.examples([*self.method.weights], self.method.drawn)
        except ModelUnavailable as error:
            self.method, self.notes = methods.stand_in(self.method, str(error))
            self.examples = self._pictures.examples([*self.method.weights], self.method.drawn)
        if outdated := methods.count_lacking(snapshot, self.method, allowed):
            self.notes.append(
                f"{outdated:,} pictures were described by another version of Edgel, and are left "
                "out until their folders are indexed again."
            )
        self._others = allowed & snapshot.pictures.having(*self.method.keys)
        own = self._pictures.own_row()
        self.own = own[self._others[own]]
        """The row of the query picture itself, if it is a result."""
        self._others[self.own] = False
        self.scanner = self._scanner()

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
            if self.method.name == "aeh":
                more, their_scores = self._reranked(more, their_scores)
            rows, scores = np.r_[rows, more], np.r_[scores, np.minimum(their_scores, scores[-1])]
        return np.r_[self.own, rows], np.r_[np.ones(len(self.own), np.float32), scores]

    def _scanner(self) -> Scanner:
        if self.method.name in ("orientation", "aeh"):
            (descriptor,) = self.method.weights
            return PaperScanner(self.snapshot, descriptor, self.examples, self.query)
        return FusedScanner(self.snapshot, self.method.weights, self.examples)

    def _reranked(self, rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
        if not (len(rows) and (self.method.reranker or self.query.unlike)):
            return rows, scores
        shortlist = Shortlist(
            self.snapshot,
            self.query,
            self._pictures,
            self.examples,
            self.method.weights,
            rows,
            scores,
        )
        if self.method.reranker:
            scores = self.method.reranker(shortlist).round(6)
        unliked = np.isin(rows, self.snapshot.pictures.rows_of(self.query.unlike))
        scores[unliked] = min(float(scores.min()), -1)
        order = np.lexsort((-scores, unliked))
        return rows[order], scores[order]

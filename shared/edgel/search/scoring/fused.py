"""Scoring the library by several descriptors at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.embedding import EMBEDDING
from edgel.search.query.encoder import QueryEncoder
from edgel.search.scoring.scanner import IndexedScanner, Reason, Terms, total
from edgel.search.vectors.fusion import Floats, Space, Vectors, row_weights
from edgel.search.vectors.indexes import best_index
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.searching import searcher_for
from edgel.vector_index.spec import EXACT_UP_TO

if TYPE_CHECKING:
    from edgel.search.methods.base import Method


class FusedScanner(IndexedScanner):
    """Scores by the weighted sum of the descriptors' cosines."""

    def __init__(self, encoder: QueryEncoder, method: "Method") -> None:
        super().__init__(encoder, method)
        self.space = Space.of_library(self.snapshot, self.weights)
        self._prior = Space.of_prior(self.weights)
        self._wanted = self._centred(self.space)
        self._wanted_in_prior = self._centred(self._prior)

    def split(self, among: RowSet) -> tuple[RowSet, RowSet]:
        """A row with only some of the descriptors is scored by those."""
        return among.split(*self.method.keys, every=False)

    def candidates(self, among: RowSet, count: int) -> Iterator[Rows]:
        return self._candidates(among, count, self.weights)

    def terms(self, rows: Rows) -> Terms:
        return self._terms(self.space, self._wanted, rows)

    def fixed_terms(self, rows: Rows) -> Terms:
        return self._terms(self._prior, self._wanted_in_prior, rows)

    def reason(self, row: Rows, score: Floats) -> Reason:
        [example], terms = self.nearest_examples(self.fixed_terms(row))
        weights, by_aspect = row_weights(self.snapshot, self.weights, row), defaultdict(list)
        for descriptor, term in terms.items():
            if weight := weights[descriptor].item():
                by_aspect[descriptor.measures].append((term.item(), weight))
        sums = {aspect: np.sum(pairs, axis=0) for aspect, pairs in by_aspect.items()}
        each = [
            f"{max(part / weight, 0):.0%} in {aspect}"
            for aspect, (part, weight) in sorted(sums.items(), key=lambda item: -item[1][0])
        ]
        return Reason(f"The two agree by {', '.join(each)}.", example=int(example))

    def _candidates(
        self, among: RowSet, count: int, weights: Mapping[Descriptor, float]
    ) -> Iterator[Rows]:
        if len(among) <= EXACT_UP_TO:
            yield among.rows
            return
        for descriptor in weights:
            having, lacking = among.split(descriptor.key)
            if lacking:
                rest = {d: weight for d, weight in weights.items() if d != descriptor}
                yield from self._candidates(having, count, weights)
                yield from self._candidates(lacking, count, rest)
                return
        index = best_index(self.method.indexes, weights)
        queries = index.queries({d: weight * self._wanted[d] for d, weight in weights.items()})
        searcher = searcher_for(self.snapshot, index, among)
        yield from searcher.candidates(self.lookups(queries), count, self.method.effort)

    def _terms(self, space: Space, wanted: Vectors, rows: Rows) -> Terms:
        stored = self.stored(rows)
        weights = row_weights(self.snapshot, self.weights, rows)
        terms = {d: weights[d] * space.cosines(d, wanted[d], stored[d]) for d in wanted}
        if EMBEDDING in weights and not weights[EMBEDDING].all():
            # Edges and colors agree by chance more often than embeddings do. Squaring keeps a
            # close match high, and stops chance from crowding out the fully described rows.
            trust = np.where(weights[EMBEDDING] > 0, 1, np.abs(total(terms)))
            terms = {descriptor: term * trust for descriptor, term in terms.items()}
        return terms

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        return space.centred(self.examples.vectors)

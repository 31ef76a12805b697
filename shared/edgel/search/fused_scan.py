"""Scoring the library by several descriptors at once."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, reduce

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.embedding import EMBEDDING
from edgel.search import codes
from edgel.search.fusion import Floats, Space, Vectors, having, row_weights, stored_vectors
from edgel.search.query_vectors import Examples, QueryEncoder
from edgel.search.scan import Reason, Scanner, combined
from edgel.search.selection import best_first
from edgel.store.columns import Mask, Rows

_ROWS_AT_ONCE = 4096  # bounds the memory of an exact scan


class FusedScanner(Scanner):
    """Scores by the weighted sum of the descriptors' cosines."""

    effort = codes.FOR_PHOTOS

    def __init__(self, encoder: QueryEncoder, weights: Mapping[Descriptor, float]) -> None:
        super().__init__(encoder, weights)
        self.space = Space.of_library(self.snapshot, weights)
        self._prior = Space.of_prior(weights)
        self._wanted = self._centred(self.space)
        self._wanted_in_prior = self._centred(self._prior)

    @cached_property
    def covered(self) -> Mask:
        """A row with only some of the descriptors is scored by those."""
        return reduce(np.logical_or, (having(self.snapshot, d) for d in self.weights))

    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        rows = np.flatnonzero(allowed) if exact else self._candidates(allowed, self.weights)
        return best_first(self.snapshot, rows, self._exact_scores(rows), count)

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        terms = self._terms(self._prior, self._wanted_in_prior, rows)
        closest = np.sum([*terms.values()], axis=0)[self.examples.wanted].argmax(axis=0)
        return {d: term[closest, np.arange(len(rows))] for d, term in terms.items()}

    def reason(self, row: Rows, score: Floats) -> Reason:
        terms = self._terms(self._prior, self._wanted_in_prior, row)
        example = int(np.sum([*terms.values()], axis=0)[self.examples.wanted].argmax())
        weights, by_aspect = row_weights(self.snapshot, self.weights, row), defaultdict(list)
        for descriptor, term in terms.items():
            if weight := weights[descriptor].item():
                by_aspect[descriptor.measures].append((term[example].item(), weight))
        sums = {aspect: np.sum(pairs, axis=0) for aspect, pairs in by_aspect.items()}
        each = [
            f"{max(part / weight, 0):.0%} in {aspect}"
            for aspect, (part, weight) in sorted(sums.items(), key=lambda item: -item[1][0])
        ]
        return Reason(f"The two agree by {', '.join(each)}.", example=example)

    def _candidates(self, allowed: Mask, weights: Mapping[Descriptor, float]) -> Rows:
        """The allowed rows that are worth an exact score: in a small library, all."""
        if np.count_nonzero(allowed) <= codes.EXACT_UP_TO or not weights:
            return np.flatnonzero(allowed)
        for descriptor in weights:
            has = having(self.snapshot, descriptor)
            if (lacking := allowed & ~has).any():
                rest = {d: weight for d, weight in weights.items() if d != descriptor}
                apart = self._candidates(allowed & has, weights), self._candidates(lacking, rest)
                return np.union1d(*apart)
        examples, centred = self.examples, self._wanted_in_prior
        probes = [{d: v[turn] for d, v in centred.items()} for turn in range(examples.turns)]
        if examples.liked:
            probes.append({d: v[examples.wanted].sum(axis=0) for d, v in centred.items()})
        found = [codes.nearest(self.snapshot, weights, p, allowed, self.effort) for p in probes]
        return reduce(np.union1d, found)

    def _exact_scores(self, rows: Rows) -> Floats:
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            terms = self._terms(self.space, self._wanted, rows[some])
            scores[some] = combined(np.sum([*terms.values()], axis=0), self.examples)
        return scores

    def _terms(self, space: Space, wanted: Vectors, rows: Rows) -> dict[Descriptor, Floats]:
        """For each descriptor, its weighted cosines, of shape `(examples, rows)`."""
        stored = stored_vectors(self.snapshot, wanted, rows)
        weights = row_weights(self.snapshot, self.weights, rows)
        terms = {d: weights[d] * space.cosines(d, wanted[d], stored[d]) for d in wanted}
        if EMBEDDING in weights and not weights[EMBEDDING].all():
            # Edges and colors agree by chance more often than embeddings do. Squaring keeps a
            # close match high, and stops chance from crowding out the fully described rows.
            trust = np.where(weights[EMBEDDING] > 0, 1, np.abs(np.sum([*terms.values()], axis=0)))
            terms = {descriptor: term * trust for descriptor, term in terms.items()}
        return terms

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        return space.centred(self.examples.vectors)


class SketchScanner(FusedScanner):
    """Reads the query's picture as a drawing. Liked and unliked pictures are photos."""

    effort = codes.FOR_DRAWINGS

    @cached_property
    def examples(self) -> Examples:
        return self.encoder.examples([*self.weights], drawn=True)

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        examples, centred = self.examples, super()._centred(space)
        if examples.drawn:
            for descriptor, vectors in centred.items():
                drawings = examples.vectors[descriptor][: examples.turns]
                vectors[: examples.turns] = space.centred_drawings(descriptor, drawings)
        return centred

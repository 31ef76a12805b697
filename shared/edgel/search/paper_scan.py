"""Scoring the library by the two papers' own measures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from edgel.descriptors.aeh import AEH
from edgel.descriptors.base import Descriptor
from edgel.descriptors.orientation import ORIENTATION
from edgel.schema.query import Options
from edgel.search import papers
from edgel.search.fusion import Floats
from edgel.search.query_vectors import Examples
from edgel.search.scan import combined
from edgel.search.selection import best_first, lowest
from edgel.store.columns import Array, Mask, Rows
from edgel.store.segment import Segment
from edgel.store.snapshot import Snapshot

_GATED_AT_ONCE = 4096


class PaperScanner:
    """Always exact: these vectors are short."""

    def __init__(
        self, snapshot: Snapshot, descriptor: Descriptor, examples: Examples, options: Options
    ) -> None:
        self._snapshot = snapshot
        self._descriptor = descriptor
        self._examples = examples
        self._options = options

    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        scores = np.full(len(allowed), -np.inf, np.float32)
        for segment, span in self._snapshot.pictures.spans():
            if allowed[span].any():
                each = self._scores(segment[self._descriptor.key], partial(self._kept, segment))
                np.copyto(
                    scores[span], combined(each, self._examples).round(6), where=allowed[span]
                )
        reach, total = count, np.count_nonzero(allowed)
        while True:
            rows = lowest(-scores, reach)
            rows = self._gated(rows[allowed[rows]])
            if len(rows) >= count or reach >= total:
                return best_first(self._snapshot, rows, scores[rows], count)
            reach *= 16

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        stored = self._snapshot.pictures.take(self._descriptor.key, rows)
        scores = self._scores(stored, lambda compute: compute(stored))
        return {self._descriptor: scores[self._examples.wanted].max(axis=0)}

    def _kept(self, segment: Segment, compute: Callable[[Array], Array]) -> Array:
        key = self._descriptor.key
        return segment.memo((key, compute), lambda: compute(segment[key]))

    def _scores(
        self, stored: Array, summary: Callable[[Callable[[Array], Array]], Array]
    ) -> Floats:
        """A row of scores for each example. `summary` applies a function to `stored`."""
        examples, squares = (
            self._examples.vectors[self._descriptor],
            summary(papers.squared_lengths),
        )
        if self._descriptor == ORIENTATION:
            rule = self._options.coefficient, self._options.main_angle
            mains = summary(papers.main_orientations)
            score = partial(papers.orientation_scores, squares=squares, mains=mains)
            return np.array([score(example, stored, *rule) for example in examples])
        distances = [papers.aeh_distances(example, stored, squares=squares) for example in examples]
        return papers.aeh_scores(np.array(distances))

    def _gated(self, rows: Rows) -> Rows:
        """The AEH paper calls two pictures similar only if enough of their triangles match."""
        if self._descriptor != AEH:
            return rows
        passes = np.zeros(len(rows), bool)
        for start in range(0, len(rows), _GATED_AT_ONCE):
            some = slice(start, start + _GATED_AT_ONCE)
            counts = self._snapshot.pictures.take(AEH.key, rows[some])
            for example in self._examples.vectors[AEH][self._examples.wanted]:
                matches = papers.matching_triangles(
                    example, counts, self._options.triangle_distance
                )
                passes[some] |= matches.sum(axis=1) >= self._options.min_triangles
        return rows[passes]

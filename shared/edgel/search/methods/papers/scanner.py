"""What the two papers' methods share: an exact scan, since their vectors are short."""

from abc import abstractmethod
from functools import partial

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.search.scoring.scanner import Reason, Scanner
from edgel.search.scoring.top_k import best_first, lowest
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Array, Rows
from edgel.store.tables.row_set import RowSet

_WIDENING = 16  # how many times more rows are tried when too few are eligible


def squared_lengths(vectors: Array) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32, casting="same_kind")


class PaperScanner(Scanner):
    descriptor: Descriptor

    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        allowed = among.mask.copy()
        allowed[without] = False
        scores = np.full(len(allowed), -np.inf, np.float32)
        for segment, span in self.snapshot.pictures.spans():
            if allowed[span].any():
                stored = segment[self.descriptor.key]
                statistics = segment.memo(type(self), partial(self._statistics, stored))
                combined = self.combined(self._scores(stored, **statistics))
                np.copyto(scores[span], combined.round(6), where=allowed[span])
        tried, total = count, np.count_nonzero(allowed)
        while True:
            rows = lowest(-scores, tried)
            rows = self._eligible(rows[allowed[rows]])
            if len(rows) >= count or tried >= total:
                return best_first(self.snapshot, rows, scores[rows], count)
            tried *= _WIDENING

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        scores = self._scores(self.snapshot.pictures.take(self.descriptor.key, rows))
        return {self.descriptor: scores[self.examples.wanted].max(axis=0)}

    def reason(self, row: Rows, score: Floats) -> Reason:
        stored = self.snapshot.pictures.take(self.descriptor.key, row)
        example = int(self._scores(stored)[self.examples.wanted].argmax())
        wanted = self.examples.vectors[self.descriptor][example]
        return Reason(self._summary(wanted, stored), example=example)

    @abstractmethod
    def _summary(self, wanted: Array, stored: Array) -> str:
        """The paper's measures for one example and an array of one stored vector."""

    def _statistics(self, stored: Array) -> dict[str, Array]:
        """What `_scores` needs of the vectors whatever the query. A segment's are cached."""
        return {"squares": squared_lengths(stored)}

    @abstractmethod
    def _scores(self, stored: Array, **statistics: Array) -> Floats:
        """Of shape `(examples, stored)`."""

    def _eligible(self, rows: Rows) -> Rows:
        """The rows that the paper allows as results."""
        return rows

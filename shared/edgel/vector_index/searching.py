"""Narrowing the allowed pictures to those that are worth an exact score."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edgel.store.columns import Array, Mask, Rows
from edgel.store.row_set import RowSet
from edgel.store.snapshot import Snapshot
from edgel.store.table import ABSENT
from edgel.vector_index.shards import Shard, picture_rows, slots
from edgel.vector_index.spec import Floats, IndexSpec

# So many of a shard's allowed vectors show how they are spread over its lists.
_COUNTED_VECTORS = 16_384
# The best lists are read first, for this many times the wanted rows. They set a floor for the rest.
_FIRST_READ = 4
# What may be read after that, as multiples of the breadth. Most queries stop at the first. One
# that is like nothing in the library has its best rows spread over many lists, and goes on.
_FURTHER_READS = (1, 3, 9)
# The share of the wanted rows that count as the very best: those that re-rankers look at.
_VERY_BEST = 1 / 3


class Effort(NamedTuple):
    """More of either finds more of the exact best rows, and takes longer."""

    surplus: float
    """So many rows are returned for each that is wanted, since their scores are estimates."""
    breadth: float
    """The lists that are always read hold this many times the root of the allowed vectors.

    So the time grows with that root, and a narrower filter reads a larger share of what it passes.
    """
    tolerance: float = 0.03
    """More lists are read while the last ones held more than this share of the very best rows."""


class Found(NamedTuple):
    rows: Rows
    estimates: Floats
    """From the best down."""


class Searcher:
    """An index as it applies to the allowed rows of one snapshot. Threads may share it."""

    def __init__(self, allowed: Mask, shards: Iterable[tuple[Shard, Rows]]) -> None:
        """Each shard comes with the picture's row for each of its own."""
        self._parts: list[_Part] = []
        unindexed = allowed.copy()
        for shard, rows in shards:
            chosen = allowed[rows] & (rows != ABSENT) & shard.held
            if chosen.any():
                self._parts.append(_Part(shard, rows, chosen))
                unindexed[rows[chosen]] = False
        self.unindexed = np.flatnonzero(unindexed)
        """The allowed rows that no shard holds. The caller scores them all."""
        self._sizes = np.concatenate([np.empty(0), *(part.sizes for part in self._parts)])
        self._bounds = np.cumsum([0, *(len(part.sizes) for part in self._parts)]).tolist()

    def nearest(self, query: Floats, count: int, effort: Effort) -> Found:
        """The indexed rows with the highest estimated scores."""
        best = Found(np.empty(0, np.intp), np.empty(0, np.float32))
        if not self._parts:
            return best
        query = np.ascontiguousarray(query, np.float32)
        scores = np.concatenate([part.index.centroid_scores(query) for part in self._parts])
        kept, very_best = round(count * effort.surplus), math.ceil(count * _VERY_BEST)
        reads = self._reads(scores, kept, effort.breadth)
        for number, lists in enumerate(reads, 1):
            if len(best.rows) == kept and number == len(reads):
                break
            floor = float(best.estimates[-1]) if len(best.rows) >= kept else -np.inf
            found = [best, *self._above(query, floor, np.sort(lists), scores)]
            rows, estimates = map(np.concatenate, zip(*found, strict=True))
            places = _best_places(rows, estimates, kept)
            is_new = places[:very_best] >= len(best.rows)
            best = Found(rows[places], estimates[places])
            if number > 2 and len(places) == kept and is_new.mean() <= effort.tolerance:
                break
        return best

    def _reads(self, scores: Floats, count: int, breadth: float) -> list[Rows]:
        """Runs of lists, from the best centroids down. The last is for when too few were found."""
        order, first = np.argsort(-scores), _FIRST_READ * count * self._parts[0].per_picture ** 0.5
        least = max(breadth * self._sizes.sum() ** 0.5, 4 * first)
        vectors = [first, least / 3, *(least * multiple for multiple in _FURTHER_READS)]
        return np.split(order, np.cumsum(self._sizes[order]).searchsorted(vectors) + 1)

    def _above(self, query: Floats, floor: float, lists: Rows, scores: Floats) -> list[Found]:
        cuts, found = lists.searchsorted(self._bounds).tolist(), []
        for number, part in enumerate(self._parts):
            if len(own := lists[cuts[number] : cuts[number + 1]]):
                ids, estimates = part.index.above(
                    query, floor, own - self._bounds[number], scores[own], part.selection
                )
                found.append(Found(part.rows[ids], estimates))
        return found


class _Part:
    """A shard, limited to the allowed rows."""

    def __init__(self, shard: Shard, rows: Rows, chosen: Mask) -> None:
        from edgel.vector_index.ivf import Selection

        self.index, self.rows, self.selection = shard.index, rows, Selection(chosen)
        self.per_picture: int = shard.lists.shape[1]
        places = np.flatnonzero(chosen)
        lists = shard.lists[places[: _COUNTED_VECTORS // self.per_picture]].ravel()
        counts = np.bincount(lists, minlength=self.index.lists)
        self.sizes: Array = counts * (len(places) * self.per_picture / len(lists))
        """About how many allowed vectors each list holds."""


def searcher_for(snapshot: Snapshot, spec: IndexSpec, allowed: RowSet) -> Searcher:
    """It is kept with `allowed`, until a job has built or replaced one of the shards."""
    its_slots = snapshot.memo(("slots", spec.name), lambda: [*slots(snapshot, spec)])
    shards = tuple(slot.shard() for slot in its_slots)
    kept: dict[object, Searcher] = allowed.memo(("searcher", spec.name), dict)
    if not (searcher := kept.get(shards)):
        built = (
            (shard, picture_rows(snapshot, spec, slot))
            for slot, shard in zip(its_slots, shards, strict=True)
            if shard
        )
        kept.clear()
        searcher = kept[shards] = Searcher(allowed.mask, built)
    return searcher


def _best_places(rows: Rows, estimates: Floats, count: int) -> Rows:
    """The places of the `count` best rows, from the best down. A row may come many times."""
    tried = 2 * count
    while True:
        top = np.argpartition(-estimates, min(tried, len(rows) - 1))[:tried]
        top = top[np.argsort(-estimates[top])]
        firsts = np.unique(rows[top], return_index=True)[1]
        if len(firsts) >= count or tried >= len(rows):
            return top[np.sort(firsts)[:count]]
        tried *= 4

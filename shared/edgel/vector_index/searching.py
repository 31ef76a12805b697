"""Approximate nearest-neighbour search over an index's shards, limited to the allowed rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.table import ABSENT
from edgel.vector_index.shards import Shard, picture_rows, slots
from edgel.vector_index.spec import Floats, IndexSpec

# Sample size for estimating how many allowed vectors each list holds.
_COUNTED_VECTORS = 65_536
# Lower bounds on the vectors read: a multiple of the rows returned, and a fraction of the maximum.
_LEAST_READ, _LEAST_BREADTH = 16, 1 / 8
# A scan's k = _ASKED * its share of the rows + _LEAST_ASKED. Lower: quicker, but more are repeated.
_ASKED, _LEAST_ASKED = 2, 32


class Effort(NamedTuple):
    """Sets faiss's `k` and `nprobe` for a query. Higher values: better recall, and slower."""

    surplus: float
    """Rows returned for each row wanted, since their scores are only estimates."""
    reach: float
    """A list is read if its centroid scores within this many standard deviations of the best."""
    breadth: float
    """At most `breadth * sqrt(allowed vectors)` vectors are read."""


class Found(NamedTuple):
    rows: Rows
    estimates: Floats
    """Best first."""


class Searcher:
    """An index as it applies to the allowed rows of one snapshot. Threads may share it."""

    def __init__(self, allowed: Mask, shards: Iterable[tuple[Shard, Rows]]) -> None:
        """Each shard comes with a map from its rows to those of `snapshot.pictures`."""
        self._parts: list[_Part] = []
        unindexed = allowed.copy()
        for shard, rows in shards:
            chosen = allowed.take(rows) & (rows != ABSENT) & shard.held
            if len(places := np.flatnonzero(chosen)):
                self._parts.append(_Part(shard, rows, chosen, places))
                unindexed[rows.take(places)] = False
        self.unindexed = np.flatnonzero(unindexed)
        # The first of equal projections serves, since the oldest shards outlast the others.
        self._projections = {part.projection.key: part.projection for part in self._parts[::-1]}
        self._sizes = np.concatenate([np.empty(0), *(part.sizes for part in self._parts)])
        self._bounds = np.cumsum([0, *(len(part.sizes) for part in self._parts)]).tolist()
        self._scales = np.concatenate(
            [np.empty(0, "f4"), *(p.centroids.scales for p in self._parts)]
        )
        self._owners = np.repeat(np.arange(len(self._parts)), np.diff(self._bounds))
        """For each list, the number of its part."""

    def candidates(self, queries: Floats, count: int, effort: Effort) -> list[Rows]:
        """The rows that no shard holds, and the nearest to each query."""
        return [self.unindexed, *(self.nearest(each, count, effort).rows for each in queries)]

    def nearest(self, query: Floats, count: int, effort: Effort) -> Found:
        """The indexed rows with the highest estimated scores."""
        if not self._parts:
            return Found(np.empty(0, np.intp), np.empty(0, np.float32))
        query = np.ascontiguousarray(query, np.float32)
        projected = {key: projection(query) for key, projection in self._projections.items()}
        queries = [projected[part.projection.key] for part in self._parts]
        by_part = zip(self._parts, queries, strict=True)
        scores = np.concatenate([part.centroids.scores(its) for part, its in by_part])
        kept = round(count * effort.surplus)
        deviation = float(np.linalg.norm(queries[0])) * self._parts[0].deviation
        lists = self._lists_to_read(scores, deviation, count, effort)
        best = _best_of(self._scans(queries, lists, scores), kept)
        if len(best.rows) < kept and len(lists) < len(scores):  # The lists' sizes are estimates.
            return _best_of(self._scans(queries, np.argsort(-scores), scores), kept)
        return best

    def _lists_to_read(self, scores: Floats, deviation: float, count: int, effort: Effort) -> Rows:
        order = np.argsort(-scores)
        read = np.cumsum(self._sizes[order])
        wanted, most = count * self._parts[0].per_picture ** 0.5, effort.breadth * read[-1] ** 0.5
        least = max(_LEAST_READ * wanted * effort.surplus, _LEAST_BREADTH * most)
        places = read[:-1].searchsorted([wanted, least, max(least, most)])
        best, highest, lowest = scores[order[places]]
        floor = min(max(best - effort.reach * deviation, lowest), highest)
        return order[: np.count_nonzero(scores >= floor)]

    def _scans(self, queries: list[Floats], lists: Rows, scores: Floats) -> list["_Scan"]:
        """One for each shard and scale among `lists`, which it reads in the order of memory."""
        lists = lists[np.lexsort((lists, self._scales[lists], self._owners[lists]))]
        owners, scales = self._owners[lists], self._scales[lists]
        sizes, scores = self._sizes[lists], scores[lists]
        starts = np.flatnonzero(np.diff(owners, prepend=-1) | (np.diff(scales, prepend=0) != 0))
        shares = np.add.reduceat(sizes, starts) / max(sizes.sum(), 1)
        scans = []
        for start, stop, share in zip(starts, [*starts[1:], len(lists)], shares, strict=True):
            number = owners[start]
            own = lists[start:stop] - self._bounds[number]
            query = queries[number] * scales[start]
            scans.append(_Scan(self._parts[number], query, own, scores[start:stop], share))
        return scans


class _Scan(NamedTuple):
    """Lists of one shard and one scale, which faiss reads in one call."""

    part: "_Part"
    query: Floats
    lists: Rows
    scores: Floats
    share: float
    """Its fraction of all the vectors that the query reads."""

    def best(self, count: int) -> Found:
        ids, estimates = self.part.index.best(
            self.query, count, self.lists, self.scores, self.part.allowed
        )
        return Found(self.part.rows[ids], estimates)


def _best_of(scans: list[_Scan], count: int) -> Found:
    """The `count` best rows of all.

    Each scan is first asked for little more than its share, and again if it may hold more.
    """
    asked = [
        round(count * scan.part.per_picture**0.5 * min(1, _ASKED * scan.share)) + _LEAST_ASKED
        for scan in scans
    ]
    found = [scan.best(most) for scan, most in zip(scans, asked, strict=True)]
    while True:
        rows, estimates = map(np.concatenate, zip(*found, strict=True))
        places = _best_places(rows, estimates, count)
        cut = estimates[places[-1]] if len(places) == count else -np.inf
        cut_short = [
            number
            for number, each in enumerate(found)
            if len(each.rows) == asked[number] and each.estimates[-1] > cut
        ]
        if not cut_short:
            return Found(rows[places], estimates[places])
        for number in cut_short:
            asked[number] *= 4
            found[number] = scans[number].best(asked[number])


class _Part:
    """A shard, limited to the allowed rows."""

    def __init__(self, shard: Shard, rows: Rows, chosen: Mask, places: Rows) -> None:
        from edgel.vector_index.ivf import id_filter

        self.index, self.rows, self.allowed = shard.index, rows, id_filter(chosen)
        self.projection, self.centroids = shard.projection, shard.centroids
        self.deviation = float(shard.deviations.mean())
        self.per_picture: int = shard.lists.shape[1]
        lists = shard.lists.take(places[: _COUNTED_VECTORS // self.per_picture], 0).ravel()
        counts = np.bincount(lists, minlength=len(self.centroids.scales))
        self.sizes: Array = counts * (len(places) * self.per_picture / len(lists))
        """About how many allowed vectors each list holds."""


def searcher_for(snapshot: Snapshot, spec: IndexSpec, allowed: RowSet) -> Searcher:
    """Cached on `allowed`, until a job has built or replaced one of the shards."""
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
    """The places of the `count` best rows, best first. A row may come many times."""
    tried = 2 * count
    while True:
        top = np.argpartition(-estimates, min(tried, len(rows) - 1))[:tried]
        top = top[np.argsort(-estimates[top])]
        firsts = np.unique(rows[top], return_index=True)[1]
        if len(firsts) >= count or tried >= len(rows):
            return top[np.sort(firsts)[:count]]
        tried *= 4

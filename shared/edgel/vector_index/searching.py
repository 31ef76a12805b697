"""Approximate nearest-neighbour search over an index's shards, limited to the allowed rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.table import ABSENT
from edgel.vector_index.shards import Shard, picture_rows, slots
from edgel.vector_index.spec import Floats, IndexSpec

# Sample size for estimating how many allowed vectors each list holds. Less costs `object` recall.
_COUNTED_VECTORS = 65_536
# Lower bounds on the vectors read: a multiple of the rows returned, and a fraction of the maximum.
_LEAST_READ, _LEAST_BREADTH = 16, 1 / 8
# So many codes, allowed or not, take about a millisecond, and are always read.
_CHEAP_CODES = 100_000
# A shard with no more lists than this is read whole, since its centroids say little of a vector.
_FEW_LISTS = 16
# A scan's first k = _ASKED * its share of the wanted rows + _LEAST_ASKED. Lower: each scan is
# quicker, but more of them must be run again with a larger k.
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

    def candidates(self, queries: Floats, count: int, effort: Effort) -> list[Rows]:
        """The rows that no shard holds, and the nearest to each query."""
        return [self.unindexed, *(self.nearest(each, count, effort).rows for each in queries)]

    def nearest(self, query: Floats, count: int, effort: Effort) -> Found:
        """The indexed rows with the highest estimated scores."""
        if not self._parts:
            return Found(np.empty(0, np.intp), np.empty(0, np.float32))
        query = np.ascontiguousarray(query, np.float32)
        projected = {key: projection(query) for key, projection in self._projections.items()}
        scores = [part.centroids.scores(projected[part.projection.key]) for part in self._parts]

        def scans_down_to(floor: float) -> list[_Scan]:
            return [
                scan
                for part, its_scores in zip(self._parts, scores, strict=True)
                for scan in part.scans(projected[part.projection.key], its_scores, floor)
            ]

        largest = max(self._parts, key=lambda part: len(part.sizes))
        # Of a vector's score from its centroid's, along this query's direction.
        deviation = float(np.linalg.norm(projected[largest.projection.key] * largest.deviations))
        floor = self._floor(np.concatenate(scores), deviation, count, effort)
        kept, scans = round(count * effort.surplus), scans_down_to(floor)
        best = _best_of(scans, kept)
        # The lists' sizes are estimates, so those that were read may hold too few allowed rows.
        if len(best.rows) < kept and sum(len(scan.lists) for scan in scans) < len(self._sizes):
            return _best_of(scans_down_to(-np.inf), kept)
        return best

    def _floor(self, scores: Floats, deviation: float, count: int, effort: Effort) -> float:
        """The lowest score of a centroid whose list is read."""
        order = np.argsort(-scores)
        read = np.cumsum(self._sizes[order])
        wanted, most = count * self._parts[0].hits_per_row, effort.breadth * read[-1] ** 0.5
        cheap = _CHEAP_CODES * read[-1] / sum(part.code_count for part in self._parts)
        least = max(_LEAST_READ * wanted * effort.surplus, _LEAST_BREADTH * most, cheap)
        places = read[:-1].searchsorted([wanted, least, max(least, most)])
        best, highest, lowest = scores[order[places]].tolist()
        return min(max(best - effort.reach * deviation, lowest), highest)


class _Part:
    """A shard, limited to the allowed rows."""

    def __init__(self, shard: Shard, rows: Rows, chosen: Mask, places: Rows) -> None:
        from edgel.vector_index.ivf import id_filter

        self.index, self.rows, self.allowed = shard.index, rows, id_filter(chosen)
        self.projection, self.centroids = shard.projection, shard.centroids
        self.deviations, self._by_scale = shard.deviations, shard.lists_by_scale
        self.code_count, codes_per_row = shard.lists.size, shard.lists.shape[1]
        self.hits_per_row: float = codes_per_row**0.5
        """A guess at how often a good row is found, since each window and each copy is a hit."""
        lists = shard.lists.take(places[: _COUNTED_VECTORS // codes_per_row], 0).ravel()
        counts = np.bincount(lists, minlength=len(self.centroids.scales))
        self.sizes: Array = counts * (len(places) * codes_per_row / len(lists))
        """About how many allowed vectors each list holds."""

    def scans(self, query: Floats, scores: Floats, floor: float) -> Iterator["_Scan"]:
        """The lists whose centroids reach `floor`, in the order of memory."""
        for scale, lists in self._by_scale.items():
            if len(scores) > _FEW_LISTS:
                lists = lists[scores[lists] >= floor]
            if len(lists):
                yield _Scan(self, query * scale, lists, scores[lists])


class _Scan(NamedTuple):
    """Lists of one shard and one scale, which faiss reads in one call."""

    part: _Part
    query: Floats
    lists: Rows
    scores: Floats

    def best(self, count: int) -> Found:
        ids, estimates = self.part.index.best(
            self.query, count, self.lists, self.scores, self.part.allowed
        )
        return Found(self.part.rows[ids], estimates)


def _best_of(scans: list[_Scan], count: int) -> Found:
    """The `count` best rows of all the scans, each row once.

    Each scan is first asked for little more than its share, and again if it may hold more.
    """
    sizes = np.array([scan.part.sizes[scan.lists].sum() for scan in scans])
    shares = np.minimum(_ASKED * sizes / max(sizes.sum(), 1), 1)
    asked = [round(count * scans[0].part.hits_per_row * each) + _LEAST_ASKED for each in shares]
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
    order = np.argsort(-estimates)
    # One sort of both numbers, since the stable one in `np.unique` takes several times as long.
    keys = np.sort(rows[order] * len(rows) + np.arange(len(rows)))
    sorted_rows, ranks = np.divmod(keys, len(rows))
    return order[np.sort(ranks[np.diff(sorted_rows, prepend=-1) > 0])[:count]]

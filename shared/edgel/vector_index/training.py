"""From a segment's rows to a shard: the projection, then the centroids, then the codes."""

from collections.abc import Iterator

import numpy as np

from edgel.store.segments.columns import Array, Rows
from edgel.store.snapshot import Snapshot
from edgel.vector_index.centroids import Centroids
from edgel.vector_index.ivf import Builder
from edgel.vector_index.projection import Projection
from edgel.vector_index.shards import NO_LIST, Shard, Slot, indexable, picture_rows, slots
from edgel.vector_index.spec import Floats, IndexSpec

# Shorter lists cost more to choose from than they save.
_LEAST_PER_LIST = 128
# More of either sample fits better, and makes building slower.
_SAMPLES_PER_LIST = 32
_AXES_SAMPLE = 8192
# A projection is fitted again when the library has grown this many times. Each further one in use
# costs a search a quarter of a millisecond.
_GROWTH_TO_REFIT = 2
_FLOATS_AT_ONCE = 1 << 19  # stays in the processor's cache


def trained_shard(snapshot: Snapshot, spec: IndexSpec, slot: Slot) -> Array:
    """The record that `Shard` reads."""
    rows, mean = picture_rows(snapshot, spec, slot), spec.mean(snapshot)
    places = np.flatnonzero(indexable(snapshot, spec, slot))
    projection = _projection(snapshot, spec)

    def read(some: Rows) -> Floats:
        return projection(spec.read(snapshot, rows[some], mean))

    vectors = len(places) * spec.per_picture * spec.copies
    count = max(1, min(round(spec.lists_per_root * vectors**0.5), vectors // _LEAST_PER_LIST))
    # Rows are in the order of their ids, which are hashes, so the first ones are a fair sample.
    sampled = places[: -(-count * _SAMPLES_PER_LIST // spec.per_picture)]
    few = sampled[: _AXES_SAMPLE // spec.per_picture]
    first = np.vstack([*map(read, _chunks(spec, few))])
    centroids = Centroids.fit(first, map(read, _chunks(spec, sampled)), count)
    builder = Builder(centroids, first, spec.fine)
    lists = np.full((len(rows), spec.copies, spec.per_picture), NO_LIST, np.uint16)
    for some in _chunks(spec, places):
        chunk = read(some)
        for copy, its_lists in enumerate(centroids.lists_for(chunk, spec.copies)):
            builder.add(chunk, some.repeat(spec.per_picture), its_lists)
            lists[some, copy] = its_lists.reshape(len(some), -1)
    return Shard.record(mean, projection, centroids, lists.reshape(len(rows), -1), builder)


def _projection(snapshot: Snapshot, spec: IndexSpec) -> Projection:
    """That of another shard if one still fits the library, or else a new one."""
    rows, mean = snapshot.live_set.split(*spec.keys)[0].rows, spec.mean(snapshot)
    for shard in filter(None, map(Slot.shard, slots(snapshot, spec))):
        if shard.has_mean(mean) and len(rows) < _GROWTH_TO_REFIT * shard.projection.library_size:
            return shard.projection
    # A picture's own vectors are much alike, so each counts for less than one of another picture.
    count = min(len(rows), _AXES_SAMPLE // round(spec.per_picture**0.5))
    spread = rows[np.linspace(0, len(rows) - 1, count, dtype=np.intp)]
    sample = np.empty((count, spec.per_picture, spec.size), np.float32)
    for places in _chunks(spec, np.arange(count)):
        sample[places] = spec.read(snapshot, spread[places], mean).reshape(-1, *sample.shape[1:])
    return Projection.fit(sample.reshape(-1, spec.size), spec.depth, spec.fine, len(rows))


def _chunks(spec: IndexSpec, rows: Rows) -> Iterator[Rows]:
    step = max(1, _FLOATS_AT_ONCE // (spec.size * spec.per_picture))
    return (rows[start : start + step] for start in range(0, len(rows), step))

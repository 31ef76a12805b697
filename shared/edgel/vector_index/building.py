"""Building the shards that a store lacks. Jobs do this; a search never does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from filelock import FileLock, Timeout

from edgel.store.columns import Array, Mask
from edgel.store.derived import delete_derived
from edgel.store.disk import has_room, writing_to
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.table import ABSENT
from edgel.vector_index.shards import LEAST_ROWS, NO_LIST, Shard, Slot, picture_rows, slots
from edgel.vector_index.spec import EXACT_UP_TO, IndexSpec

# Shorter lists cost more to choose from than they save.
_LEAST_PER_LIST = 128
# More place the centroids better, and make building slower.
_SAMPLES_PER_LIST = 32
_FLOATS_AT_ONCE = 1 << 18  # stays in the processor's cache
# The squared distance by which the library's mean may move. Chance alone moves it by a tenth of it.
_MOST_DRIFT = 0.03
# An index is built only if the disk has this many times the room that it takes.
_ROOM_TO_BUILD = 4


def is_large(snapshot: Snapshot) -> bool:
    return len(snapshot.pictures) > EXACT_UP_TO


def build_missing(store: Store, specs: Sequence[IndexSpec]) -> None:
    """Index new segments, unless another process is at it. This is quick when there are none."""
    if any(_due(store.snapshot(), specs, thorough=False)):
        _build_due(store, specs, thorough=False)


def bring_up_to_date(store: Store, specs: Sequence[IndexSpec]) -> None:
    """Also replace the shards that are damaged, or that the library has outgrown."""
    if any(_due(store.snapshot(), specs, thorough=True)):
        _build_due(store, specs, thorough=True)


def _build_due(store: Store, specs: Sequence[IndexSpec], thorough: bool) -> None:
    # The lock only saves doubled work: a shard's file appears whole or not at all.
    lock = FileLock(store.path / "indexes.lock", blocking=thorough)
    with writing_to(store.path), suppress(Timeout), lock:
        snapshot = store.snapshot()
        for spec, slot in _due(snapshot, specs, thorough):
            size = (slot.span.stop - slot.span.start) * spec.per_picture * spec.size // 8
            if _is_in_use(store, slot) and has_room(store.path, _ROOM_TO_BUILD * size):
                slot.segment.keep_derived(slot.name, _built(snapshot, spec, slot))
                # A forget may have deleted the segment meanwhile, and must leave no trace.
                if not (store.path / slot.segment.entry.name).exists():
                    delete_derived(store.path, slot.segment.entry.name)


def _is_in_use(store: Store, slot: Slot) -> bool:
    return slot.segment.entry in store.state().segments


def _due(
    snapshot: Snapshot, specs: Sequence[IndexSpec], thorough: bool
) -> Iterator[tuple[IndexSpec, Slot]]:
    for spec in specs:
        if not snapshot.pictures.descriptor_keys.issuperset(spec.keys):
            continue
        for slot in slots(snapshot, spec):
            if not thorough and slot.segment.has_derived(slot.name):
                continue
            wanted, shard = _indexable(snapshot, spec, slot), slot.shard()
            if shard and np.square(shard.mean - spec.mean(snapshot)).sum() <= _MOST_DRIFT:
                wanted &= ~shard.held
            if np.count_nonzero(wanted) >= LEAST_ROWS // 2:
                yield spec, slot


def _indexable(snapshot: Snapshot, spec: IndexSpec, slot: Slot) -> Mask:
    rows = picture_rows(snapshot, spec, slot)
    having = snapshot.memo(("having", *spec.keys), lambda: snapshot.pictures.having(*spec.keys))
    return having[rows] & (rows != ABSENT)


def _built(snapshot: Snapshot, spec: IndexSpec, slot: Slot) -> Array:
    from edgel.vector_index.ivf import Builder

    rows, mean = picture_rows(snapshot, spec, slot), spec.mean(snapshot)
    places = np.flatnonzero(_indexable(snapshot, spec, slot))
    vectors = len(places) * spec.per_picture
    count = max(1, min(round(spec.lists_per_root * vectors**0.5), vectors // _LEAST_PER_LIST))
    # Rows are in the order of their ids, which are hashes, so the first ones are a fair sample.
    sampled = -(-count * _SAMPLES_PER_LIST // spec.per_picture)
    builder = Builder(spec.read(snapshot, rows[places[:sampled]], mean), count, spec.clustered_size)
    lists = np.full((len(rows), spec.per_picture), NO_LIST, np.uint16)
    step = max(1, _FLOATS_AT_ONCE // (spec.size * spec.per_picture))
    for start in range(0, len(places), step):
        some = places[start : start + step]
        added = builder.add(spec.read(snapshot, rows[some], mean), some.repeat(spec.per_picture))
        lists[some] = added.reshape(len(some), -1)
    serialised = builder.serialised()
    del builder
    return Shard.record(mean, lists, serialised)

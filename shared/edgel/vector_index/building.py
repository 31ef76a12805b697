"""Building the shards that a store lacks. Jobs do this; a search never does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from filelock import FileLock, Timeout

from edgel import system
from edgel.store.disk import has_room, writing_to
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.vector_index.shards import LEAST_ROWS, VERSION, Slot, indexable, slots
from edgel.vector_index.spec import EXACT_UP_TO, IndexSpec

# An index is built only if the disk has this many times the room that it takes.
_ROOM_TO_BUILD = 4


def is_large(snapshot: Snapshot) -> bool:
    return len(snapshot.pictures) > EXACT_UP_TO


def build_missing(store: Store, specs: Sequence[IndexSpec]) -> None:
    """Index new segments, unless another process is at it. This is quick when there are none."""
    _build_due(store, specs, thorough=False)


def bring_up_to_date(store: Store, specs: Sequence[IndexSpec]) -> None:
    """Also replace the shards that are damaged, or that the library has outgrown."""
    _build_due(store, specs, thorough=True)


def _build_due(store: Store, specs: Sequence[IndexSpec], thorough: bool) -> None:
    if not any(_due(store.snapshot(), specs, thorough)):
        return
    from edgel.vector_index.training import trained_shard  # It loads faiss.

    # The lock only saves doubled work: a shard's file appears whole or not at all.
    lock = FileLock(store.path / "indexes.lock", blocking=thorough)
    with writing_to(store.path), suppress(Timeout), lock:
        for version in range(VERSION):
            for path in store.path.glob(f"derived/*.ivf{version}.npy"):
                system.delete_unless_open(path)
        snapshot = store.snapshot()
        for spec, slot in _due(snapshot, specs, thorough):
            size = (slot.span.stop - slot.span.start) * spec.code_bytes
            is_in_use = slot.segment.entry in store.state().segments
            if is_in_use and has_room(store.path, _ROOM_TO_BUILD * size):
                slot.segment.keep_derived(slot.name, trained_shard(snapshot, spec, slot))


def _due(
    snapshot: Snapshot, specs: Sequence[IndexSpec], thorough: bool
) -> Iterator[tuple[IndexSpec, Slot]]:
    for spec in specs:
        if not snapshot.pictures.descriptor_keys.issuperset(spec.keys):
            continue
        for slot in slots(snapshot, spec):
            if not thorough and slot.segment.has_derived(slot.name):
                continue
            wanted, shard = indexable(snapshot, spec, slot), slot.shard()
            if shard and shard.has_mean(spec.mean(snapshot)):
                wanted &= ~shard.held
            if np.count_nonzero(wanted) >= LEAST_ROWS // 2:
                yield spec, slot

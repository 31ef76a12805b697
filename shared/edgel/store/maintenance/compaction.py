"""Merging segments, so that there are few of them."""

import math
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from filelock import FileLock, Timeout

from edgel.store.disk import DiskFull, has_room, writing_to
from edgel.store.maintenance.rewriting import rewrite, table_of
from edgel.store.maintenance.sweep import make_room, sweep_retired
from edgel.store.store import Store

FAN_IN = 8
SMALLEST_TIER_ROWS = 256
# A merge needs this many times its size in free space. So on a nearly full disk, segments stay
# small enough for a forget to rewrite them.
ROOM_TO_MERGE = 4


def compact(store: Store, eagerly: bool = False) -> None:
    """Size-tiered compaction: merge FAN_IN or more segments of one table and similar size.

    `eagerly` also merges fewer of the smallest, if together they are of the next tier.
    """
    make_room(store)
    if not _due_to_merge(store, eagerly):
        return
    # The lock only avoids duplicate work. Concurrent merges would still be correct.
    lock = FileLock(store.path / "compaction.lock", blocking=False)
    with writing_to(store.path), suppress(Timeout, DiskFull), lock:
        while names := _due_to_merge(store, eagerly):
            _merge(store, names)
            make_room(store)
        sweep_retired(store)


def _due_to_merge(store: Store, eagerly: bool) -> list[str]:
    tiers = defaultdict(list)
    for entry in store.state().segments:
        tier = max(0, math.ceil(math.log(entry.rows / SMALLEST_TIER_ROWS, FAN_IN)))
        tiers[tier, entry.table, entry.topic, entry.descriptors].append(entry)
    crowded = [
        entries
        for (tier, *_), entries in sorted(tiers.items())
        if len(entries) >= FAN_IN
        or (eagerly and tier == 0 and sum(entry.rows for entry in entries) > SMALLEST_TIER_ROWS)
    ]
    # After the store has moved, rewrite its paths once so that readers need not.
    moved = [[entry] for entry in store.state().segments if entry.has_moved_to(store.path)]
    for entries in crowded + moved:
        if has_room(store.path, ROOM_TO_MERGE * sum(entry.size for entry in entries)):
            return [entry.name for entry in entries]
    return []


def _merge(store: Store, names: Collection[str]) -> None:
    if table := table_of(store.snapshot(), names):
        rewrite(store, table, names, table.current)

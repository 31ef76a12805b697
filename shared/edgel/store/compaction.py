"""Merging segments, so that there are few of them and dead rows give back their space."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from filelock import FileLock, Timeout

from edgel.store.columns import Array, Mask, Rows, Stream
from edgel.store.disk import writing_to
from edgel.store.rows import id_index_columns
from edgel.store.segment import DamagedSegment, Segment, is_intact, write_segment
from edgel.store.snapshot import Snapshot
from edgel.store.state import Commit, SegmentEntry, State
from edgel.store.store import Store
from edgel.store.sweep import discard, sweep_retired
from edgel.store.table import Table

FAN_IN = 8
SMALLEST_TIER_ROWS = 256
CHUNK_BYTES = 4 << 20
DEAD_SHARE_TO_PURGE = 0.25


def compact(store: Store) -> None:
    """Merge wherever FAN_IN segments of one kind and size have gathered."""
    if not _crowded(store.state()):
        return
    # The lock only saves doubled work: the log alone decides which merge counts.
    lock = FileLock(store.path / "compaction.lock", blocking=False)
    with writing_to(store.path), suppress(Timeout), lock:
        while True:
            state, snapshot = store.state_and_snapshot()
            if not (names := _crowded(state)):
                break
            table = _table_of(snapshot, names[0])
            chosen = [entry.name in names for entry in _entries(table)]
            inputs = np.repeat(chosen, np.diff(table.bounds))
            merged = _merge(store, table, inputs & table.current)
            _replace(store, names, merged)
        sweep_retired(store)


def purge(store: Store) -> None:
    """Drop removed files, and pictures that no file shows, once they take up enough space.

    A running job may count on a picture that it found in the store, or commit rows that a
    tombstone must outrank. So a purge counts only if the store was idle from its start to its end.
    """
    state, snapshot = store.state_and_snapshot()
    if state.active_jobs:
        return
    tolerated = 0 if state.purge_due else DEAD_SHARE_TO_PURGE
    retired: list[str] = []
    merged: list[SegmentEntry] = []
    for table, keep in _worth_purging(snapshot, tolerated):
        for segment, span in table.spans():
            if not keep[span].all():
                rows = np.zeros(len(table), bool)
                rows[span] = keep[span]
                retired.append(segment.entry.name)
                merged += _merge(store, table, rows)
    if retired or state.purge_due:
        _replace(store, retired, merged, idle_at=state.version)


def _worth_purging(snapshot: Snapshot, tolerated: float) -> Iterator[tuple[Table, Mask]]:
    """The tables with more than a share of dead rows, each with its rows to keep."""

    def shown(table: Table) -> tuple[Table, Mask]:
        return table, snapshot.shown_by(snapshot.catalogue.indexed, table)

    def both_shown(pairs: Table) -> tuple[Table, Mask]:
        keep = pairs.current.copy()
        for side in ("id", "other_id"):
            rows = snapshot.pictures.find(pairs.take(side, np.arange(len(pairs))))
            keep &= np.append(snapshot.live, False)[rows]  # ABSENT picks the appended False.
        return pairs, keep

    by_id = (snapshot.pictures, snapshot.thumbnails, *snapshot.vector_tables.values())
    # A picture that is marked as compared must not lose its pairs, so these go together.
    findings = [
        *map(shown, snapshot.fact_tables.values()),
        *map(both_shown, snapshot.pair_tables.values()),
    ]
    groups: list[list[tuple[Table, Mask]]] = [[(snapshot.catalogue, snapshot.catalogue.listed)]]
    for group in (*groups, *([shown(table)] for table in by_id), findings):
        if any(np.count_nonzero(~keep) > tolerated * len(table) for table, keep in group):
            yield from group


def _crowded(state: State) -> list[str]:
    tiers = defaultdict(list)
    for entry in state.segments:
        tier = max(0, math.ceil(math.log(entry.rows / SMALLEST_TIER_ROWS, FAN_IN)))
        tiers[tier, entry.table, entry.topic, entry.descriptors].append(entry.name)
    return next((names for _, names in sorted(tiers.items()) if len(names) >= FAN_IN), [])


def _entries(table: Table) -> list[SegmentEntry]:
    return [segment.entry for segment in table.segments]


def _table_of(snapshot: Snapshot, name: str) -> Table:
    return next(table for table in snapshot.tables if name in [e.name for e in _entries(table)])


def _replace(
    store: Store, retired: Sequence[str], merged: Sequence[SegmentEntry], idle_at: str | None = None
) -> None:
    def decide(state: State) -> Commit | None:
        commit = Commit(added=tuple(merged), retired=tuple(retired), rearranges=True)
        if not {entry.name for entry in state.segments}.issuperset(retired):
            return None
        if idle_at is None:
            return commit
        idle = state.version == idle_at and not state.active_jobs
        return commit.replace(purge_due=False) if idle else None

    if not store.commit(decide):
        discard(store, merged)


def _merge(store: Store, table: Table, keep: Mask) -> list[SegmentEntry]:
    """Write the kept rows, which all have the same columns, as one segment."""
    rows = np.flatnonzero(keep)
    if not len(rows):
        return []
    sources = [segment for segment, _, _ in table.locate(rows)]
    for source in sources:
        # A new checksum over damaged rows would hide the damage for good.
        if not is_intact(store.path, source.entry):
            if source.entry not in store.state().segments:
                return []  # Another merge retired it, so this one will not be committed.
            raise DamagedSegment(store.path / source.entry.name)
    rows = rows[np.argsort(table.take("prefix", rows), kind="stable")]
    model, columns = sources[0].entry, _columns(table, sources[0], rows)
    return [write_segment(store.path, model.table, columns, model.topic)]


def _columns(table: Table, model: Segment, rows: Rows) -> dict[str, Array | Stream]:
    columns: dict[str, Array | Stream] = {}
    if "id_order" in model:
        columns.update(id_index_columns(table.take("id", rows)))
    for name in model.columns:
        if name.endswith("_offsets"):
            columns.update(_ragged_columns(table, name.removesuffix("_offsets"), rows))
    for name, column in model.columns.items():
        if name not in columns:
            chunks = _chunks(table, name, rows, column[0].nbytes)
            columns[name] = Stream((len(rows), *column.shape[1:]), column.dtype, chunks)
    return columns


def _pieces(rows: Rows, bytes_per_row: float) -> list[Rows]:
    return np.array_split(rows, math.ceil(len(rows) * bytes_per_row / CHUNK_BYTES) or 1)


def _chunks(table: Table, name: str, rows: Rows, bytes_per_row: int) -> Iterator[Array]:
    return (table.take(name, piece) for piece in _pieces(rows, bytes_per_row))


def _ragged_columns(table: Table, name: str, rows: Rows) -> dict[str, Array | Stream]:
    offsets = np.zeros(len(rows) + 1, np.int64)
    for segment, positions, own_rows in table.locate(rows):
        own_offsets = segment[f"{name}_offsets"]
        offsets[positions + 1] = own_offsets[own_rows + 1] - own_offsets[own_rows]
    offsets = np.cumsum(offsets)
    size = int(offsets[-1])
    pieces = _pieces(rows, size / len(rows)) if size else []
    chunks = (np.frombuffer(b"".join(table.take_bytes(name, piece)), np.uint8) for piece in pieces)
    return {name: Stream((size,), np.dtype(np.uint8), chunks), f"{name}_offsets": offsets}

"""Replacing some segments by one, a few megabytes at a time. Compaction and purging share it."""

import math
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from edgel.store.disk import Damaged
from edgel.store.log.state import Commit, SegmentEntry, State
from edgel.store.maintenance.sweep import commit_or_discard
from edgel.store.segments.checked_file import is_intact
from edgel.store.segments.columns import Array, Mask, Rows, Stream
from edgel.store.segments.keys import id_index_columns
from edgel.store.segments.segment import Segment, write_segment
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.tables.table import Table

CHUNK_BYTES = 4 << 20


def table_of(snapshot: Snapshot, names: Collection[str]) -> Table | None:
    """None if another process has retired one of the segments."""
    for table in snapshot.tables:
        if {segment.entry.name for segment in table.segments}.issuperset(names):
            return table
    return None


def rows_in(table: Table, names: Collection[str]) -> Mask:
    return np.repeat([s.entry.name in names for s in table.segments], np.diff(table.bounds))


def rewrite(
    store: Store,
    table: Table,
    names: Collection[str],
    keep: Mask,
    still_right: Callable[[], bool] = lambda: True,
    frees_space: bool = False,
) -> bool:
    """Replace some segments by one with their kept rows. False if others' commits came between."""
    rows = rows_in(table, names) & keep
    for source, _, _ in table.locate(np.flatnonzero(rows)):
        # Verify the source again: the merged segment's new checksum would hide any damage.
        if not is_intact(store.path, source.entry):
            if source.entry not in store.state().segments:
                return False
            raise Damaged("segment", store.path / source.entry.name)
    merged = merge(store.path, table, rows, frees_space)

    def decide(state: State) -> Commit | None:
        if {entry.name for entry in state.segments}.issuperset(names) and still_right():
            return Commit(added=tuple(merged), retired=tuple(names), rearranges=True)
        return None

    return commit_or_discard(store, decide, merged)


def merge(store: Path, table: Table, keep: Mask, frees_space: bool = False) -> list[SegmentEntry]:
    """Write the kept rows, which all have the same columns.

    Every value is checked as it is read, so damage never gets a new checksum.
    """
    rows = np.flatnonzero(keep)
    if not len(rows):
        return []
    sources = [segment for segment, _, _ in table.locate(rows)]
    rows = rows[np.argsort(table.take("prefix", rows), kind="stable")]
    model, columns = sources[0].entry, _columns(table, sources[0], rows)
    entry = write_segment(store, model.table, columns, model.topic, frees_space)
    return [entry.replace(home=str(store)) if any(s.entry.home for s in sources) else entry]


def _columns(table: Table, model: Segment, rows: Rows) -> dict[str, Array | Stream]:
    columns: dict[str, Array | Stream] = {}
    if "id_order" in model:
        columns.update(id_index_columns(table.take("id", rows)))
    for name in model.templates:
        if name.endswith("_offsets"):
            columns.update(_ragged_columns(table, name.removesuffix("_offsets"), rows))
    for name, template in model.templates.items():
        if name not in columns:
            shape = template.shape[1:]
            chunks = _chunks(table, name, rows, math.prod(shape) * template.itemsize)
            columns[name] = Stream((len(rows), *shape), template.dtype, chunks)
    return columns


def _pieces(rows: Rows, bytes_per_row: float) -> list[Rows]:
    return np.array_split(rows, math.ceil(len(rows) * bytes_per_row / CHUNK_BYTES) or 1)


def _chunks(table: Table, name: str, rows: Rows, bytes_per_row: int) -> Iterator[Array]:
    return (table.take(name, piece) for piece in _pieces(rows, bytes_per_row))


def _ragged_columns(table: Table, name: str, rows: Rows) -> dict[str, Array | Stream]:
    offsets = np.zeros(len(rows) + 1, np.int64)
    for segment, positions, own_rows in table.locate(rows):
        starts, stops = (segment.take(f"{name}_offsets", own_rows + end) for end in (0, 1))
        offsets[positions + 1] = stops - starts
    offsets = np.cumsum(offsets)
    size = int(offsets[-1])
    pieces = _pieces(rows, size / len(rows)) if size else []
    chunks = (np.frombuffer(b"".join(table.take_bytes(name, piece)), np.uint8) for piece in pieces)
    return {name: Stream((size,), np.dtype(np.uint8), chunks), f"{name}_offsets": offsets}

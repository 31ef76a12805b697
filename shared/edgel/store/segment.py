"""One immutable HDF5 file that holds some rows of one table."""

import hashlib
import uuid
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from edgel.errors import StoreError
from edgel.store.columns import Array, Rows, Stream, map_columns, unragged, write_columns
from edgel.store.disk import checksum, draft_in, publish
from edgel.store.keys import KeyIndex
from edgel.store.state import SegmentEntry, TableName

T = TypeVar("T")


class DamagedSegment(StoreError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The segment {path} is missing or damaged. Run `edgel verify --repair`.")


class Segment:
    """Rows sorted by key, one for each key: a picture's id, or the hash of a path or a pair."""

    def __init__(self, store: Path, entry: SegmentEntry) -> None:
        self.entry = entry
        self._store = store
        path = store / entry.name
        try:
            if path.stat().st_size != entry.size:
                raise DamagedSegment(path)
            self.columns = map_columns(path)
            self.index = KeyIndex(self.columns[key_column(entry.table)], self.columns["prefix"])
        except PermissionError as error:
            raise StoreError(f"This user may not read {path}.") from error
        except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise DamagedSegment(path) from error
        if entry.table == "files":  # Format 1 lacks this column.
            self.columns.setdefault("metadata_key", np.broadcast_to(np.int64(0), entry.rows))
        self._memos: dict[Hashable, Any] = {}
        self._joins: WeakKeyDictionary[Segment, tuple[Rows, Rows]] = WeakKeyDictionary()

    def __len__(self) -> int:
        return self.entry.rows

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    def take_bytes(self, column: str, rows: Rows) -> list[bytes]:
        return unragged(self.columns, column, rows)

    @property
    def id_index(self) -> KeyIndex:
        if self.entry.table != "files":
            return self.index
        return KeyIndex(self["id"], self["id_prefix"], self["id_order"])

    def join(self, other: "Segment") -> tuple[Rows, Rows]:
        """The pairs of rows with one key; between two tables, with one picture id.

        Segments never change, so a pair is joined once, and a commit costs only its own joins.
        """
        if other not in self._joins:
            same_table = self.entry.table == other.entry.table
            self._joins[other] = (self.index if same_table else self.id_index).join(other.index)
        return self._joins[other]

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that this process computes once from this segment."""
        if key not in self._memos:
            self._memos[key] = compute()
        return self._memos[key]

    def derived(self, name: str, compute: Callable[[], Array]) -> Array:
        """An array that follows from this segment alone, kept on disk for every process."""

        def load() -> Array:
            path = self._store / "derived" / f"{Path(self.entry.name).stem}.{name}.h5"
            with suppress(OSError, KeyError):
                return map_columns(path)["values"]
            values = compute()
            # A store that is read-only or full is still searched.
            with suppress(StoreError), draft_in(self._store) as draft:
                write_columns(draft, {"values": values, "sha256": _digest(values)})
                publish(draft, path)
                return map_columns(path)["values"]
            return values

        return self.memo(("derived", name), load)


def key_column(table: TableName) -> str:
    return {"files": "path_key", "pairs": "pair_key"}.get(table, "id")


def is_intact(store: Path, entry: SegmentEntry) -> bool:
    try:
        return checksum(store / entry.name) == entry.sha256
    except FileNotFoundError:
        return False


def derived_is_intact(path: Path) -> bool:
    try:
        columns = map_columns(path)
        return np.array_equal(_digest(columns["values"]), columns["sha256"])
    except (OSError, KeyError) as error:
        return isinstance(error, FileNotFoundError)


def _digest(values: Array) -> Array:
    return np.frombuffer(hashlib.sha256(np.ascontiguousarray(values).data).digest(), np.uint8)


def write_segment(
    store: Path, table: TableName, columns: Mapping[str, Array | Stream], topic: str = ""
) -> SegmentEntry:
    """Write sorted columns. They are part of the store once a commit names the entry."""
    name = f"{table}/{uuid.uuid4().hex}.h5"
    with draft_in(store) as draft:
        write_columns(draft, columns)
        publish(draft, store / name)
        return SegmentEntry(
            name=name,
            table=table,
            topic=topic,
            descriptors=tuple(sorted(column for column in columns if "@" in column)),
            rows=columns["prefix"].shape[0],
            size=draft.stat().st_size,
            sha256=checksum(draft),
        )

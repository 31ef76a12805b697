"""One immutable HDF5 file that holds some rows of one table."""

import re
import uuid
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args
from weakref import WeakKeyDictionary

from edgel import system
from edgel.store.disk import (
    COMMIT_BYTES,
    RESERVED_BYTES,
    checksum,
    draft_in,
    names_in,
    publish,
    writing_to,
)
from edgel.store.log.state import SegmentEntry, TableName
from edgel.store.memo import Memoizing, memoized
from edgel.store.migrations.added_columns import added_columns
from edgel.store.segments.checked_file import CheckedFile, keep_block_hashes
from edgel.store.segments.columns import Array, Rows, Stream, write_columns
from edgel.store.segments.derived import (
    derived_path,
    derived_stamp,
    read_derived,
    sound_content,
    write_derived,
)
from edgel.store.segments.keys import KeyIndex
from edgel.store.segments.relocation import relocated_files

T = TypeVar("T")
_NAME = re.compile(r"[0-9a-f]{32}\.h5")


class Segment(CheckedFile, Memoizing):
    """Rows sorted by key, one for each key: a picture's id, or the hash of a path or a pair."""

    def __init__(self, store: Path, entry: SegmentEntry) -> None:
        super().__init__(store, entry)
        self.entry = entry
        self._store = store
        if entry.table == "files" and "kind" not in self:
            self._columns = added_columns(len(self)) | self._columns
        if entry.home and entry.has_moved_to(store):
            recorded = {name: self[name] for name in self._columns}
            self._columns = relocated_files(recorded, entry.home, store)
        self._derived: dict[str, tuple[Hashable, Any]] = {}
        self._joins: WeakKeyDictionary[Segment, tuple[Rows, Rows]] = WeakKeyDictionary()

    def __len__(self) -> int:
        return len(self._columns["prefix"])

    def __contains__(self, column: str) -> bool:
        return column in self._columns

    @cached_property
    def templates(self) -> dict[str, Array]:
        """Each column without its rows, which gives its type and the shape of a row."""
        return {name: column[:0] for name, column in self._columns.items()}

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self[key_column(self.entry.table)], self["prefix"])

    @cached_property
    def file_index(self) -> KeyIndex:
        """By the id of the file to which a row belongs. Many rows may have one."""
        if self.entry.table == "files":
            return KeyIndex(self["id"], self["id_prefix"], self["id_order"])
        return KeyIndex.of(self["file_id"]) if self.entry.table == "parts" else self.index

    def join(self, other: "Segment") -> tuple[Rows, Rows]:
        """The pairs of rows with one key; between `files` and another table, with one file id.

        Segments never change, so a pair is joined once, and a commit costs only its own joins.
        """
        if other.entry.name < self.entry.name:  # Only one of the two keeps the result.
            return other.join(self)[::-1]
        if other not in self._joins:
            if (self.entry.table == "files") != (other.entry.table == "files"):
                self._joins[other] = self.file_index.join(other.file_index)
            else:
                self._joins[other] = self.index.join(other.index)
        return self._joins[other]

    def derived(self, name: str, wrap: Callable[[Array], T]) -> T | None:
        """A derived array as `wrap` makes it, or None if its file is missing or damaged.

        The file is checked and wrapped once, and again when another process has replaced it.
        """
        path = self._derived_path(name)
        stamp, last = derived_stamp(path), self._derived.get(name)
        if last is None or last[0] != stamp:
            values = read_derived(path) if stamp else None
            last = self._derived[name] = stamp, None if values is None else wrap(values)
        return last[1]

    def has_derived(self, name: str) -> bool:
        """Whether the file is there. It is not checked."""
        return derived_stamp(self._derived_path(name)) is not None

    def keep_derived(self, name: str, values: Array | bytes) -> None:
        """Write a file for every process. It is deleted with this segment."""
        write_derived(self._store, self._derived_path(name), values)
        # A forget may have deleted the segment meanwhile, and must leave no trace.
        if not self.path.exists():
            delete_segment(self._store, self.entry.name)

    def derived_file(self, name: str, make: Callable[[], bytes]) -> Path | bytes:
        """A derived file's path, or its bytes if it cannot be kept."""
        path = self._derived_path(name)
        if self.entry.has_moved_to(self._store):  # Its rows are in another order here.
            return make()
        if (content := sound_content(path)) is None:
            self.keep_derived(name, data := make())
            if (content := sound_content(path)) is None:
                return data
        # On Windows nobody could replace a file that SQLite has open.
        return bytes(content) if system.WINDOWS else path

    @memoized
    def _derived_path(self, name: str) -> Path:
        return derived_path(self._store, self.entry.name, name)


def segment_names(store: Path) -> Iterator[str]:
    """The segments that are on disk, whether or not the log names them."""
    for table in get_args(TableName):
        yield from (f"{table}/{name}" for name in names_in(store / table) if _NAME.fullmatch(name))


def key_column(table: TableName) -> str:
    return {"files": "path_key", "pairs": "pair_key"}.get(table, "id")


def write_segment(
    store: Path,
    table: TableName,
    columns: Mapping[str, Array | Stream],
    topic: str = "",
    frees_space: bool = False,
) -> SegmentEntry:
    """Write sorted columns. They are part of the store once a commit names the entry.

    Only a write that leads to freeing space (`frees_space`) may use the disk's reserve.
    """
    name = f"{table}/{uuid.uuid4().hex}.h5"
    with draft_in(store) as draft:
        write_columns(draft, columns, COMMIT_BYTES if frees_space else RESERVED_BYTES)
        publish(draft, store / name)
        entry = entry_of(store, name, columns).replace(topic=topic)
        keep_block_hashes(store, entry)
        return entry


def delete_segment(store: Path, name: str) -> bool:
    """False if any of its files stays for now, because a process has it open."""
    with writing_to(store):
        derived = list(store.glob(f"derived/{Path(name).stem}.*"))
        return all([*map(system.delete_unless_open, [*derived, store / name])])


def entry_of(store: Path, name: str, columns: Mapping[str, Array | Stream]) -> SegmentEntry:
    return SegmentEntry.model_validate(
        {
            "name": name,
            "table": name.partition("/")[0],
            "descriptors": sorted(column for column in columns if "@" in column),
            "rows": columns["prefix"].shape[0],
            "size": (store / name).stat().st_size,
            "sha256": checksum(store / name),
        }
    )

"""The rows of each table, and how they are laid out as columns."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgel.schema.facts import KINDS, Facts
from edgel.store.log.state import SegmentEntry, TableName
from edgel.store.migrations.added_columns import FACT_NUMBERS, FACT_TEXTS
from edgel.store.segments.columns import Array, Values
from edgel.store.segments.keys import ID_BYTES, id_keys, pair_keys, sorted_by, sorted_by_path
from edgel.store.segments.relocation import is_own
from edgel.store.segments.segment import key_column, write_segment

NO_ID = "00" * ID_BYTES
NOT_TAKEN = np.iinfo(np.int64).min
# The metadata keys of formats 1 and 2 are no larger, and their rows have no facts.
LAST_KEY_WITHOUT_FACTS = 2**62
_LISTS = ("keywords", "people")


class FileStatus(IntEnum):
    INDEXED = 0
    BROKEN = 1
    """Not read again until it changes."""
    UNREAD = 2
    """Failed for a reason outside the file, so every scan tries again."""
    REMOVED = 3


class Stamp(NamedTuple):
    """What a file's directory entry says of it. Times are in nanoseconds."""

    size: int = 0
    mtime: int = 0
    ctime: int = 0
    inode: int = 0


class FileRow(NamedTuple):
    path: bytes
    status: FileStatus
    stamp: Stamp = Stamp()
    id: str = NO_ID
    width: int = 0
    height: int = 0
    date: int = 0
    """Local time, as seconds since 1970."""
    reason: str = ""
    metadata_key: int = 0
    """A fingerprint of the sidecar files, and of the version that read them and the file."""
    facts: Facts = Facts()


class PictureRow(NamedTuple):
    width: int
    height: int
    taken: int
    vectors: Mapping[str, Array]


def write_files(store: Path, rows: Sequence[FileRow], generation: int) -> list[SegmentEntry]:
    if not rows:
        return []
    paths, stamps = [row.path for row in rows], np.array([row.stamp for row in rows], np.int64)
    columns: dict[str, Values] = {
        "id": id_keys(row.id for row in rows),
        "generation": np.full(len(rows), generation, np.int64),
        "status": np.array([row.status for row in rows], np.uint8),
        "width": np.array([row.width for row in rows], np.int32),
        "height": np.array([row.height for row in rows], np.int32),
        "date": np.array([row.date for row in rows], np.int64),
        "metadata_key": np.array([row.metadata_key for row in rows], np.int64),
        "reason": [os.fsencode(row.reason) for row in rows],
        **dict(zip(Stamp._fields, stamps.T, strict=True)),
        **_fact_columns([row.facts for row in rows]),
    }
    only_removes = all(row.status == FileStatus.REMOVED for row in rows)
    entry = write_segment(store, "files", sorted_by_path(paths, columns), frees_space=only_removes)
    folders = set(map(os.path.dirname, paths))
    has_own = any(is_own(os.fsdecode(folder), store) for folder in folders)
    return [entry.replace(home=str(store)) if has_own else entry]


def write_tombstones(store: Path, paths: Iterable[bytes], generation: int) -> list[SegmentEntry]:
    return write_files(store, [FileRow(path, FileStatus.REMOVED) for path in paths], generation)


def _fact_columns(facts: Sequence[Facts]) -> dict[str, Values]:
    """Text is UTF-8, and a list has a line for each item."""
    values: dict[str, Any] = dict(zip(Facts._fields, zip(*facts, strict=True), strict=True))
    values["kind"] = list(map(KINDS.index, values["kind"]))
    values |= {name: map("\n".join, values[name]) for name in _LISTS}
    return {
        **{name: np.array(values[name], dtype) for name, dtype in FACT_NUMBERS.items()},
        **{name: [text.encode(errors="replace") for text in values[name]] for name in FACT_TEXTS},
    }


def facts_in(columns: Mapping[str, list[Any]]) -> list[Facts]:
    """From the values that `Table.take_lists` gives for the fields of `Facts`."""
    values: dict[str, Any] = {name: columns[name] for name in FACT_NUMBERS}
    values |= {name: map(bytes.decode, columns[name]) for name in FACT_TEXTS}
    values["kind"] = map(KINDS.__getitem__, values["kind"])
    values |= {name: [tuple(text.splitlines()) for text in values[name]] for name in _LISTS}
    return list(map(Facts, *(values[name] for name in Facts._fields)))


def write_pictures(store: Path, pictures: Mapping[str, PictureRow]) -> list[SegmentEntry]:
    """One segment for each set of descriptors, so that no segment has gaps."""
    families = defaultdict(list)
    for picture_id, row in pictures.items():
        families[frozenset(row.vectors)].append(picture_id)
    entries = []
    for descriptors, ids in families.items():
        rows = [pictures[picture_id] for picture_id in ids]
        columns = {
            "id": id_keys(ids),
            "width": np.array([row.width for row in rows], np.int32),
            "height": np.array([row.height for row in rows], np.int32),
            "taken": np.array([row.taken for row in rows], np.int64),
            **{key: np.stack([row.vectors[key] for row in rows]) for key in sorted(descriptors)},
        }
        entries += write_rows(store, "pictures", columns)
    return entries


def write_thumbnails(store: Path, thumbnails: Mapping[str, bytes]) -> list[SegmentEntry]:
    columns: dict[str, Values] = {"id": id_keys(thumbnails), "jpeg": list(thumbnails.values())}
    return write_rows(store, "thumbnails", columns)


def write_vectors(store: Path, vectors: Mapping[str, Mapping[str, Array]]) -> list[SegmentEntry]:
    """Descriptors of a later pass, as {picture id: {descriptor key: vector of any shape}}.

    Each descriptor has a table of its own, so no pass rewrites or hides another's vectors.
    """
    entries = []
    for key in sorted({key for described in vectors.values() for key in described}):
        ids = [picture_id for picture_id in vectors if key in vectors[picture_id]]
        column = np.stack([vectors[picture_id][key] for picture_id in ids])
        entries += write_rows(store, "vectors", {"id": id_keys(ids), key: column}, key)
    return entries


def write_facts(
    store: Path, topic: str, ids: Sequence[str], columns: Mapping[str, Array] | None = None
) -> list[SegmentEntry]:
    """A row for each picture id. A topic always has the same columns, of the same types."""
    return write_rows(store, "facts", {"id": id_keys(ids), **(columns or {})}, topic)


def write_pairs(
    store: Path, topic: str, pairs: Sequence[tuple[str, str]], columns: Mapping[str, Array]
) -> list[SegmentEntry]:
    """A row for each ordered pair of picture ids. A topic always has the same columns."""
    ids, other_ids = id_keys(first for first, _ in pairs), id_keys(other for _, other in pairs)
    own = {"pair_key": pair_keys(ids, other_ids), "id": ids, "other_id": other_ids}
    return write_rows(store, "pairs", {**own, **columns}, topic)


def write_rows(
    store: Path, table: TableName, columns: Mapping[str, Values], topic: str = ""
) -> list[SegmentEntry]:
    """One segment from rows in any order, or none if there are no rows."""
    if not len(columns["id"]):
        return []
    return [write_segment(store, table, sorted_by(key_column(table), columns), topic)]

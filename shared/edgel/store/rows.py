"""The rows of the three tables, and how they are laid out as columns."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgel.store.columns import Array, ragged
from edgel.store.keys import ID_BYTES, KeyIndex, id_keys, path_keys, prefixes
from edgel.store.segment import write_segment
from edgel.store.state import SegmentEntry

NO_ID = "00" * ID_BYTES
NOT_TAKEN = np.iinfo(np.int64).min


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


class PictureRow(NamedTuple):
    width: int
    height: int
    taken: int
    vectors: Mapping[str, Array]


def write_files(store: Path, rows: Sequence[FileRow], generation: int) -> list[SegmentEntry]:
    if not rows:
        return []
    index = KeyIndex.of(path_keys(row.path for row in rows))
    rows = [rows[position] for position in np.asarray(index.order)]
    ids = id_keys(row.id for row in rows)
    stamps = np.array([row.stamp for row in rows], np.int64)
    columns = {
        "path_key": index.keys[index.order],
        "prefix": index.sorted_prefixes,
        "id": ids,
        "generation": np.full(len(rows), generation, np.int64),
        "status": np.array([row.status for row in rows], np.uint8),
        "folder_key": prefixes(path_keys(os.path.dirname(row.path) for row in rows)),
        "width": np.array([row.width for row in rows], np.int32),
        "height": np.array([row.height for row in rows], np.int32),
        "date": np.array([row.date for row in rows], np.int64),
        **dict(zip(Stamp._fields, stamps.T, strict=True)),
        **ragged("path", [row.path for row in rows]),
        **ragged("reason", [os.fsencode(row.reason) for row in rows]),
        **id_index_columns(ids),
    }
    return [write_segment(store, "files", columns)]


def id_index_columns(ids: Array) -> dict[str, Array]:
    index = KeyIndex.of(ids)
    return {"id_prefix": index.sorted_prefixes, "id_order": np.asarray(index.order)}


def write_pictures(store: Path, pictures: Mapping[str, PictureRow]) -> list[SegmentEntry]:
    """One segment for each set of descriptors, so that no segment has gaps."""
    families = defaultdict(list)
    for picture_id in sorted(pictures):
        families[frozenset(pictures[picture_id].vectors)].append(picture_id)
    entries = []
    for descriptors, ids in families.items():
        rows = [pictures[picture_id] for picture_id in ids]
        columns = {
            **_keyed_by(ids),
            "width": np.array([row.width for row in rows], np.int32),
            "height": np.array([row.height for row in rows], np.int32),
            "taken": np.array([row.taken for row in rows], np.int64),
            **{key: np.stack([row.vectors[key] for row in rows]) for key in sorted(descriptors)},
        }
        entries.append(write_segment(store, "pictures", columns))
    return entries


def write_thumbnails(store: Path, thumbnails: Mapping[str, bytes]) -> list[SegmentEntry]:
    if not thumbnails:
        return []
    ids = sorted(thumbnails)
    columns = _keyed_by(ids) | ragged("jpeg", [thumbnails[picture_id] for picture_id in ids])
    return [write_segment(store, "thumbnails", columns)]


def _keyed_by(sorted_ids: Sequence[str]) -> dict[str, Array]:
    keys = id_keys(sorted_ids)
    return {"id": keys, "prefix": prefixes(keys)}

"""The one answer to "is this file unchanged?": it still holds the bytes that were indexed.

An equal stamp (size and times) proves that without reading the file; otherwise its hash decides.
A cloud's placeholder counts as absent and is never opened, since that would download it.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from edgel import system
from edgel.errors import NotFound, StoreError
from edgel.schema.answer import File
from edgel.store.disk import checksum, reading
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys, path_keys
from edgel.store.tables.catalogue import Catalogue
from edgel.store.tables.table import ABSENT
from edgel.system import is_dataless

StampValues = tuple[int, int, int, int]
NO_ORIGINAL = "The picture's file is offline, or has changed since it was indexed."
_FILES_AT_ONCE = 256
_INT64 = 2**63 - 1
# The change time catches an edit that puts the modification time back. The inode is left out,
# because some network mounts number their files anew.
_COMPARED = ("size", "mtime", "ctime")


def stamp_of(stat: os.stat_result) -> StampValues:
    """The values of a `Stamp` as a plain tuple, which is quicker to make for a million files."""
    mtime = stat.st_mtime_ns if abs(stat.st_mtime_ns) < _INT64 else 0
    return stat.st_size, mtime, stat.st_ctime_ns, stat.st_ino & _INT64


def same_stamps(catalogue: Catalogue, rows: Rows, stamps: Array) -> Mask:
    """Whether the catalogue's `rows`, some of them ABSENT, record these `int64[n, 4]` stamps."""
    same = rows != ABSENT
    for position, column in enumerate(_COMPARED):
        same[same] = catalogue.take(column, rows[same]) == stamps[same, position]
    return same


def recorded_stamps(catalogue: Catalogue, rows: Rows) -> Iterator[tuple[int, ...]]:
    return zip(*(catalogue.take(name, rows).tolist() for name in _COMPARED), strict=True)


def is_unchanged(path: str, picture_id: str, size: int, recorded: tuple[int, ...] | None) -> bool:
    """`recorded` is the file's stamp from `recorded_stamps`, if it has one."""
    with suppress(OSError, StoreError):
        if _may_hold(size, stat := system.stat(path)):
            same_stamp = stamp_of(stat)[: len(_COMPARED)] == recorded
            return same_stamp or has_content(Path(path), picture_id)
    return False


def unchanged_files(catalogue: Catalogue, files: Sequence[File]) -> Iterator[File]:
    """The files that are on disk now with the content that their id names, checked one by one."""
    rows = catalogue.find(path_keys(os.fsencode(file.path) for file in files))
    known = np.flatnonzero(rows != ABSENT)
    # A file may come from an older snapshot, so a stamp counts only if the ids match too.
    keys = zip(known.tolist(), hex_ids(catalogue.take("id", rows[known])), strict=True)
    recorded = dict(zip(keys, recorded_stamps(catalogue, rows[known]), strict=True))
    for position, file in enumerate(files):
        if is_unchanged(file.path, file.id, file.size, recorded.get((position, file.id))):
            yield file


def unchanged_files_of(catalogue: Catalogue, picture_id: str) -> Iterator[File]:
    """`unchanged_files` for one picture, in chunks, so that the first of many comes quickly."""
    rows = catalogue.in_path_order(catalogue.rows_showing(id_keys([picture_id])))
    for start in range(0, len(rows), _FILES_AT_ONCE):
        yield from unchanged_files(catalogue, catalogue.files(rows[start : start + _FILES_AT_ONCE]))


def read_unchanged(files: Iterable[File]) -> bytes:
    """The indexed bytes, from the first of a picture's files that still has them."""
    for file in files:
        with suppress(OSError):
            if _may_hold(file.size, system.stat(file.path)):
                with system.open_file(file.path) as opened:
                    data = opened.read()
                if hashlib.sha256(data).hexdigest() == file.id:
                    return data
    raise NotFound(NO_ORIGINAL)


def has_content(path: Path, picture_id: str) -> bool:
    """Whether a file has this hash, whatever its stamp. A failed read raises `StoreError`."""
    with suppress(FileNotFoundError), reading(path):
        if is_dataless(system.stat(path)):
            raise OSError("it is only in the cloud")
        return path.is_file() and checksum(path) == picture_id
    return False


def _may_hold(size: int, stat: os.stat_result) -> bool:
    return stat.st_size == size and not is_dataless(stat)

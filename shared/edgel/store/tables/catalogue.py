"""The table of files: for each path, what the job with the highest generation found there."""

import datetime
import os
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from edgel.paths import is_within
from edgel.schema.answer import File
from edgel.schema.facts import Facts
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import path_keys, prefixes
from edgel.store.segments.segment import Segment
from edgel.store.tables.rows import LAST_KEY_WITHOUT_FACTS, NOT_TAKEN, FileStatus, facts_in
from edgel.store.tables.table import ABSENT, Table

EPOCH = datetime.datetime(1970, 1, 1)
_FILE_COLUMNS = "id", "path", "size", "width", "height", "date"


class Catalogue(Table):
    def _supersedes(self, later: Segment, rows: Rows, earlier: Segment, its_rows: Rows) -> Mask:
        return later["generation"][rows] >= earlier["generation"][its_rows]

    def where(self, test: Callable[[Segment], Mask]) -> Mask:
        """The current rows that pass a test, which sees one segment at a time."""
        return np.concatenate([np.empty(0, bool), *map(test, self.segments)]) & self.current

    @cached_property
    def indexed(self) -> Mask:
        """The files that searches can find."""
        return self.where(lambda segment: segment["status"] == FileStatus.INDEXED.value)

    @cached_property
    def listed(self) -> Mask:
        """The indexed files and the failed ones."""
        return self.where(lambda segment: segment["status"] != FileStatus.REMOVED.value)

    @cached_property
    def without_facts(self) -> Mask:
        """The indexed files whose facts the next scan has yet to read."""
        return self.where(lambda s: s["metadata_key"] <= LAST_KEY_WITHOUT_FACTS) & self.indexed

    def in_folders(self, accept: Callable[[str], bool]) -> Mask:
        """The listed files whose own folder is accepted."""

        def test(segment: Segment) -> Mask:
            folders, folder_of_row = folders_of(segment)
            return np.fromiter(map(accept, folders), bool, len(folders))[folder_of_row]

        return self.where(test) & self.listed

    def under(self, folders: Iterable[str]) -> Mask:
        folders = tuple(folders)
        return self.in_folders(lambda folder: is_within(folder, folders))

    def rows_showing(self, ids: Array) -> Rows:
        """The indexed files that have one of these picture ids, given as keys."""
        rows = self.rows_with_ids(ids)
        return rows[self.indexed[rows]]

    def indexed_among(self, rows: Rows) -> Rows:
        """`indexed` for a few rows, without the pass over all files that each commit repeats."""
        rows = rows[self.take("status", rows) == FileStatus.INDEXED.value]
        return rows[self.find(self.take("path_key", rows)) == rows]

    def rows_at(self, paths: Iterable[bytes]) -> Rows:
        """The current rows of those paths that have one."""
        rows = self.find(path_keys(paths))
        return rows[rows != ABSENT]

    def indexed_at(self, paths: Iterable[bytes]) -> Rows:
        return self.indexed_among(self.rows_at(paths))

    def in_path_order(self, rows: Rows) -> Rows:
        paths = self.take_bytes("path", rows)
        return rows[sorted(range(len(rows)), key=paths.__getitem__)]

    def first_of_each_picture(self, rows: Rows, most: int | None) -> Rows:
        """At most `most` rows for each picture, by path."""
        if most is None or len(rows) <= most:
            return rows
        rows = self.in_path_order(rows)
        pictures = prefixes(self.take("id", rows))
        order = np.argsort(pictures, kind="stable")
        places = np.arange(len(rows)) - np.searchsorted(pictures[order], pictures[order])
        return rows[np.sort(order[places < most])]

    def paths(self, rows: Rows) -> list[str]:
        return [os.fsdecode(path) for path in self.take_bytes("path", rows)]

    def files(self, rows: Rows) -> list[File]:
        values = self.take_lists([*_FILE_COLUMNS, *Facts._fields], rows)
        return list(map(_file, *(values[name] for name in _FILE_COLUMNS), facts_in(values)))


def _file(
    key: list[int], path: bytes, size: int, width: int, height: int, date: int, facts: Facts
) -> File:
    return File(
        id=bytes(key).hex(),
        path=os.fsdecode(path),
        size=size,
        width=width,
        height=height,
        date=_iso(date),
        **_fields(facts),
    )


@lru_cache(64)  # Most files have the facts of many others.
def _fields(facts: Facts) -> dict[str, Any]:
    fields: dict[str, Any] = {name: value or None for name, value in facts._asdict().items()}
    if facts.latitude or facts.longitude:
        fields |= {"latitude": facts.latitude, "longitude": facts.longitude}
    del fields["people"]
    return fields | {"keywords": list(dict.fromkeys(facts.keywords + facts.people)) or None}


@memoized
def folders_of(segment: Segment) -> tuple[list[str], Array]:
    """A segment's distinct folders, and for each row its folder's position among them."""
    keys, folder_of_row = np.unique(segment["folder_key"], return_inverse=True)
    examples = np.empty(len(keys), np.intp)
    examples[folder_of_row] = np.arange(len(segment))
    paths = segment.take_bytes("path", examples)
    return [os.fsdecode(os.path.dirname(p)) for p in paths], folder_of_row.astype(np.int32)


def seconds(moment: datetime.datetime) -> int:
    """A local time as the store keeps it."""
    return (moment - EPOCH) // datetime.timedelta(seconds=1)


def taken_at(stored: int) -> datetime.datetime | None:
    """The inverse of `seconds`, for a picture's column `taken`."""
    return None if stored == NOT_TAKEN else EPOCH + datetime.timedelta(seconds=stored)


def _iso(date: int) -> str:
    return (EPOCH + datetime.timedelta(seconds=date)).isoformat()

"""The table of the frames, pages and tiles of the files that hold several pictures.

A file's first frame or page has the file's own id, so every file has a picture under its id.
Parts are extracted in chunks of pages or minutes, and a chunk's rows stay in one segment.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgel.schema.answer import FilePart
from edgel.store.log.state import SegmentEntry
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.tables.rows import write_rows
from edgel.store.tables.table import ABSENT, IdTable, Table

EXTRACTOR_VERSION = 1
"""Raise it to have every file's parts extracted again."""


class PartStatus(IntEnum):
    PICTURE = 0
    WITH_TEXT = 1
    """It came with its row in the table `text`."""
    PLAIN_TEXT = 2
    """A page that shows nothing but its text layer."""
    NO_PICTURE = 3
    """From here on a row is no picture, but the record that a chunk is done."""
    FAILED = 4
    """Some of the chunk could not be decoded."""
    CRASHED = 5
    """Its decoder hung, or killed the process."""


class PartRow(NamedTuple):
    id: str
    file_id: str
    chunk: int
    status: PartStatus
    width: int = 0
    height: int = 0
    """Of the whole upright frame, page or long picture."""
    page: int | None = None
    time: float | None = None
    region: tuple[int, int, int, int] | None = None
    """Where a tile lies in its long picture."""

    def as_record(self) -> FilePart:
        width, height = self.region[2:] if self.region else (self.width, self.height)
        return FilePart(id=self.id, time=self.time, page=self.page, width=width, height=height)


def part_id(file_id: str, position: str) -> str:
    return hashlib.sha256(f"{file_id} {position}".encode()).hexdigest()


class Parts(IdTable):
    def links(self, catalogue: Table) -> Iterator[tuple[Rows, Rows]]:
        """Rows of the catalogue, each beside the row of one of its parts."""
        for span, rows, files_span, files in self.joins(catalogue):
            yield files + files_span.start, rows + span.start

    @cached_property
    def pictured(self) -> Mask:
        return self.current & (self.column("status") < PartStatus.NO_PICTURE)

    def file_keys(self, keys: Array) -> Array:
        """Picture ids as keys, with each part's replaced by its file's."""
        if not self.segments:
            return keys
        rows, keys = self.find(keys), keys.copy()
        keys[rows != ABSENT] = self.take("file_id", rows[rows != ABSENT])
        return keys

    def rows_of_files(self, keys: Array) -> Rows:
        """The current rows of the files with these ids, given as keys."""
        rows = self.rows_with_ids(keys)
        return rows[self.current[rows]]

    def of_file(self, file_id: str) -> list[PartRow]:
        """A file's pictures, in the order of its time, pages or length."""
        rows = self.rows_of_files(id_keys([file_id]))
        pictures = self.parts(rows[self.pictured[rows]])
        return sorted(pictures, key=lambda part: (part.time or part.page or 0, part.region or ()))

    def by_id(self, ids: Iterable[str]) -> dict[str, PartRow]:
        """Those of these picture ids that are parts."""
        if not self.segments:
            return {}
        rows = self.rows_of(ids)
        return {part.id: part for part in self.parts(rows[rows != ABSENT])}

    def parts(self, rows: Rows) -> list[PartRow]:
        if not len(rows):
            return []
        ids = (hex_ids(self.take(name, rows)) for name in PartRow._fields[:2])
        numbers = (self.take(name, rows).tolist() for name in PartRow._fields[2:])
        return [
            row._replace(
                page=row.page or None,
                time=None if math.isnan(row.time or 0) else row.time,
                region=(*row.region,) if row.region and any(row.region) else None,
            )
            for row in map(PartRow, *ids, *numbers)
        ]


def write_parts(store: Path, parts: Sequence[PartRow]) -> list[SegmentEntry]:
    rows = parts[::-1]  # Of two with one id, the later stays.
    columns = {
        "id": id_keys(row.id for row in rows),
        "file_id": id_keys(row.file_id for row in rows),
        "chunk": np.array([row.chunk for row in rows], np.int32),
        "status": np.array([row.status for row in rows], np.uint8),
        "width": np.array([row.width for row in rows], np.int32),
        "height": np.array([row.height for row in rows], np.int32),
        "page": np.array([row.page or 0 for row in rows], np.int32),
        "time": np.array([row.time for row in rows], np.float64),  # None becomes NaN.
        "region": np.array([row.region or (0, 0, 0, 0) for row in rows], np.int32),
        "extractor": np.full(len(rows), EXTRACTOR_VERSION, np.uint16),
    }
    return write_rows(store, "parts", columns)

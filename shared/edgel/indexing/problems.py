"""The files that failed, grouped by reason, and those that were indexed although cut off."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, islice, zip_longest

import numpy as np

from edgel.errors import BadInput
from edgel.schema.problems import Failure, FailureGroup, Failures
from edgel.store.memo import memoized
from edgel.store.segments.columns import Mask, Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.segments.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.store.tables.catalogue import Catalogue
from edgel.store.tables.parts import PartStatus
from edgel.store.tables.rows import FileStatus

INCOMPLETE = "the file is cut off, so a part of the picture is missing"
DAMAGED = "some of its pages or minutes are damaged, or crash or hang the decoder"

# Reasons that differ only in their numbers, such as a file's size, are one reason.
_NUMBER = re.compile(r"(\b\d[\d.,]*(?:e\+\d+)?\b|…)")


def incomplete_ids(catalogue: Catalogue) -> set[str]:
    """The contents that have been found to be cut off, at whatever path."""
    found = (each.take("id", np.flatnonzero(_incomplete(each))) for each in catalogue.segments)
    return set(chain.from_iterable(map(hex_ids, found)))


@memoized
def _incomplete(segment: Segment) -> Mask:
    """The indexed files that have a reason."""
    has_reason = np.diff(segment["reason_offsets"]) > 0
    return has_reason & (segment["status"] == FileStatus.INDEXED.value)


class Problems:
    """The catalogue's failed and truncated files, as rows. Paths are read on demand."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._catalogue = catalogue = snapshot.catalogue
        parts = snapshot.parts
        failed_chunks = parts.current & (parts.column("status") >= PartStatus.FAILED)
        damaged = snapshot.held_in(parts, failed_chunks) & catalogue.indexed
        self.incomplete = np.flatnonzero(catalogue.where(_incomplete) | damaged)
        self.failed = np.flatnonzero(catalogue.listed & ~catalogue.indexed)
        rows_by_reason: dict[bytes, list[int]] = defaultdict(list)
        reasons = catalogue.take_bytes("reason", self.failed)
        for reason, row in zip(reasons, self.failed.tolist(), strict=True):
            rows_by_reason[reason].append(row)
        self._rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
        variants = defaultdict(list)
        for reason, rows in rows_by_reason.items():
            wording = _wording(text := os.fsdecode(reason))
            self._rows[wording] += rows
            variants[wording].append(text)
        groups = (
            FailureGroup(reason=_common_reason(variants[wording]), count=len(rows))
            for wording, rows in self._rows.items()
        )
        self.groups = sorted(groups, key=lambda group: (-group.count, group.reason))

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Problems":
        return snapshot.memo("problems", lambda: cls(snapshot))

    def failed_for(self, reason: str) -> Rows:
        """The files of the group with this reason."""
        return np.array(self._rows.get(_wording(reason), ()), np.intp)

    def some_failed(self, count: int | None) -> Rows:
        """Up to `count` files, taken round-robin so that every group appears."""
        in_turn = chain.from_iterable(zip_longest(*self._rows.values()))
        return np.fromiter(islice((row for row in in_turn if row is not None), count), np.intp)

    def listed(self, rows: Rows, offset: int = 0, limit: int | None = None) -> Failures:
        """One page of these files, sorted by path."""
        if min(offset, limit or 0) < 0:
            raise BadInput("The offset and the limit cannot be negative.")
        paths = self._catalogue.take_bytes("path", rows)
        order = sorted(range(len(rows)), key=paths.__getitem__)[offset:][:limit]
        reasons = self._catalogue.take_bytes("reason", rows[order])
        files = [
            Failure(path=os.fsdecode(paths[position]), reason=os.fsdecode(reason) or DAMAGED)
            for position, reason in zip(order, reasons, strict=True)
        ]
        return Failures(total=len(rows), files=files)


def _wording(reason: str) -> tuple[str, ...]:
    return tuple(_NUMBER.split(reason)[::2])


def _common_reason(reasons: Collection[str]) -> str:
    """The reason, with an ellipsis for each number in which they differ."""
    pieces = zip(*map(_NUMBER.split, reasons), strict=True)
    return "".join(piece[0] if len(set(piece)) == 1 else "…" for piece in pieces)

"""The files of an index. A shard covers a run of one segment's rows, and is derived data."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgel.store.columns import Array, Mask, Rows
from edgel.store.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.vector_index.spec import Floats, IndexSpec

if TYPE_CHECKING:
    from edgel.vector_index.ivf import InvertedFile

VERSION = 1
"""Raise it whenever the files' layout changes, or the vectors of any `IndexSpec`."""
LEAST_ROWS = 256
"""A smaller segment is scanned about as quickly as its index would be searched."""
NO_LIST = np.iinfo(np.uint16).max
# Building holds a shard's codes about three times. Smaller shards make a search visit more.
_MOST_CODE_BYTES = 128 << 20


class Shard:
    def __init__(self, record: Array) -> None:
        self._record = record
        self.mean: Floats = record["mean"][0]
        self.lists: Array = record["lists"][0]
        """Of shape `(rows, per_picture)`: each vector's list, or `NO_LIST` if it is not held."""

    @staticmethod
    def record(mean: Floats, lists: Array, serialised: Array) -> Array:
        """One array, so that the parts are written, checked and replaced together."""
        parts = {"mean": mean, "lists": lists, "faiss": serialised}
        record = np.empty(1, [(name, part.dtype, part.shape) for name, part in parts.items()])
        for name, part in parts.items():
            record[name][0] = part
        return record

    @cached_property
    def held(self) -> Mask:
        return self.lists[:, 0] != NO_LIST

    @cached_property
    def index(self) -> "InvertedFile":
        from edgel.vector_index.ivf import InvertedFile

        return InvertedFile(self._record["faiss"][0])


class Slot(NamedTuple):
    """Where a shard belongs, whether or not it has been built."""

    segment: Segment
    name: str
    span: slice

    def shard(self) -> Shard | None:
        """None if it is missing or damaged."""
        return self.segment.derived(self.name, Shard)


def slots(snapshot: Snapshot, spec: IndexSpec) -> Iterator[Slot]:
    host = spec.keys[0]
    most_rows = _MOST_CODE_BYTES * 8 // (spec.size * spec.per_picture)
    for segment in snapshot.vector_tables.get(host, snapshot.pictures).segments:
        if len(segment) >= LEAST_ROWS and host in segment:
            count = -(-len(segment) // most_rows)
            bounds = [len(segment) * number // count for number in range(count + 1)]
            for start, stop in pairwise(bounds):
                yield Slot(segment, f"{spec.name}.{start}-{stop}.ivf{VERSION}", slice(start, stop))


def picture_rows(snapshot: Snapshot, spec: IndexSpec, slot: Slot) -> Rows:
    """For each of a slot's rows, its row in `snapshot.pictures`, or ABSENT."""
    host = spec.keys[0]
    by_segment = snapshot.memo(("scan", host), lambda: dict(snapshot.pictures.scan(host)))
    return by_segment[slot.segment][slot.span]

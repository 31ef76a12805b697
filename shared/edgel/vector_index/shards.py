"""The files of an index. A shard covers a run of one segment's rows, and is derived data."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgel.store.segments.columns import ALIGNMENT, Array, Mask, Rows
from edgel.store.segments.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.store.tables.table import ABSENT
from edgel.vector_index.centroids import Centroids
from edgel.vector_index.projection import Projection
from edgel.vector_index.spec import Floats, IndexSpec

if TYPE_CHECKING:
    from edgel.vector_index.ivf import Builder, InvertedFile

VERSION = 3
"""Raise it whenever the files' layout changes, or the vectors of any `IndexSpec`."""
LEAST_ROWS = 256
"""A smaller segment is scanned about as quickly as its index would be searched."""
NO_LIST = np.iinfo(np.uint16).max
# Building holds a shard's codes about three times. Smaller shards make a search visit more.
_MOST_CODE_BYTES = 128 << 20
# A shard is rebuilt once the library's mean has moved by this squared distance. Noise is a tenth.
_MOST_DRIFT = 0.03


class Shard:
    def __init__(self, record: Array) -> None:
        parts = self._parts = {name: record[name][0] for name in record.dtype.names or ()}
        self.mean: Floats = parts["mean"]
        self.projection = Projection(parts["projection"], int(parts["library_size"]))
        self.centroids = Centroids(*(parts[name] for name in Centroids._fields))
        self.deviations: Floats = parts["deviations"]
        self.lists: Array = parts["lists"]
        """Of shape `(rows, codes for each)`: each code's list, or `NO_LIST` if it is not held."""

    @staticmethod
    def record(
        mean: Floats, projection: Projection, centroids: Centroids, lists: Array, builder: "Builder"
    ) -> Array:
        """One array, so that the parts are written, checked and replaced together."""
        parts: dict[str, Array] = {
            "library_size": np.array(projection.library_size, np.int64),
            "mean": mean,
            **centroids._asdict(),
            "deviations": builder.deviations,
            "lists": lists,
            "projection": projection.rounded,
        }
        serialised = builder.serialised()
        size = sum(part.nbytes for part in (*parts.values(), serialised))
        parts |= {"padding": np.zeros(-size % ALIGNMENT, np.uint8), "faiss": serialised}
        record = np.empty(1, [(name, part.dtype, part.shape) for name, part in parts.items()])
        for name, part in parts.items():
            record[name][0] = part
        return record

    def has_mean(self, mean: Floats) -> bool:
        return bool(np.square(self.mean - mean).sum() <= _MOST_DRIFT)

    @cached_property
    def held(self) -> Mask:
        return self.lists[:, 0] != NO_LIST

    @cached_property
    def lists_by_scale(self) -> dict[float, Rows]:
        scales = self.centroids.scales
        return {scale: np.flatnonzero(scales == scale) for scale in set(scales.tolist())}

    @cached_property
    def index(self) -> "InvertedFile":
        from edgel.vector_index.ivf import InvertedFile

        return InvertedFile(self._parts["faiss"], self.deviations)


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
    most_rows = _MOST_CODE_BYTES // spec.code_bytes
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


def indexable(snapshot: Snapshot, spec: IndexSpec, slot: Slot) -> Mask:
    rows = picture_rows(snapshot, spec, slot)
    having = [snapshot.pictures.mask_of(key)[rows] for key in spec.keys]
    return np.logical_and.reduce([rows != ABSENT, *having])

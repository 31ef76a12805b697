"""A job's plan, kept in the store so that any worker can take any batch of it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edgel.indexing.jobs import folder_of
from edgel.schema.job import Job
from edgel.schema.root import Root
from edgel.store.columns import Array, map_columns, ragged, unragged, write_columns
from edgel.store.disk import draft_in, publish
from edgel.store.keys import hex_ids
from edgel.store.store import Store


class Item(NamedTuple):
    """A file to read."""

    path: bytes
    root: Root
    id_before: str
    """NO_ID if no picture was indexed at this path."""


@dataclass(frozen=True)
class Plan:
    paths: Sequence[bytes]
    roots: Array
    ids_before: Array
    batch_bounds: Array
    gone: Sequence[bytes]

    def write(self, store: Store, job: Job) -> str:
        name = f"plan-{uuid.uuid4().hex}.h5"
        columns = {"root": self.roots, "id": self.ids_before, "batch_bounds": self.batch_bounds}
        with draft_in(store.path) as draft:
            write_columns(draft, columns | ragged("path", self.paths) | ragged("gone", self.gone))
            publish(draft, folder_of(store, job.id) / name)
        return name


class StoredPlan:
    def __init__(self, store: Store, job: Job) -> None:
        self._job = job
        self._columns = map_columns(folder_of(store, job.id) / str(job.plan))

    def batch(self, number: int) -> list[Item]:
        rows = np.arange(*self._columns["batch_bounds"][number : number + 2])
        roots = [self._job.roots[position] for position in self._columns["root"][rows]]
        ids = hex_ids(self._columns["id"][rows])
        return list(map(Item, unragged(self._columns, "path", rows), roots, ids))

    def new_paths(self) -> list[bytes]:
        return unragged(self._columns, "path", np.flatnonzero(~self._columns["id"].any(axis=1)))

    def gone_paths(self) -> list[bytes]:
        return unragged(self._columns, "gone", np.arange(len(self._columns["gone_offsets"]) - 1))

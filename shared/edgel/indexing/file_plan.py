"""The files that a scan must read, as columns from which any worker can take any batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edgel.schema.root import Root
from edgel.store.columns import Array, Rows, ragged, unragged
from edgel.store.keys import hex_ids


class Item(NamedTuple):
    """A file to read."""

    path: bytes
    root: Root
    id_before: str
    """NO_ID if no picture was indexed at this path."""


@dataclass(frozen=True)
class FilePlan:
    paths: Sequence[bytes]
    roots: Array
    """The position of each file's root among the job's."""
    ids_before: Array
    batch_bounds: Array
    gone: Sequence[bytes]

    def columns(self) -> dict[str, Array]:
        columns = {"root": self.roots, "id": self.ids_before}
        return columns | ragged("path", self.paths) | ragged("gone", self.gone)


class StoredPlan:
    def __init__(self, columns: Mapping[str, Array], roots: Sequence[Root]) -> None:
        self._columns, self._roots = columns, roots

    def items(self, rows: Rows) -> list[Item]:
        roots = [self._roots[position] for position in self._columns["root"][rows]]
        ids = hex_ids(self._columns["id"][rows])
        return list(map(Item, unragged(self._columns, "path", rows), roots, ids))

    def new_paths(self) -> list[bytes]:
        return unragged(self._columns, "path", np.flatnonzero(~self._columns["id"].any(axis=1)))

    def gone_paths(self) -> list[bytes]:
        return unragged(self._columns, "gone", np.arange(len(self._columns["gone_offsets"]) - 1))

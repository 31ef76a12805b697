"""The files that a scan must read, as columns from which any worker can take any batch.

`Changes.plan` makes the columns. `root` is a position among the job's roots, and `sidecars` holds
names, each followed by a slash. `gone` is a list of its own: the paths that are no longer there.
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from edgel.schema.root import Root
from edgel.store.segments.columns import Array, Rows, unragged
from edgel.store.segments.keys import hex_ids

# Larger batches spread the cost of a commit, which equals that of one or two photos, but report
# progress less often and lose more work in a crash.
BATCH_FILES = 128
BATCH_BYTES = 256 << 20
# Batches shrink towards the end of a job, so that all processes finish together: each takes half
# of one process's share of the remaining work. More processes than this count as this many, as
# does a cluster, whose size the plan does not know.
MOST_PROCESSES = 3
SMALLEST_BATCH = 1 / 8


class Item(NamedTuple):
    """A file to read."""

    path: bytes
    root: Root
    id_before: str
    """NO_ID if no picture was indexed at this path."""
    sidecars: list[bytes]
    metadata_key: int
    """To be recorded, so that the next scan can tell whether the file's facts still hold."""


def items_at(columns: Mapping[str, Array], rows: Rows, roots: Sequence[Root]) -> list[Item]:
    their_roots = [roots[position] for position in columns["root"][rows]]
    ids, keys = hex_ids(columns["id"][rows]), columns["metadata_key"][rows].tolist()
    paths = unragged(columns, "path", rows)
    sidecars = [
        [os.path.join(os.path.dirname(path), name) for name in names.split(b"/")[:-1]]
        for path, names in zip(paths, unragged(columns, "sidecars", rows), strict=True)
    ]
    return list(map(Item, paths, their_roots, ids, sidecars, keys))


def new_paths(columns: Mapping[str, Array]) -> list[bytes]:
    return unragged(columns, "path", np.flatnonzero(~columns["id"].any(axis=1)))


def gone_paths(columns: Mapping[str, Array]) -> list[bytes]:
    return unragged(columns, "gone", np.arange(len(columns["gone_offsets"]) - 1))


def batch_bounds(sizes: Array, processes: int | None) -> Array:
    """The start of each batch, and the end. Work is measured in full batches."""
    work = np.cumsum([0, *np.maximum(1 / BATCH_FILES, sizes / BATCH_BYTES)])
    bounds, shares = [0], 2 * min(processes or MOST_PROCESSES, MOST_PROCESSES)
    while (start := bounds[-1]) < len(sizes):
        share = min(1, max(SMALLEST_BATCH, (work[-1] - work[start]) / shares))
        end = int(np.searchsorted(work, work[start] + share, "right")) - 1
        bounds.append(max(start + 1, end))
    return np.array(bounds)

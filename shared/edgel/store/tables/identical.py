"""One file for each content."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from edgel.schema.answer import File
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys, prefixes
from edgel.store.tables.catalogue import Catalogue

AnyFile = TypeVar("AnyFile", bound=File)
_NO_RUN = np.empty(0, np.intp), np.empty(0, np.uint64)


def without_repeats(catalogue: Catalogue, files: Mask) -> Mask:
    """Of identical `files`, the one with the first path stays."""
    rows, contents = _identical(catalogue)
    rows, contents = rows[files[rows]], contents[files[rows]]
    repeats = np.delete(rows, np.unique(contents, return_index=True)[1])
    if len(repeats):
        files = files.copy()
        files[repeats] = False
    return files


def with_copies(catalogue: Catalogue, files: Sequence[AnyFile], among: Mask) -> list[AnyFile]:
    """Each file, with the number of rows of `among` that have its content."""
    rows = catalogue.rows_showing(id_keys(file.id for file in files))
    counts = Counter(hex_ids(catalogue.take("id", rows[among[rows]])))
    return [file.replace(copies=counts[file.id]) for file in files]


@memoized
def _identical(catalogue: Catalogue) -> tuple[Rows, Array]:
    """The files that share their content with another, in order of path, and their ids' starts."""
    # Each segment has its ids in order, so the stable sort only merges.
    runs = [(each["id_order"] + span.start, each["id_prefix"]) for each, span in catalogue.spans()]
    rows, contents = map(np.concatenate, zip(*runs, _NO_RUN, strict=True))
    rows, contents = rows[indexed := catalogue.indexed[rows]], contents[indexed]
    order = np.argsort(contents, kind="stable")
    repeats = np.flatnonzero(np.diff(contents[order]) == 0)
    rows = catalogue.in_path_order(rows[order[np.union1d(repeats, repeats + 1)]])
    return rows, prefixes(catalogue.take("id", rows))

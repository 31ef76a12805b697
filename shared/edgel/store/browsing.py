"""The library by folder, a page at a time."""

import os
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from edgel.paths import is_within
from edgel.schema.page import Page, Subfolder
from edgel.store.catalogue import Catalogue, folders_of
from edgel.store.columns import Rows
from edgel.store.snapshot import Snapshot

SORTED_FOLDERS_KEPT = 64


class FolderIndex:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        counts: Counter[str] = Counter()
        for segment, span in catalogue.spans():
            folders, folder_of_row = folders_of(segment)
            own = np.bincount(folder_of_row[catalogue.indexed[span]], minlength=len(folders))
            counts.update(dict(zip(folders, own.tolist(), strict=True)))
        self.counts = {folder: counts[folder] for folder in sorted(+counts, key=_reading_order)}

    @classmethod
    def of(cls, snapshot: Snapshot) -> "FolderIndex":
        return snapshot.memo("folder index", lambda: cls(snapshot.catalogue))

    def under(self, folder: str | None) -> dict[str, int]:
        """The picture count of each folder at or under `folder`."""
        if folder is None:
            return self.counts
        prefix = f"{folder.rstrip('/')}/"
        return {path: n for path, n in self.counts.items() if f"{path}/".startswith(prefix)}

    def rows_in(self, folders: Collection[str]) -> Rows:
        """The pictures that lie directly in some folders, in reading order."""
        chosen = self._catalogue.in_folders(folders.__contains__) & self._catalogue.indexed
        rows = np.flatnonzero(chosen)
        parts = [os.path.split(path) for path in self._catalogue.paths(rows)]
        order = {folder: _reading_order(folder) for folder in folders}
        keys = [(order[folder], name.casefold(), name) for folder, name in parts]
        return rows[sorted(range(len(rows)), key=keys.__getitem__)]


def browse(
    snapshot: Snapshot, roots: Collection[str], folder: str | None, offset: int, limit: int
) -> Page:
    index = FolderIndex.of(snapshot)
    counts = index.under(folder)
    folders, ends = list(counts), np.cumsum([0, *counts.values()])
    first, last = np.searchsorted(ends, [offset, offset + limit - 1], "right") - 1
    sorted_rows = snapshot.memo(
        "sorted rows", lambda: lru_cache(SORTED_FOLDERS_KEPT)(index.rows_in)
    )
    start = offset - ends[first]
    rows = sorted_rows(frozenset(folders[first : last + 1]))[start : start + limit]
    children = _roots(index, roots) if folder is None else _children(counts, folder)
    return Page(
        folder=folder,
        total=int(ends[-1]),
        folders=[Subfolder(path=path, images=images) for path, images in children.items()],
        files=snapshot.catalogue.files(rows),
    )


def _roots(index: FolderIndex, roots: Collection[str]) -> dict[str, int]:
    outermost = [root for root in sorted(roots) if not is_within(root, set(roots) - {root})]
    return {root: sum(index.under(root).values()) for root in outermost}


def _children(counts: dict[str, int], folder: str) -> Counter[str]:
    children: Counter[str] = Counter()
    for path, count in counts.items():
        if name := path[len(folder) :].lstrip("/").partition("/")[0]:
            children[os.path.join(folder, name)] += count
    return children


def _reading_order(folder: str) -> tuple[str, str]:
    # NUL sorts before every letter, so a folder's subfolders follow it directly.
    return folder.casefold().replace("/", "\0"), folder

"""Sorted listings of the library's files, in which only the requested page is sorted in full."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial

import numpy as np

from edgel.paths import folded, is_within
from edgel.schema.answer import File
from edgel.schema.page import ListRequest, Page, Subfolder
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.store.tables.catalogue import Catalogue, folders_of
from edgel.store.tables.filtering import folded_names
from edgel.store.tables.identical import with_copies, without_repeats

SORTED_FOLDERS_KEPT = 64
# A longer start of each name takes more memory, and leaves fewer ties to sort in Python.
NAME_START_BYTES = 24
FILES_AT_ONCE = 4096


class FolderIndex:
    """The folders that hold some files of the catalogue, in reading order."""

    def __init__(self, catalogue: Catalogue, files: Mask) -> None:
        counts: Counter[str] = Counter()
        for segment, span in catalogue.spans():
            folders, folder_of_row = folders_of(segment)
            own = np.bincount(folder_of_row[files[span]], minlength=len(folders))
            counts.update(dict(zip(folders, own.tolist(), strict=True)))
        self.counts = {folder: counts[folder] for folder in sorted(+counts, key=_reading_order)}
        self._rows_in = lru_cache(SORTED_FOLDERS_KEPT)(partial(_rows_in, catalogue, files))

    @classmethod
    def of(cls, snapshot: Snapshot) -> "FolderIndex":
        """The index of all indexed files."""
        catalogue = snapshot.catalogue
        return snapshot.memo("folder index", lambda: cls(catalogue, catalogue.indexed))

    def under(self, folder: str | None) -> dict[str, int]:
        """The picture count of each folder at or under `folder`."""
        if folder is None:
            return self.counts
        prefix = folder.rstrip(os.sep) + os.sep
        return {path: n for path, n in self.counts.items() if (path + os.sep).startswith(prefix)}

    def rows(self, folder: str | None, start: int, stop: int) -> Rows:
        """A slice of the files under `folder`. Only the folders that it touches are sorted."""
        counts = self.under(folder)
        folders, ends = list(counts), np.cumsum([0, *counts.values()])
        first, last = np.searchsorted(ends, [start, stop - 1], "right") - 1
        rows = self._rows_in(frozenset(folders[first : last + 1]))
        return rows[start - ends[first] : stop - ends[first]]


class FileList:
    """The files that a `ListRequest` asks for, of all or `among` some rows of the catalogue."""

    def __init__(self, snapshot: Snapshot, listing: ListRequest, among: Mask | None = None) -> None:
        self._catalogue, self._listing = snapshot.catalogue, listing
        self._passing = snapshot.passing(listing)
        if among is not None and (self._passing & ~among).any():
            self._passing = self._passing & among
        if self._passing is self._catalogue.indexed:
            self._index = FolderIndex.of(snapshot)
        else:
            self._index = FolderIndex(self._catalogue, self._passing)
        # Subfolders count every file, or one that holds only copies could not be opened.
        self._all_passing, self._folders = self._passing, self._index
        if listing.distinct:
            if listing.folder is not None:
                self._all_passing = self._passing & self._catalogue.under([listing.folder])
            first = without_repeats(self._catalogue, self._all_passing)
            if first is not self._all_passing:
                self._passing, self._index = first, FolderIndex(self._catalogue, first)
        self._counts = self._index.under(listing.folder)

    def __len__(self) -> int:
        return sum(self._counts.values())

    def __iter__(self) -> Iterator[File]:
        rows = self.rows(0, len(self))
        for start in range(0, len(rows), FILES_AT_ONCE):
            yield from self._files(rows[start : start + FILES_AT_ONCE])

    def page(self, roots: Collection[str], offset: int, limit: int) -> Page:
        folder, index = self._listing.folder, self._folders
        children = (
            _roots(index, roots) if folder is None else _children(index.under(folder), folder)
        )
        return Page(
            folder=folder,
            total=len(self),
            folders=[Subfolder(path=path, images=images) for path, images in children.items()],
            files=self._files(self.rows(offset, offset + limit)),
        )

    def rows(self, start: int, stop: int) -> Rows:
        """A slice of the list, as rows of the catalogue."""
        total = len(self)
        if start >= (stop := min(stop, total)):
            return np.empty(0, np.intp)
        if self._listing.reverse:
            return self._ascending(total - stop, total - start)[::-1]
        return self._ascending(start, stop)

    def _files(self, rows: Rows) -> list[File]:
        files = self._catalogue.files(rows)
        if self._listing.distinct:
            return with_copies(self._catalogue, files, self._all_passing)
        return files

    def _ascending(self, start: int, stop: int) -> Rows:
        catalogue, folder, order = self._catalogue, self._listing.folder, self._listing.order
        if order == "path":
            return self._index.rows(folder, start, stop)
        files = self._passing if folder is None else self._passing & catalogue.under([folder])
        keys = catalogue.column("date") if order == "date" else _name_ranks(catalogue)
        rows, values = np.flatnonzero(files), keys[files]
        # Only the slice, and the files that tie with its ends, are sorted in full.
        lowest, highest = np.partition(values, [start, stop - 1])[[start, stop - 1]]
        passed = np.count_nonzero(values < lowest)
        rows = rows[(values >= lowest) & (values <= highest)]
        rows = _sorted(catalogue, rows, _by_path if order == "date" else _by_name)
        if order == "date":
            rows = rows[np.argsort(catalogue.take("date", rows), kind="stable")]
        return rows[start - passed : stop - passed]


def _rows_in(catalogue: Catalogue, files: Mask, folders: Collection[str]) -> Rows:
    rows = np.flatnonzero(catalogue.in_folders(folders.__contains__) & files)
    return _sorted(catalogue, rows, _by_path)


def _sorted(catalogue: Catalogue, rows: Rows, key: Callable[[str], bytes]) -> Rows:
    keys = list(map(key, catalogue.paths(rows)))
    return rows[sorted(range(len(rows)), key=keys.__getitem__)]


def _by_path(path: str) -> bytes:
    folder, _, name = path.rpartition(os.sep)
    return _reading_order(folder or os.sep) + b"\0" + _key_of(folded(name), name)


def _by_name(path: str) -> bytes:
    return _key_of(folded(path.rpartition(os.sep)[2]), path)


def _reading_order(folder: str) -> bytes:
    # Byte 1 sorts before every letter, so a folder's subfolders follow it directly.
    return _key_of(folded(folder).replace(os.sep, "\1"), folder)


def _key_of(*texts: str) -> bytes:
    """Sorts as the texts do, in a fraction of a tuple's memory."""
    return "\0".join(texts).encode(errors="surrogatepass")


@memoized
def _name_ranks(catalogue: Catalogue) -> Array:
    """For each row, a number that sorts as the start of its name does, but far more quickly."""
    starts, rows = [], []
    for segment, span in catalogue.spans():
        own_starts, own_rows = _sorted_name_starts(segment)
        starts.append(own_starts)
        rows.append(own_rows + span.start)
    # With `return_index` the sort is the stable one, which only merges the segments' sorted runs.
    _, _, places = np.unique(np.concatenate(starts), return_index=True, return_inverse=True)
    ranks = np.empty(len(catalogue), np.int32)
    ranks[np.concatenate(rows)] = places
    return ranks


@memoized
def _sorted_name_starts(segment: Segment) -> tuple[Array, Rows]:
    starts = np.array(_key_of(folded_names(segment)).split(b"/"), f"S{NAME_START_BYTES}")
    rows = np.argsort(starts, kind="stable")
    return starts[rows], rows


def _roots(index: FolderIndex, roots: Collection[str]) -> dict[str, int]:
    outermost = [root for root in sorted(roots) if not is_within(root, set(roots) - {root})]
    return {root: sum(index.under(root).values()) for root in outermost}


def _children(counts: dict[str, int], folder: str) -> Counter[str]:
    children: Counter[str] = Counter()
    for path, count in counts.items():
        if name := path[len(folder) :].lstrip(os.sep).partition(os.sep)[0]:
            children[os.path.join(folder, name)] += count
    return children

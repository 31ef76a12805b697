"""Comparing folders with the catalogue, to find the files that must be read."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.errors import ModelUnavailable
from edgel.indexing.file_plan import FilePlan
from edgel.indexing.walk import Listing, holds_anything, walk
from edgel.models import cache, dinov2
from edgel.schema.job import Counts, Job
from edgel.schema.root import Root
from edgel.store.catalogue import Catalogue
from edgel.store.columns import Array, Mask
from edgel.store.keys import ID_BYTES, path_keys
from edgel.store.rows import FileStatus, Stamp
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.table import ABSENT
from edgel.store.unchanged import same_stamps
from edgel.text import counted

BATCH_FILES = 128
BATCH_BYTES = 48 << 20
# Batches shrink towards the end of a job, so that all workers finish together.
SHARE_OF_THE_REST = 1 / 6
SMALLEST_BATCH = 1 / 8
SETTLE_SECONDS = 2


def without_model_note(error: ModelUnavailable) -> str:
    return f"Indexed without the model; the next index fills it in. {error}"


class Scan(NamedTuple):
    """What a walk of a job's folders found."""

    roots: list[Root]
    """With their mounts and offline folders as they are now."""
    plan: FilePlan
    untouched: Counts
    postponed: int
    notes: list[str]


def scan(store: Store, job: Job, show_download: Callable[[int, int], None]) -> Scan:
    state, snapshot = store.state_and_snapshot()
    listings = [walk(root, state.roots) for root in job.roots]
    roots = [_as_found(*pair, snapshot.catalogue) for pair in zip(job.roots, listings, strict=True)]
    changes = _Changes(snapshot, job, roots, listings)
    notes = [f"{path} is offline; its pictures are kept." for r in roots for path in r.offline]
    if barred := [link for listing in listings for link in listing.barred]:
        notes.append(
            f"Passed over {counted(len(barred), 'link')} out of the allowed folders, such as "
            f"{min(barred)}. `edgel serve --allow FOLDER` lets links lead there."
        )
    if (changes.to_read() & changes.wants_model).any():
        try:
            cache.prepare(dinov2.MODEL, show_download)
        except ModelUnavailable as error:
            notes.append(without_model_note(error))
            changes.wants_model[:] = False
            roots = [root.replace(model=False) for root in roots]
    return Scan(roots, changes.plan(), changes.untouched(), int(changes.unsettled.sum()), notes)


def _as_found(root: Root, listing: Listing, catalogue: Catalogue) -> Root:
    absent = [
        folder
        for folder in (root.path, *root.mounts)
        if not holds_anything(folder) and catalogue.under([folder]).any()
    ]
    offline = {root.path} if root.path in absent else {*absent, *listing.unreadable}
    mounts = listing.mounts.union(absent) - {root.path}
    return root.replace(mounts=tuple(sorted(mounts)), offline=tuple(sorted(offline)))


class _Changes:
    """The files on disk, each beside what the catalogue says of its path."""

    def __init__(
        self, snapshot: Snapshot, job: Job, roots: Sequence[Root], listings: Sequence[Listing]
    ) -> None:
        self._snapshot, self._roots = snapshot, roots
        self._paths = list(chain.from_iterable(listing.paths for listing in listings))
        numbers = chain.from_iterable(chain.from_iterable(each.stamps for each in listings))
        stamps = np.fromiter(numbers, np.int64).reshape(-1, len(Stamp._fields))
        self._sizes, _, ctimes, _ = stamps.T
        self._root_numbers = np.repeat(range(len(roots)), [len(each.paths) for each in listings])
        self._rows = snapshot.catalogue.find(path_keys(self._paths))
        status = self._recorded("status", FileStatus.REMOVED.value)
        same = same_stamps(snapshot.catalogue, self._rows, stamps)
        self._indexed = status == FileStatus.INDEXED.value
        self._same = same & self._indexed
        self._still_broken = same & (status == FileStatus.BROKEN.value) & (not job.retry_failed)
        young = abs(time.time_ns() - ctimes) < SETTLE_SECONDS * 1e9
        self.unsettled = young & ~same & job.watched
        if restless := set(map(os.fsencode, job.request.get("restless", ()))):
            self.unsettled &= np.array([path not in restless for path in self._paths], bool)
        self.wants_model = np.array([root.model for root in roots], bool)[self._root_numbers]

    def _recorded(self, column: str, otherwise: int = -1) -> Array:
        values, known = np.full(len(self._rows), otherwise, np.int64), self._rows != ABSENT
        values[known] = self._snapshot.catalogue.take(column, self._rows[known])
        return values

    def _complete(self, descriptors: Sequence[Descriptor]) -> Mask:
        snapshot, keys = self._snapshot, [descriptor.key for descriptor in descriptors]

        def compute() -> Mask:
            described = snapshot.held_in(snapshot.pictures, snapshot.pictures.having(*keys))
            return described & snapshot.held_in(snapshot.thumbnails, snapshot.thumbnails.current)

        complete = self._same.copy()
        complete[self._same] = snapshot.memo(("complete", *keys), compute)[self._rows[self._same]]
        return complete

    def _up_to_date(self) -> Mask:
        return np.where(self.wants_model, self._complete(ALL), self._complete(MODEL_FREE))

    def to_read(self) -> Mask:
        return ~(self._up_to_date() | self._still_broken | self.unsettled)

    def untouched(self) -> Counts:
        return Counts(unchanged=int(self._up_to_date().sum()), failed=int(self._still_broken.sum()))

    def plan(self) -> FilePlan:
        catalogue = self._snapshot.catalogue
        order = sorted(np.flatnonzero(self.to_read()).tolist(), key=self._paths.__getitem__)
        chosen = np.array(order, np.intp)
        ids, indexed = np.zeros((len(chosen), ID_BYTES), np.uint8), self._indexed[chosen]
        ids[indexed] = catalogue.take("id", self._rows[chosen[indexed]]).reshape(-1, ID_BYTES)
        gone = catalogue.under(root.path for root in self._roots)
        gone &= ~catalogue.under(path for root in self._roots for path in root.offline)
        gone[self._rows[self._rows != ABSENT]] = False
        return FilePlan(
            paths=[self._paths[position] for position in order],
            roots=self._root_numbers[chosen],
            ids_before=ids,
            batch_bounds=_batch_bounds(self._sizes[chosen]),
            gone=catalogue.take_bytes("path", np.flatnonzero(gone)),
        )


def _batch_bounds(sizes: Array) -> Array:
    """Cut files into batches; the work of a full batch is 1."""
    work = np.cumsum([0, *np.maximum(1 / BATCH_FILES, sizes / BATCH_BYTES)])
    bounds = [0]
    while (start := bounds[-1]) < len(sizes):
        share = min(1, max(SMALLEST_BATCH, (work[-1] - work[start]) * SHARE_OF_THE_REST))
        end = int(np.searchsorted(work, work[start] + share, "right")) - 1
        bounds.append(max(start + 1, end))
    return np.array(bounds)

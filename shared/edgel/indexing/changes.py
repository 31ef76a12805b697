"""Compares the files on disk with the catalogue: which are new, changed, unchanged or gone."""

import os
import time
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.indexing.file_plan import batch_bounds
from edgel.indexing.listing import Listing
from edgel.media.formats import is_picture_name
from edgel.paths import innermost
from edgel.schema.job import Counts, Job
from edgel.schema.root import Root
from edgel.store.segments.columns import Array, Mask, ragged
from edgel.store.segments.keys import ID_BYTES, path_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.rows import LAST_KEY_WITHOUT_FACTS, FileStatus, Stamp
from edgel.store.tables.table import ABSENT
from edgel.store.unchanged import same_stamps

# A watcher postpones files that changed within this time: they may still be being written.
SETTLE_SECONDS = 2
# A file's metadata key is this plus the fingerprint of its sidecars. Raise it when files get other
# dates or facts, or when failed ones can be read. Each header is then read once more.
READER_VERSION = LAST_KEY_WITHOUT_FACTS + 1


class Changes:
    def __init__(
        self,
        snapshot: Snapshot,
        job: Job,
        roots: Sequence[Root],
        listings: Sequence[Listing],
        all_roots: Collection[str],
    ) -> None:
        self._snapshot, self._roots = snapshot, roots
        self._paths = list(chain.from_iterable(each.paths for each in listings))
        numbers = chain.from_iterable(chain.from_iterable(each.stamps for each in listings))
        stamps = np.fromiter(numbers, np.int64).reshape(-1, len(Stamp._fields))
        self._sizes, _, ctimes, _ = stamps.T
        self._root_numbers = np.repeat(np.arange(len(roots)), [len(e.paths) for e in listings])
        self.wants_model = np.array([root.model for root in roots], bool)[self._root_numbers]

        catalogue = snapshot.catalogue
        self._rows = catalogue.find(path_keys(self._paths))
        status = self._recorded("status", FileStatus.REMOVED.value)
        same_file = same_stamps(catalogue, self._rows, stamps)
        self._metadata_keys, self._sidecar_names = self._sidecars(listings)
        same = same_file & (self._recorded("metadata_key") == self._metadata_keys)
        self._indexed = status == FileStatus.INDEXED.value
        self._bytes_to_read = np.where(same_file & self._indexed, 0, self._sizes)
        self._same = same & self._indexed
        self._still_broken = same & (status == FileStatus.BROKEN.value) & (not job.retry_failed)
        self.gone = self._missing(listings, all_roots)
        """The catalogue's rows of the files that are no longer there."""

        young = abs(time.time_ns() - ctimes) < SETTLE_SECONDS * 1e9
        self.unsettled = young & ~same_file & job.watched
        if self.unsettled.any():
            # A rename also sets ctime. Postponing a renamed file would drop it from the results.
            gone_sizes = catalogue.take("size", np.flatnonzero(self.gone & catalogue.indexed))
            self.unsettled &= ~np.isin(self._sizes, gone_sizes)
        if restless := set(map(os.fsencode, job.request.get("restless", ()))):
            self.unsettled &= np.array([path not in restless for path in self._paths], bool)

    def _sidecars(self, listings: Sequence[Listing]) -> tuple[Array, dict[int, bytes]]:
        """The metadata keys and the sidecars' names."""
        keys, names = np.full(len(self._paths), READER_VERSION, np.int64), {}
        by_file = chain.from_iterable(each.sidecars for each in listings)
        fingerprints = []
        for position, sidecars in enumerate(by_file):
            if sidecars:
                fingerprint, names[position] = sidecars.of(self._paths[position])
                fingerprints.append(fingerprint)
        keys[list(names)] += np.array(fingerprints, np.int64)
        return keys, names

    def _missing(self, listings: Sequence[Listing], all_roots: Collection[str]) -> Mask:
        """The files that the walk looked for and did not find. It does not enter other roots."""
        catalogue, walked = self._snapshot.catalogue, {root.path for root in self._roots}
        roots = walked.union(all_roots)
        missing = catalogue.in_folders(lambda folder: innermost(roots, folder) in walked)
        missing &= ~catalogue.under(path for root in self._roots for path in root.offline)
        unread: list[bytes] = []
        for root, listing in zip(self._roots, listings, strict=True):
            unread += listing.skipped.get("placeholder", ())
            # Videos that were indexed stay, although this machine lacks their decoder.
            unread += listing.skipped.get("video", ()) if root.videos else ()
        missing[self._rows[self._rows != ABSENT]] = False
        missing[catalogue.rows_at(unread)] = False
        return missing

    def _recorded(self, column: str, otherwise: int = -1) -> Array:
        values, known = np.full(len(self._rows), otherwise, np.int64), self._rows != ABSENT
        values[known] = self._snapshot.catalogue.take(column, self._rows[known])
        return values

    def _complete(self, descriptors: Sequence[Descriptor]) -> Mask:
        snapshot, keys = self._snapshot, [descriptor.key for descriptor in descriptors]
        has_features = snapshot.memo(("complete", *keys), lambda: snapshot.has_features(*keys))
        complete = self._same.copy()
        complete[self._same] = has_features[self._rows[self._same]]
        return complete

    def _up_to_date(self) -> Mask:
        return np.where(self.wants_model, self._complete(ALL), self._complete(MODEL_FREE))

    def to_read(self) -> Mask:
        return ~(self._up_to_date() | self._still_broken | self.unsettled)

    def untouched(self) -> Counts:
        return Counts(unchanged=int(self._up_to_date().sum()), failed=int(self._still_broken.sum()))

    def plan(self, processes: int | None) -> tuple[dict[str, Array], Array]:
        """The columns that `file_plan.py` reads, and the bounds of their batches."""
        catalogue = self._snapshot.catalogue
        order = sorted(np.flatnonzero(self.to_read()).tolist(), key=self._paths.__getitem__)
        order.sort(key=lambda position: not is_picture_name(self._paths[position]))  # Photos first.
        chosen = np.array(order, np.intp)
        ids, indexed = np.zeros((len(chosen), ID_BYTES), np.uint8), self._indexed[chosen]
        ids[indexed] = catalogue.take("id", self._rows[chosen[indexed]]).reshape(-1, ID_BYTES)
        columns: dict[str, Array] = {
            "root": self._root_numbers[chosen],
            "id": ids,
            "metadata_key": self._metadata_keys[chosen],
            **ragged("sidecars", [self._sidecar_names.get(position, b"") for position in order]),
            **ragged("path", [self._paths[position] for position in order]),
            **ragged("gone", catalogue.take_bytes("path", np.flatnonzero(self.gone))),
        }
        return columns, batch_bounds(self._bytes_to_read[chosen], processes)

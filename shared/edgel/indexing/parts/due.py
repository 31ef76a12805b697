"""Which chunks of which files have not been extracted yet."""

from typing import NamedTuple

import numpy as np

from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.indexing.asking import asking, files_in, roots_of
from edgel.schema.job import Job
from edgel.store.log.state import State
from edgel.store.segments.columns import Array, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.parts import EXTRACTOR_VERSION, PartStatus
from edgel.store.tables.unread import chunks_of_files

_CHUNK_BITS = 24


class Chunks(NamedTuple):
    files: Rows
    """Rows of the catalogue, in ascending order."""
    numbers: Array
    roots: tuple[str, ...]


def due_chunks(state: State, snapshot: Snapshot, job: Job) -> Chunks:
    catalogue = snapshot.catalogue
    counts = chunks_of_files(snapshot)
    files = catalogue.indexed & (counts > 0)
    if files.any():
        files &= files_in(state, snapshot, asking("parts", state, job.paths))
        files &= ~catalogue.under(path for root in state.roots.values() for path in root.offline)
    if not len(rows := np.flatnonzero(files)):
        return Chunks(rows, rows, ())
    counts = counts[rows]
    numbers = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    due = np.setdiff1d((rows.repeat(counts) << _CHUNK_BITS) + numbers, _done(snapshot, job))
    rows, numbers = np.divmod(due, 1 << _CHUNK_BITS)
    return Chunks(rows, numbers, roots_of(state, snapshot, catalogue.mask_at(rows), job.paths))


def _done(snapshot: Snapshot, job: Job) -> Array:
    """The chunks whose parts all have the descriptors that their file's own picture has."""
    parts, every = snapshot.parts, [descriptor.key for descriptor in ALL]
    chunks, status = parts.column("chunk"), parts.column("status")
    records = parts.current & ~parts.pictured & (parts.column("extractor") == EXTRACTOR_VERSION)
    if job.retry_failed:
        records &= status == PartStatus.NO_PICTURE
    with_model, lacks_model = snapshot.has_features(*every), snapshot.parts_lacking(*every)
    lacking = snapshot.parts_lacking(*(descriptor.key for descriptor in MODEL_FREE))
    recorded, flawed = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    for files, rows in parts.links(snapshot.catalogue):
        keys = (files << _CHUNK_BITS) + chunks[rows]
        recorded.append(keys[records[rows]])
        flawed.append(keys[lacking[rows] | (with_model[files] & lacks_model[rows])])
    return np.setdiff1d(np.concatenate(recorded), np.concatenate(flawed))

"""Extracting the frames, pages and tiles of files, as a job whose items are chunks."""

from contextlib import suppress

import numpy as np

from edgel import system
from edgel.descriptors.base import Descriptor
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.errors import ModelUnavailable, UnreadablePicture
from edgel.indexing.parts.due import due_chunks
from edgel.indexing.parts.extraction import Extraction
from edgel.indexing.read import Content, Unfinished, is_transient
from edgel.jobs.kind import JobPlan, Outcome, Work
from edgel.jobs.passes import end_of_pass
from edgel.media.chunks import CHUNK_PAGES, CHUNK_SECONDS
from edgel.models import cache, dinov2
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.parts import PartStatus
from edgel.store.tables.rows import Stamp
from edgel.store.unchanged import stamp_of, unchanged_files_of

# A batch is one full chunk, or at most this many short files.
MOST_FILES = 16
# Each crash or hang costs minutes, so after this many the rest of the file is given up.
CRASHES_TO_GIVE_UP = 2
DAMAGED = "Some files could be read only in part. The status lists them as incomplete."


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    (files, chunks, _), catalogue = due_chunks(state, snapshot, work.job), snapshot.catalogue
    # Identical files share their parts. Every file's first chunk goes before any second one.
    pairs = np.column_stack([chunks, catalogue.take("id", files)])
    first = np.unique(pairs, axis=0, return_index=True)[1]
    files, chunks = files[first], chunks[first]
    length = catalogue.take("duration", files) / CHUNK_SECONDS
    length = length + catalogue.take("pages", files) / CHUNK_PAGES
    work_before = np.r_[0, (length - chunks).clip(1 / MOST_FILES, 1).cumsum()][:-1]
    starts = np.unique(work_before.astype(int), return_index=True)[1]
    columns = {"id": catalogue.take("id", files), "chunk": chunks}
    return JobPlan(columns=columns, bounds=np.r_[starts, len(files)])


def batch(work: Work, items: Rows) -> Outcome:
    snapshot, found, notes = work.store.snapshot(), Extraction(), []
    ids, chunks = hex_ids(work.columns["id"][items]), work.columns["chunk"][items].tolist()
    for position, (file_id, chunk) in enumerate(zip(ids, chunks, strict=True)):
        if not len(snapshot.rows_showing(id_keys([file_id]))):
            continue
        try:
            found.update(_extracted(work, snapshot, position, file_id, chunk))
        except Unfinished as error:
            cause = error.__cause__ or "they were offline, or had changed"
            notes.append(f"Some files are left to the next rescan: {cause}.")
    if any(part.status >= PartStatus.FAILED for part in found.parts):
        notes.append(DAMAGED)
    file_ids = {part.file_id for part in found.parts}
    return Outcome(
        added=found.write(work.store.path),
        notes=notes,
        counts={"described": len(found.pictures)},
        is_valid=lambda: all(work.store.snapshot().files(file_ids, most=1).values()),
    )


finish = end_of_pass


def _extracted(
    work: Work, snapshot: Snapshot, position: int, file_id: str, chunk: int
) -> Extraction:
    found, status = Extraction(), PartStatus.CRASHED
    earlier = snapshot.parts.take("status", snapshot.parts.rows_of_files(id_keys([file_id])))
    given_up = (earlier == status).sum() >= CRASHES_TO_GIVE_UP and not work.job.retry_failed
    if position not in work.attempt.crashes and not given_up:
        content, descriptors = _original(snapshot, file_id), _descriptors(work, snapshot, file_id)
        try:
            with work.attempt.at("decode", position), content.opened() as file:
                status = found.extract(file, file_id, chunk, descriptors, work.attempt.renew)
        except UnreadablePicture as error:
            if is_transient(error):
                raise Unfinished from error
            status = PartStatus.FAILED
    found.record(file_id, chunk, status)
    return found


def _original(snapshot: Snapshot, file_id: str) -> Content:
    for file in unchanged_files_of(snapshot.catalogue, file_id):
        with suppress(OSError):
            return Content(file_id, file.path, Stamp(*stamp_of(system.stat(file.path))))
    raise Unfinished


def _descriptors(work: Work, snapshot: Snapshot, file_id: str) -> tuple[Descriptor, ...]:
    """Those that the file's own picture has, if this machine has the model."""
    if snapshot.pictures.mask_of(EMBEDDING.key)[snapshot.pictures.rows_of([file_id])].all():
        with suppress(ModelUnavailable):
            cache.prepare(dinov2.MODEL, work.show_download)
            return ALL
    return MODEL_FREE

"""The job that forgets a folder or deletes uploads. `tidy` then frees the space."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgel.errors import NotFound
from edgel.indexing import uploads
from edgel.jobs.kind import Ending, JobPlan, Work
from edgel.jobs.storage import sweep_job_files
from edgel.paths import is_within
from edgel.schema.job import Counts, Job
from edgel.schema.root import Root
from edgel.store.locks import locked
from edgel.store.log.state import Commit, State
from edgel.store.replacements import record_of
from edgel.store.segments.columns import Mask
from edgel.store.store import Store
from edgel.store.tables.catalogue import Catalogue
from edgel.store.tables.rows import write_tombstones


class Removal(NamedTuple):
    roots: tuple[str, ...]
    files: Mask
    """Rows of the catalogue."""


def removal_of(
    store: Store, state: State, catalogue: Catalogue, folder: str, files: Sequence[str] = ()
) -> Removal:
    """With `files`, only those files of the folder go."""
    if files:
        chosen = catalogue.mask_at(catalogue.rows_at(map(os.fsencode, files)))
        return Removal((), chosen & catalogue.listed)
    within = [path for path in state.roots if is_within(path, [folder])]
    if uploads.is_upload(store, folder):
        return Removal(tuple(within), catalogue.under([folder]))
    # Forgetting a root keeps the roots inside it; forgetting any other folder removes them.
    # The uploads are always kept unless they are named, since forgetting deletes them.
    kept = [p for p in within if p != folder and (folder in within or uploads.is_upload(store, p))]
    roots = tuple(path for path in within if path not in kept)
    chosen = catalogue.under([folder]) & ~catalogue.under(kept)
    if not (roots or chosen.any()):
        raise NotFound(f"{folder} is not in the library.")
    return Removal(roots, chosen)


def plan(work: Work) -> JobPlan:
    sweep_job_files(work.store)  # On a full disk, the plans of the jobs that this one stopped.
    return JobPlan()


def finish(work: Work) -> Ending:
    folder = work.job.request["folder"]
    named = work.job.request.get("files", [folder])
    if deleted := [path for path in named if uploads.is_upload(work.store, path)]:
        with locked(work.store.path, "uploads"):
            # Once another try has ended the job, new uploads may have taken these names.
            if work.job.id in [job.id for job in work.store.state().active_jobs]:
                for path in deleted:
                    uploads.delete(path)
                    uploads.delete(str(record_of(work.store.path, path)))
    state, snapshot = work.store.state_and_snapshot()
    removal = removal_of(work.store, state, snapshot.catalogue, **work.job.request)
    paths = snapshot.catalogue.take_bytes("path", np.flatnonzero(removal.files))
    counts = Counts(removed=int((removal.files & snapshot.catalogue.indexed).sum()))

    def commit(job: Job, state: State) -> Commit:
        return Commit(
            jobs=(job.replace(counts=counts, files=len(paths), files_done=len(paths)),),
            forgotten=removal.roots,
            # Deleted uploads cannot come back, and new ones must not be kept out.
            roots=() if deleted or "files" in job.request else _outer_roots(state, folder),
            purge_due=True,
        )

    return Ending(added=write_tombstones(work.store.path, paths, work.job.id), commit=commit)


def _outer_roots(state: State, folder: str) -> tuple[Root, ...]:
    """The roots that contain a forgotten folder, updated so that their rescans skip it."""
    return tuple(
        root.replace(
            forgotten=(*root.forgotten, folder),
            mounts=tuple(path for path in root.mounts if not is_within(path, [folder])),
            offline=tuple(path for path in root.offline if not is_within(path, [folder])),
            empty=tuple(path for path in root.empty if not is_within(path, [folder])),
        )
        for root in state.roots.values()
        if is_within(folder, [root.path]) and root.path != folder
    )

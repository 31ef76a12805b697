"""The job that forgets a folder or deletes uploads. `tidy` then frees the space."""

import numpy as np

from edgel.indexing import uploads
from edgel.indexing.forget import outer_roots, removal_of
from edgel.jobs.kind import Ending, JobPlan, Work
from edgel.jobs.storage import sweep_job_files
from edgel.schema.job import Counts, Job
from edgel.store.locks import locked
from edgel.store.log.state import Commit, State
from edgel.store.replacements import record_of
from edgel.store.tables.rows import FileRow, FileStatus, write_files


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
            roots=() if deleted or "files" in job.request else outer_roots(state, folder),
            purge_due=True,
        )

    tombstones = [FileRow(path, FileStatus.REMOVED) for path in paths]
    return Ending(added=write_files(work.store.path, tombstones, work.job.id), commit=commit)

"""The first pass of indexing as a job: scan folders, describe files, settle what is gone."""

import os

from edgel.indexing.batch import index_batch
from edgel.indexing.file_plan import StoredPlan
from edgel.indexing.finish import departures
from edgel.indexing.plan import scan
from edgel.indexing.roots import require_readable
from edgel.indexing.uploads import is_upload
from edgel.jobs.kind import Columns, Ending, JobPlan, Outcome, Work
from edgel.jobs.passes import chained
from edgel.schema.job import Job
from edgel.schema.root import FOUND_BY_A_SCAN, Root
from edgel.store.log.state import Commit, State
from edgel.store.segments.columns import Rows


def plan(work: Work) -> JobPlan:
    roots = _current_roots(work.job, work.store.state())
    require_readable(work.store, (root.path for root in roots if root.path in work.job.seen))
    found = scan(work.store, work.job.replace(roots=roots), work.show_download)

    def commit(job: Job, state: State) -> Commit:
        planned = job.replace(
            roots=tuple(root.for_job() for root in found.roots),
            working_in=tuple(roots[place].path for place in sorted({*found.plan.roots.tolist()})),
            counts=found.untouched,
            postponed=found.postponed,
        )
        updated = tuple(
            state.roots.get(asked.path, asked).replace(
                **{name: getattr(root, name) for name in FOUND_BY_A_SCAN}
            )
            for asked, root in zip(roots, found.roots, strict=True)
        )
        return Commit(jobs=(planned,), roots=updated)

    columns, bounds = found.plan.columns(), found.plan.batch_bounds
    return JobPlan(columns=columns, bounds=bounds, notes=found.notes, commit=commit)


def batch(work: Work, columns: Columns, items: Rows) -> Outcome:
    files = StoredPlan(columns, work.job.roots).items(items)
    upload_roots = {path for path in work.job.paths if is_upload(work.store, path)}
    uploads = [f.path for f in files if f.root.path in upload_roots and os.path.lexists(f.path)]
    indexed = index_batch(work.store, work.job, files, work.attempt)

    def commit(job: Job, _: State) -> Commit | None:
        if indexed.reused and not work.store.snapshot().holds(indexed.reused):
            return None  # A forget has purged them meanwhile.
        if not all(map(os.path.lexists, uploads)):
            return None  # One was deleted meanwhile, and its forget job found no row to remove.
        counts, postponed = job.counts.plus(**indexed.counts), job.postponed + indexed.postponed
        return Commit(jobs=(job.replace(counts=counts, postponed=postponed),))

    return Outcome(added=indexed.added, notes=indexed.notes, commit=commit)


def finish(work: Work, columns: Columns) -> Ending:
    gone = departures(work.store, work.job, StoredPlan(columns, work.job.roots))
    with_next_pass = chained(work)

    def commit(job: Job, state: State) -> Commit:
        counts = job.counts.plus(added=-gone.moved, moved=gone.moved, removed=gone.removed)
        done, *following = with_next_pass(job.replace(counts=counts), state)
        overtaken = [_overtaken(other, done) for other in state.active_jobs if _covers(job, other)]
        return Commit(jobs=(*overtaken, done, *following), forgotten=gone.left_roots)

    return Ending(added=gone.tombstones, commit=commit)


def _current_roots(job: Job, state: State) -> tuple[Root, ...]:
    """The job's roots after any forget that it waited for. Only one that it adds comes back."""
    added = job.request.get("adds", ())
    known = [(root, state.roots.get(root.path, root)) for root in job.roots]
    return tuple(
        root.replace(forgotten=now.forgotten, mounts=now.mounts, links=now.links)
        for root, now in known
        if root.path in state.roots or root.path in added
    )


def _covers(job: Job, other: Job) -> bool:
    """Whether `job` has done all that an older job set out to do."""
    whole = job.id > other.id and not job.postponed and job.retry_failed >= other.retry_failed
    model = {root.path: root.model for root in job.roots}
    scanned = all(root.path in model and model[root.path] >= root.model for root in other.roots)
    return whole and other.kind == "index" and scanned


def _overtaken(job: Job, by: Job) -> Job:
    counts = job.counts.plus(unchanged=job.files - job.files_done)
    return job.replace(counts=counts, files_done=job.files, next=by.next).ended("done")

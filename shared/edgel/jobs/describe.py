"""The second pass of indexing as a job."""

import numpy as np

from edgel.indexing.second_pass import describe_thumbnails, lacking, lacking_among, roots_showing
from edgel.jobs.kind import Columns, Ending, JobPlan, Outcome, Work, even_bounds
from edgel.jobs.passes import end_of_pass
from edgel.models import cache, siglip
from edgel.schema.job import Job
from edgel.store.log.state import Commit, State
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.tables.rows import write_vectors

# A few seconds of work: little is lost to a kill, and progress is seen to move.
BATCH_PICTURES = 48


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    due = lacking(state, snapshot, work.job.paths)
    rows = np.flatnonzero(due)
    if len(rows):
        cache.prepare(siglip.MODEL, work.show_download)
    busy = roots_showing(state, snapshot, work.job.paths, due)
    return JobPlan(
        columns={"id": snapshot.pictures.take("id", rows)},
        bounds=even_bounds(len(rows), BATCH_PICTURES),
        commit=lambda job, _: Commit(jobs=(job.replace(working_in=busy),)),
    )


def batch(work: Work, columns: Columns, items: Rows) -> Outcome:
    state, snapshot = work.store.state_and_snapshot()
    # Some may have been forgotten since the plan, or their folders told to do without.
    ids = lacking_among(state, snapshot, work.job.paths, hex_ids(columns["id"][items]))
    if ids:
        cache.prepare(siglip.MODEL, work.show_download)
    vectors = describe_thumbnails(snapshot, ids)

    def commit(job: Job, _: State) -> Commit | None:
        if not work.store.snapshot().holds(vectors):
            return None  # A forget has purged them meanwhile.
        return Commit(jobs=(job.replace(counts=job.counts.plus(described=len(vectors))),))

    return Outcome(added=write_vectors(work.store.path, vectors), commit=commit)


def finish(work: Work, columns: Columns) -> Ending:
    return end_of_pass(work)

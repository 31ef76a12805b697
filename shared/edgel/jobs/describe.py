"""The second pass of indexing as a job."""

from edgel.indexing.second_pass import describe_thumbnails, due, lacking_among
from edgel.jobs.kind import JobPlan, Outcome, Work, even_bounds
from edgel.jobs.passes import end_of_pass
from edgel.models import cache, siglip
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.tables.rows import write_vectors

# A few seconds of work: little is lost to a kill, and progress is seen to move.
BATCH_PICTURES = 48


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    rows, roots = due(state, snapshot, work.job)
    if len(rows):
        cache.prepare(siglip.MODEL, work.show_download)
    columns = {"id": snapshot.pictures.take("id", rows)}
    return JobPlan(columns=columns, bounds=even_bounds(len(rows), BATCH_PICTURES), working_in=roots)


def batch(work: Work, items: Rows) -> Outcome:
    state, snapshot = work.store.state_and_snapshot()
    # Some may have been forgotten since the plan, or their folders told to do without.
    ids = lacking_among(state, snapshot, work.job.paths, hex_ids(work.columns["id"][items]))
    if ids:
        cache.prepare(siglip.MODEL, work.show_download)
    vectors = describe_thumbnails(snapshot, ids)
    return Outcome(
        added=write_vectors(work.store.path, vectors),
        counts={"described": len(vectors)},
        is_valid=lambda: work.store.snapshot().holds(vectors),
    )


finish = end_of_pass

"""A job as steps that any process may run, in any number of tries.

What is due follows from the log alone, so a runner needs no memory of its own.
"""

from collections.abc import Iterator
from typing import Literal

from edgel.errors import JobFailed
from edgel.indexing.attempt import attempt_at
from edgel.indexing.jobs import descriptor_versions, require_readable
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel.store.compaction import compact, purge
from edgel.store.store import Store
from edgel.store.sweep import sweep_leftovers, sweep_retired


class Step(Record):
    job: int
    kind: Literal["plan", "batch", "finish"]
    batch: int = 0


def due_steps(job: Job) -> Iterator[Step]:
    if job.state == "planning":
        yield Step(job=job.id, kind="plan")
    elif job.state == "running" and job.done_below == job.batches:
        yield Step(job=job.id, kind="finish")
    elif job.state == "running":
        for batch in range(job.done_below, job.batches):
            if not job.has_done(batch):
                yield Step(job=job.id, kind="batch", batch=batch)


def job_awaiting(store: Store, step: Step) -> Job | None:
    """The step's job, unless the step has been done or the job has ended."""
    job = store.state().jobs.get(step.job)
    if not job or not job.active:
        return None
    awaits = not job.has_done(step.batch) if step.kind == "batch" else step in due_steps(job)
    return job if awaits else None


def run_step(store: Store, step: Step) -> None:
    """Do a step if it is still due. An error means that this process cannot do this job."""
    # Imported here so that a parent process stays free of OpenCV and ONNX Runtime.
    from edgel.indexing.batch import index_batch
    from edgel.indexing.finish import finish
    from edgel.indexing.plan import plan

    if not (job := job_awaiting(store, step)):
        return
    _require_same_descriptors(job)
    try:
        if step.kind == "batch":
            index_batch(store, job, step.batch)
        elif step.kind == "plan":
            require_readable(job.seen)
            with attempt_at(store, job, step.kind):
                plan(store, job)
        else:
            with attempt_at(store, job, step.kind):
                finish(store, job)
    except Exception:
        # A job that ends takes its working files away from under the tries that are still at it.
        if job_awaiting(store, step):
            raise
    compact(store)
    if step.kind == "finish":
        tidy(store)


def tidy(store: Store) -> None:
    """Give back unused space, and get the store ready for searches."""
    from edgel.search.run import prepare

    purge(store)
    sweep_retired(store)
    sweep_leftovers(store)
    prepare(store.snapshot())


def _require_same_descriptors(job: Job) -> None:
    if (mine := descriptor_versions()) != job.descriptors:
        raise JobFailed(
            f"The job needs {', '.join(job.descriptors)}, but this Edgel has {', '.join(mine)}. "
            "Run one release on every node."
        )

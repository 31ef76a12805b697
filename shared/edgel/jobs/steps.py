"""Runs a job as steps: plan, batches, finish. Any process may run or repeat any step.

The log alone says which steps are due, so runners are stateless.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Literal, cast

import numpy as np

from edgel.errors import BadInput, EmptyLibrary, JobFailed, NotFound
from edgel.indexing.attempt import attempt_at
from edgel.jobs import lifecycle, storage
from edgel.jobs.kind import Kind, Outcome, Work
from edgel.jobs.lifecycle import advance, blockers, descriptor_versions, release, update
from edgel.jobs.tidy import index_new_segments, tidy
from edgel.schema.job import Job, JobKind
from edgel.schema.record import Record
from edgel.store.log.state import Commit, State
from edgel.store.maintenance.compaction import compact
from edgel.store.store import Store

# Each step of a download's progress is a commit.
DOWNLOAD_STEPS = 50


class Step(Record):
    job: int
    round: int = 0
    stage: Literal["plan", "batch", "finish"]
    batch: int = 0

    @property
    def name(self) -> str:
        return f"{self.stage}-{self.round}-{self.batch}"


def due_steps(job: Job, state: State) -> Iterator[Step]:
    if job.state == "planning" and not blockers(job, state):
        yield Step(job=job.id, round=job.round, stage="plan")
    elif job.state == "running" and job.done_below == job.batches:
        yield Step(job=job.id, round=job.round, stage="finish")
    elif job.state == "running":
        for batch in range(job.done_below, job.batches):
            if not job.has_done(batch):
                yield Step(job=job.id, round=job.round, stage="batch", batch=batch)


def job_awaiting(state: State, step: Step) -> Job | None:
    """The step's job, unless the step has been done or the job has ended."""
    job = state.jobs.get(step.job)
    if not job or job.round != step.round:
        return None
    if step.stage == "batch":
        return job if job.state == "running" and not job.has_done(step.batch) else None
    return job if step == next(due_steps(job, state), None) else None


def run_step(store: Store, step: Step, processes: int | None = None) -> None:
    """Do a step if it is still due. An error means that this process cannot do this job."""
    if not (job := job_awaiting(store.state(), step)):
        return
    if job.release < release():  # Its plan may have another layout.
        lifecycle.plan_again(store, job)
        return
    _require_same_release(job)
    try:
        columns = {} if step.stage == "plan" else storage.read_plan(store, job)
        if storage.was_planned_elsewhere(store, columns):
            lifecycle.plan_again(store, job)
            return
        with attempt_at(store, storage.folder_of(store, job.id), step.name) as attempt:
            work = Work(store, job, columns, attempt, _download_meter(store, job), processes)
            _STAGES[step.stage](kind_named(job.kind), work, step)
    except (BadInput, EmptyLibrary, NotFound) as error:
        lifecycle.fail(store, job.id, error)
    except Exception:
        # A job's working files are deleted when it ends, which fails any step still running.
        if job_awaiting(store.state(), step):
            raise
    compact(store)
    if step.stage == "finish":
        tidy(store, job.kind)
    elif job.roots:
        index_new_segments(store)


def kind_named(name: JobKind) -> Kind:
    """The module of that name. It is imported late, to keep OpenCV out of parent processes."""
    return cast(Kind, import_module(f"edgel.jobs.{name}"))


def preload(name: JobKind) -> None:
    """Import all that the kind's batches need, while the process still waits for its first."""
    kind_named(name)
    if name == "index":
        import_module("edgel.jobs.index.reading")


def _plan(kind: Kind, work: Work, step: Step) -> None:
    plan = kind.plan(work)
    name = storage.write_plan(work.store, work.job, plan) if plan.columns else None

    def planned(now: Job) -> Job:
        return now.replace(
            state="running",
            plan=name,
            files=now.files + int(plan.bounds[-1]),
            batches=len(plan.bounds) - 1,
            working_in=now.working_in if plan.working_in is None else plan.working_in,
            download_bytes=0,
            download_bytes_done=0,
        )

    def closed(now: Job) -> Job | None:
        return now.replace(merging=False) if now.merging and now.state == "planning" else None

    if not _commit(work, step, plan, planned):
        # A request joined during planning, and the plan may have missed its files. Plan again, but
        # accept no more requests, or a steady stream of them would starve the job.
        update(work.store, step.job, closed)


def _batch(kind: Kind, work: Work, step: Step) -> None:
    items = np.arange(*work.columns[storage.BATCH_BOUNDS][step.batch : step.batch + 2])

    def progressed(now: Job) -> Job:
        return now.with_done(step.batch).replace(files_done=now.files_done + len(items))

    _commit(work, step, kind.batch(work, items), progressed)


def _finish(kind: Kind, work: Work, step: Step) -> None:
    ending = kind.finish(work)
    result = ending.result and storage.write_result(work.store, work.job, ending.result)

    def finished(now: Job) -> Job:
        if ending.another_round:
            return now.replace(state="planning", round=now.round + 1, done_below=0, merging=False)
        return now.replace(result=result).ended("done")

    _commit(work, step, ending, finished)


_STAGES = {"plan": _plan, "batch": _batch, "finish": _finish}


def _commit(work: Work, step: Step, outcome: Outcome, advanced: Callable[[Job], Job]) -> bool:
    def decide(now: Job, state: State) -> Commit | None:
        is_due = job_awaiting(state, step) and now.plan == work.job.plan
        was_joined = step.stage == "plan" and now.merged != work.job.merged
        if not is_due or was_joined or not outcome.is_valid():
            return None
        counts, postponed = now.counts.plus(**outcome.counts), now.postponed + outcome.postponed
        job = advanced(now).replace(counts=counts, postponed=postponed)
        return outcome.commit(job.with_notes(*outcome.notes), state)

    return advance(work.store, step.job, decide, outcome.added)


def _download_meter(store: Store, job: Job) -> Callable[[int, int], None]:
    shown = -1

    def show(done: int, size: int) -> None:
        nonlocal shown
        if (part := done * DOWNLOAD_STEPS // size) != shown:
            shown, so_far = part, {"download_bytes_done": done, "download_bytes": size}
            if not update(store, job.id, lambda now: now.replace(**so_far)):
                raise JobFailed("The job has ended.")

    return show


def _require_same_release(job: Job) -> None:
    if job.release > release() or not {*descriptor_versions()}.issuperset(job.descriptors):
        raise JobFailed("Another release of Edgel began this job. Run one release on every node.")

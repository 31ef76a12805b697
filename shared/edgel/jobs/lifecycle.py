"""Creating, updating and ending a job in the log."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import count

import numpy as np

from edgel.errors import EdgelError, JobFailed, NotFound, StoreError
from edgel.jobs import storage
from edgel.schema.job import Job
from edgel.schema.passes import is_paused
from edgel.store.disk import RESERVED_FROM_JOBS_BYTES, require_room, writing_to
from edgel.store.log.state import Commit, SegmentEntry, State
from edgel.store.maintenance.sweep import commit_or_discard
from edgel.store.store import Store


@cache
def release() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version("edgel"))[:3]))


def descriptor_versions() -> tuple[str, ...]:
    from edgel.descriptors.registry import ALL, SECOND_PASS

    return tuple(descriptor.key for descriptor in (*ALL, *SECOND_PASS))


def begin(store: Store, decide: Callable[[State], Commit]) -> Job:
    """Make a commit whose last job comes from `admitted`, and return that job."""
    commits = []

    def remembering(state: State) -> Commit:
        commits.append(decide(state))
        if commits[-1].jobs[-1].kind != "forget":
            with writing_to(store.path):
                require_room(store.path, RESERVED_FROM_JOBS_BYTES)
        return commits[-1]

    store.commit(remembering)
    return commits[-1].jobs[-1]


def admitted(request: Job, state: State, after: Collection[Job] = ()) -> Job:
    """The job for a request: an equal one that has not started yet, or else a new one."""
    request = request.replace(descriptors=descriptor_versions(), release=release())
    # Joining a job that is older than a forget would run the request before the forget.
    newest = max((job.id for job in after if job.kind != request.kind), default=0)
    for job in state.active_jobs:
        if job.id > newest and job.merging and job.state == "planning" and _serves(job, request):
            return job.replace(merged=job.merged + 1)
    waits_for = tuple(job.id for job in after)
    return request.replace(id=state.commit + 1, started=time.time(), after=waits_for)


def _serves(job: Job, request: Job) -> bool:
    def terms(job: Job) -> object:
        roots = [root.replace(mounts=(), links=(), offline=()) for root in job.roots]
        return job.kind, job.request, job.descriptors, job.watched, roots

    return terms(job) == terms(request) and job.retry_failed >= request.retry_failed


def blockers(job: Job, state: State) -> list[Job]:
    """The older jobs that a job still waits for."""
    older = [state.jobs[number] for number in job.after if number in state.jobs]

    def overlaps(other: Job) -> bool:
        unknown = other.state == "planning" or other.working_in is None
        return unknown or not {*job.paths}.isdisjoint(other.working_in or ())

    return [other for other in older if other.active and overlaps(other)]


def find(store: Store, number: int) -> Job:
    """A job of any age. Old ones are read from the log, starting at their first commit."""
    state = store.state()
    if job := state.jobs.get(number):
        return job
    for position in count(number) if 0 < number <= state.commit else ():
        commit = store.log.read(position)
        job = next((job for job in commit.jobs if job.id == number), None) if commit else None
        if job and not job.active:
            return job
        if not commit or (position == number and not job):
            break
    raise NotFound(f"There is no job {number}.")


def advance(
    store: Store,
    job: int,
    decide: Callable[[Job, State], Commit | None],
    added: Sequence[SegmentEntry] = (),
) -> bool:
    """Commit `added` with what `decide` makes of the job, unless the job has ended meanwhile."""

    def if_active(state: State) -> Commit | None:
        now = state.jobs.get(job)
        commit = decide(now, state) if now and now.active else None
        return commit and commit.replace(added=tuple(added))

    return commit_or_discard(store, if_active, added)


def update(store: Store, number: int, change: Callable[[Job], Job | None]) -> bool:
    """`advance` for a change to the job alone."""

    def decide(job: Job, _: State) -> Commit | None:
        return Commit(jobs=(changed,)) if (changed := change(job)) else None

    return advance(store, number, decide)


def plan_again(store: Store, job: Job) -> None:
    """Drop a job's plan, and take the job over for this release. What it has committed stays."""

    def unplanned(now: Job) -> Job | None:
        if (now.plan, now.release) != (job.plan, job.release):
            return None
        fresh = now.replace(state="planning", plan=None, done_below=0, done_above=(), batches=0)
        fresh = fresh.replace(files=0, files_done=0, merging=False)
        return fresh.replace(descriptors=descriptor_versions(), release=release())

    update(store, job.id, unplanned)


def cancel(store: Store, number: int) -> None:
    """Stop a job and its waiting repeats. The watcher leaves its unfinished folders alone."""

    def decide(job: Job, state: State) -> Commit:
        waiting = [other for other in state.active(job.kind) if job.id in other.after]
        repeats = [other for other in waiting if {*other.paths} <= {*job.paths}]
        roots = state.roots_at(_unfinished(store, job))
        return Commit(
            jobs=tuple(each.ended("cancelled") for each in (job, *repeats)),
            roots=tuple(r.replace(paused=job.kind) for r in roots if not is_paused(job.kind, r)),
        )

    advance(store, number, decide)
    storage.sweep_job_files(store)


def _unfinished(store: Store, job: Job) -> Collection[str]:
    """The roots in which a job has work left, as far as that is known."""
    if job.state == "planning" and (len(job.roots) == 1 or job.download_bytes):
        return job.paths
    with suppress(StoreError):  # A job whose plan is damaged can be cancelled too.
        if "root" in (plan := storage.read_plan(store, job)):
            left = np.array([not job.has_done(batch) for batch in range(job.batches)], bool)
            items = np.repeat(left, np.diff(plan[storage.BATCH_BOUNDS]))
            return [job.paths[number] for number in np.unique(plan["root"][items])]
    return job.paths if job.working_in is None else job.working_in


def fail(store: Store, number: int, error: EdgelError) -> bool:
    name = None if isinstance(error, JobFailed) else type(error).__name__
    failed = update(store, number, lambda j: j.ended("failed", str(error)).replace(error_type=name))
    storage.sweep_job_files(store)
    return failed

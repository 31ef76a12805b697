"""Recording a request for each kind of job. Requests for the same work get the same job."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from edgel.errors import NotFound
from edgel.indexing.uploads import is_upload
from edgel.indexing.walk import holds_anything
from edgel.jobs.forget import removal_of
from edgel.jobs.lifecycle import admitted, begin
from edgel.jobs.storage import has_result
from edgel.paths import is_within
from edgel.schema.job import Job, JobKind
from edgel.schema.passes import PASSES, is_wanted
from edgel.schema.root import Root
from edgel.store.log.state import Commit, State
from edgel.store.store import Store

Roots = Callable[[State], Sequence[Root]]
"""Evaluated at commit time, so that a folder which was forgotten meanwhile stays out."""


def request_index(
    store: Store,
    roots_in: Roots,
    *,
    retry_failed: bool = False,
    adds_roots: bool = False,
    emptied: Sequence[str] = (),
    unattended: Collection[int] = (),
) -> Job:
    """Index some roots and the known ones inside them. `unattended` jobs are not waited for.

    The `emptied` folders are not taken to be offline if they are empty.
    """

    def decide(state: State) -> Commit:
        given = [root.replace(paused=None) for root in roots_in(state)]
        paths, model = [root.path for root in given], any(root.model for root in given)
        inner = [
            root.replace(model=model, paused=None)
            for path, root in state.roots.items()
            if path not in paths and is_within(path, paths)
        ]
        asked = {"adds": paths if adds_roots else [], "emptied": list(emptied)}
        request = _index_job(state, given, inner).replace(
            retry_failed=retry_failed, request={name: each for name, each in asked.items() if each}
        )
        job = admitted(request, state, _before(request, state, unattended))
        roots = {root.path: root for root in (*given, *inner)}
        unwanted = [
            older.ended("cancelled", "Its folders are now indexed without this pass.")
            for older in state.active_jobs
            if older.kind in PASSES[1:]
            and all(p in roots and not is_wanted(older.kind, roots[p]) for p in older.paths)
        ]
        return Commit(jobs=(*unwanted, job), roots=tuple(roots.values()))

    return begin(store, decide)


def request_watched(store: Store, paths: Collection[str], restless: Collection[str] = ()) -> Job:
    """A watcher's rescan. It reads the `restless` files, which never stop changing, as they are."""

    def decide(state: State) -> Commit:
        roots = [
            r for r in state.roots.values() if r.paused != "index" and is_within(r.path, paths)
        ]
        request = _index_job(state, roots).replace(watched=True, request={"restless": [*restless]})
        return Commit(jobs=(admitted(request, state, _before(request, state, ())),))

    return begin(store, decide)


def later_pass(kind: JobKind, working_in: tuple[str, ...], job: Job, state: State) -> Job:
    """The job that goes on with the roots of `job`."""
    roots = tuple(root.for_job() for root in state.roots_at(job.paths))
    request = Job(kind=kind, roots=roots, working_in=working_in, retry_failed=job.retry_failed)
    return admitted(request, state, _sharing_a_root(request, state))


def request_forget(store: Store, folder: str, files: Sequence[str] = ()) -> Job:
    """Forget a folder, or some `files` in it. Newer jobs that index it wait.

    Older ones are stopped, unless only some uploads go: those jobs leave out the deleted files.
    """
    request: dict[str, Any] = {"folder": folder, "files": [*files]} if files else {"folder": folder}

    def decide(state: State) -> Commit:
        removal = removal_of(store, state, store.snapshot().catalogue, folder, files)
        stops_jobs = removal.roots or not (files or is_upload(store, folder))
        kept = {path for path in state.roots if is_within(path, [folder])} - {*removal.roots}
        stopped = [
            job.ended("cancelled", f"The job was stopped to forget {folder}.")
            for job in state.active("index")
            if stops_jobs and _overlaps(folder, {*job.paths} - kept)
        ]
        # Join a repeated request: a second job would fail, or also remove the inner roots.
        for job in state.active("forget"):
            if job.request == request and stops_jobs and not stopped:
                return Commit(jobs=(job.replace(merged=job.merged + 1),))
        job = admitted(Job(kind="forget", request=request), state)
        return Commit(jobs=(*stopped, job))

    return begin(store, decide)


def request_result(store: Store, kind: JobKind, request: Mapping[str, Any]) -> Job:
    """While the library is unchanged, the same request gets the same job and its result."""
    # Through JSON, so that it compares equal to a request that was read from the log.
    asked = Job.from_json(Job(kind=kind, request=dict(request)).to_json())

    def same_request(state: State) -> list[Job]:
        return [j for j in state.jobs.values() if (j.kind, j.request) == (kind, asked.request)]

    state = store.state()
    for job in reversed(same_request(state)):
        # Duplicates with notes may lack what was offline. Groups need nothing but the store.
        has_gaps = kind == "duplicates" and job.notes
        complete = job.state == "done" and not has_gaps and has_result(store, job)
        if job.edition == state.edition and (job.active or complete):
            return job

    def decide(state: State) -> Commit:
        earlier = [job for job in same_request(state) if job.active]
        job = admitted(asked, state, earlier)
        return Commit(jobs=(job.replace(edition=state.edition),))

    return begin(store, decide)


def request_again(store: Store, job: Job) -> Job:
    """A new job for the rest of a stopped one. What that one committed is not done again."""
    if job.kind == "forget":
        return request_forget(store, **job.request)
    if job.kind in ("duplicates", "groups"):
        return request_result(store, job.kind, job.request)

    def roots(state: State) -> list[Root]:
        if kept := state.roots_at(job.paths):
            return kept
        raise NotFound(f"The folders of job {job.id} are no longer in the library.")

    return request_index(store, roots, retry_failed=job.retry_failed)


def _index_job(state: State, given: Sequence[Root], inner: Sequence[Root] = ()) -> Job:
    roots = tuple({root.path: root.for_job() for root in (*given, *inner)}.values())
    seen = tuple(root.path for root in given if holds_anything(root.path))
    busy = tuple(root.path for root in roots if _has_work(root, state))
    return Job(roots=roots, seen=seen, working_in=busy)


def _has_work(root: Root, state: State) -> bool:
    """Whether it is plain, without a scan, that a root is not fully indexed."""
    if not (known := state.roots.get(root.path)) or known.paused:
        return True
    busy = any(root.path in (job.working_in or ()) for job in state.active("index"))
    return busy or root.model > known.model or root.words > known.words


def _before(request: Job, state: State, unattended: Collection[int]) -> list[Job]:
    forgets = [j for j in state.active("forget") if _overlaps(j.request["folder"], request.paths)]
    return forgets + [job for job in _sharing_a_root(request, state) if job.id not in unattended]


def _sharing_a_root(request: Job, state: State) -> list[Job]:
    return [job for job in state.active(request.kind) if {*job.paths} & {*request.paths}]


def _overlaps(folder: str, paths: Collection[str]) -> bool:
    return is_within(folder, paths) or any(is_within(path, [folder]) for path in paths)

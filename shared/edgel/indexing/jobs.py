"""A job's life in the log: its beginning, its updates and its end."""

import glob
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from edgel.errors import BadInput, JobFailed, NotFound
from edgel.indexing.walk import holds_anything
from edgel.paths import is_within
from edgel.schema.job import Job
from edgel.schema.root import Root
from edgel.store.state import Commit, SegmentEntry, State
from edgel.store.store import Store
from edgel.store.sweep import discard


def descriptor_versions() -> tuple[str, ...]:
    from edgel.descriptors.registry import ALL

    return tuple(descriptor.key for descriptor in ALL)


def folder_of(store: Store, job: int) -> Path:
    """Where a job keeps its working files until it ends."""
    return store.path / "jobs" / str(job)


def root_for(
    state: State,
    path: str,
    model: bool,
    exclude: Sequence[str] | None,
    links_within: Sequence[str] | None,
) -> Root:
    """The root that indexing `path` makes. What was excluded before stays so, unless told."""
    if path not in state.roots:
        _require_folder(path)
    around = [root for _, root in sorted(state.roots.items()) if is_within(path, [root.path])]
    if exclude is None:
        patterns = around[-1].exclude if around else ()
    else:
        patterns = tuple(_anchored(pattern, path) for pattern in exclude if pattern.strip("/"))
    within = None if links_within is None else (path, *links_within)
    inside = [f for outer in around for f in outer.forgotten if f != path and is_within(f, [path])]
    root = state.roots.get(path, Root(path=path, forgotten=tuple(inside)))
    return root.replace(model=model, exclude=patterns, links_within=within)


def _require_folder(path: str) -> None:
    try:
        os.scandir(path).close()
    except FileNotFoundError:
        raise NotFound(f"There is no folder {path}. Check its spelling and its drive.") from None
    except NotADirectoryError:
        raise BadInput(f"{path} is a file. Give the folder that holds it.") from None
    except OSError as error:
        raise BadInput(f"Cannot read the folder {path}: {error.strerror}.") from None


def require_readable(folders: Iterable[str]) -> None:
    for folder in folders:
        if not holds_anything(folder):
            raise JobFailed(f"The folder {folder} is missing, empty or unreadable.")


def _anchored(pattern: str, root: str) -> str:
    pattern = pattern.rstrip("/").removeprefix("**/").removesuffix("/**")
    return os.path.normpath(os.path.join(glob.escape(root), pattern)) if "/" in pattern else pattern


def begin(store: Store, roots: Sequence[Root], retry_failed: bool, watched: bool) -> Job:
    """Record a new job on `roots` and on the known roots inside them."""
    given = {root.path: root for root in roots}
    model = any(root.model for root in roots)
    inner = [
        root.replace(model=model)
        for path, root in store.state().roots.items()
        if path not in given and is_within(path, given)
    ]
    job = Job(
        id=0,
        roots=(*given.values(), *inner),
        started=time.time(),
        retry_failed=retry_failed,
        watched=watched,
        seen=tuple(filter(holds_anything, given)),
        descriptors=descriptor_versions(),
    )

    def decide(state: State) -> Commit:
        # A folder that was forgotten since the watcher looked at it must stay forgotten.
        kept = tuple(root for root in job.roots if not watched or root.path in state.roots)
        return Commit(
            jobs=(job.replace(id=state.commit + 1, roots=kept),), roots=() if watched else kept
        )

    state = store.commit(decide)
    assert state
    return state.jobs[state.commit]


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

    committed = store.commit(if_active)
    if not committed:
        discard(store, added)
    return bool(committed)


def cancel(store: Store, job: int, reason: str | None = None) -> None:
    """Without a reason, it is the user's wish."""
    advance(store, job, lambda now, _: Commit(jobs=(now.ended("cancelled", reason),)))


def fail(store: Store, job: int, reason: str) -> None:
    advance(store, job, lambda now, _: Commit(jobs=(now.ended("failed", reason),)))

"""The chain of passes: the commit that ends one begins the next that has work."""

from collections.abc import Callable
from functools import partial

from edgel.indexing import text_pass
from edgel.indexing.asking import Due, to_describe
from edgel.indexing.parts.due import Chunks, due_chunks
from edgel.jobs.kind import Ending, Work
from edgel.jobs.requests import later_pass
from edgel.schema.job import Job, JobKind
from edgel.schema.passes import PASSES
from edgel.store.log.state import Commit, State
from edgel.store.snapshot import Snapshot

# What each later pass has to do in a job's roots.
_DUE: dict[JobKind, Callable[[State, Snapshot, Job], Due | Chunks]] = {
    "parts": due_chunks,
    "describe": to_describe,
    "text": text_pass.due,
}


def end_of_pass(work: Work) -> Ending:
    """Its commit has the ended job, and then the next if there is one."""
    now = work.store.state_and_snapshot()
    for kind in PASSES[PASSES.index(work.job.kind) + 1 :]:
        if roots := _DUE[kind](*now, work.job).roots:
            return Ending(commit=partial(_followed_by, kind, roots))
    return Ending()


def _followed_by(kind: JobKind, roots: tuple[str, ...], done: Job, state: State) -> Commit:
    following = later_pass(kind, roots, done, state)
    return Commit(jobs=(done.replace(next=following.id), following))

"""A job as the log records it, and as users follow it."""

import time
from collections import Counter
from typing import Any, Literal, Self

from edgel import errors
from edgel.schema.record import Record
from edgel.schema.root import Root

JobKind = Literal["index", "parts", "describe", "text", "duplicates", "groups", "forget"]
# Older jobs are read from the log when asked for; these many of each kind are always at hand.
ENDED_JOBS_LISTED = 10


class Counts(Record):
    """How many files a job found in each condition."""

    added: int = 0
    changed: int = 0
    moved: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0
    described: int = 0
    """How many pictures had to be decoded, whatever their condition."""

    def plus(self, **more: int) -> Self:
        return self.replace(**{name: getattr(self, name) + count for name, count in more.items()})


class Job(Record):
    """Long work that is recorded in the store, so that it survives a restart."""

    id: int = 0
    """The number of its first commit, which is also the generation of its files' rows."""
    kind: JobKind = "index"
    """Of the later passes of indexing, `describe` makes pictures searchable by words, and `text`
    reads the text in them."""
    roots: tuple[Root, ...] = ()
    request: dict[str, Any] = {}
    """What was asked for, in the fields of the job's kind."""
    state: Literal["planning", "running", "done", "failed", "cancelled"] = "planning"
    started: float = 0
    finished: float | None = None
    files: int = 0
    """How many files, pictures or pairs there are to work through."""
    files_done: int = 0
    download_bytes: int = 0
    """The size of the model that the job is downloading, if it is."""
    download_bytes_done: int = 0
    counts: Counts = Counts()
    notes: tuple[str, ...] = ()
    error: str | None = None
    error_type: str | None = None
    """The class in `edgel.errors`, if the request was at fault."""
    after: tuple[int, ...] = ()
    """Older jobs on the same pictures, which go first."""
    next: int | None = None
    """The job of the next pass of indexing, if one follows."""
    retry_failed: bool = False
    watched: bool = False
    """Whether it leaves files that are still being written to a later job."""
    postponed: int = 0
    """How many files are worth another try although they have not changed."""
    seen: tuple[str, ...] = ()
    """The roots that held something for the node that started the job."""
    descriptors: tuple[str, ...] = ()
    """The descriptor versions of that node. A worker with others declines."""
    release: tuple[int, ...] = ()
    """That node's version of Edgel. An older one declines, and a newer one plans the job again."""
    edition: str | None = None
    """The state of the library that a job with a result was asked about."""
    merged: int = 0
    """How many later requests it serves too."""
    merging: bool = True
    """Whether a request that comes now may still join it."""
    working_in: tuple[str, ...] | None = None
    """The roots in which its plan has work. Before that, those that are known to have some."""
    round: int = 0
    """A job may be planned again, from what its batches have found."""
    plan: str | None = None
    result: str | None = None
    """The checksum of the result that it left."""
    batches: int = 0
    done_below: int = 0
    done_above: tuple[int, ...] = ()

    @property
    def active(self) -> bool:
        return self.state in ("planning", "running")

    @property
    def paths(self) -> list[str]:
        return [root.path for root in self.roots]

    def ended(
        self, state: Literal["done", "failed", "cancelled"], error: str | None = None
    ) -> Self:
        return self.replace(state=state, error=error, finished=time.time(), done_above=())

    def failure(self) -> errors.EdgelError:
        """What to raise for a job that failed or was cancelled."""
        message = self.error or "The job was cancelled. What it had done is kept."
        return getattr(errors, self.error_type or "JobFailed", errors.JobFailed)(message)

    def has_done(self, batch: int) -> bool:
        return batch < self.done_below or batch in self.done_above

    def with_done(self, batch: int) -> Self:
        done, below = {*self.done_above, batch}, self.done_below
        while below in done:
            done.remove(below)
            below += 1
        return self.replace(done_below=below, done_above=tuple(sorted(done)))

    def with_notes(self, *notes: str) -> Self:
        return self.replace(notes=tuple(dict.fromkeys((*self.notes, *notes))))


def without_old(jobs: dict[int, Job]) -> dict[int, Job]:
    """The active jobs, and the last few of each kind that have ended."""
    newer: Counter[JobKind] = Counter()
    old = set()
    ended = [job for job in jobs.values() if job.finished]
    for job in sorted(ended, key=lambda job: (job.finished, job.id), reverse=True):
        newer[job.kind] += 1
        if newer[job.kind] > ENDED_JOBS_LISTED:
            old.add(job.id)
    return {number: job for number, job in jobs.items() if number not in old}

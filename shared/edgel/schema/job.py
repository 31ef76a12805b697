"""A job as the log records it, and as users follow it."""

import time
from typing import Literal, Self

from edgel.schema.record import Record
from edgel.schema.root import Root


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
    """An indexing job."""

    id: int
    """The number of its first commit, which is also its generation."""
    roots: tuple[Root, ...]
    state: Literal["planning", "running", "done", "failed", "cancelled"] = "planning"
    started: float
    finished: float | None = None
    retry_failed: bool = False
    watched: bool = False
    """Whether it leaves files that are still being written to a later job."""
    seen: tuple[str, ...] = ()
    """The roots that held something for the node that started the job."""
    descriptors: tuple[str, ...] = ()
    """The descriptor versions of that node. A worker with others declines."""
    plan: str | None = None
    files: int = 0
    """How many files must be read."""
    files_done: int = 0
    postponed: int = 0
    """How many files are worth another try although they have not changed."""
    batches: int = 0
    done_below: int = 0
    done_above: tuple[int, ...] = ()
    counts: Counts = Counts()
    notes: tuple[str, ...] = ()
    error: str | None = None

    @property
    def active(self) -> bool:
        return self.state in ("planning", "running")

    def ended(
        self, state: Literal["done", "failed", "cancelled"], error: str | None = None
    ) -> Self:
        return self.replace(state=state, error=error, finished=time.time(), done_above=())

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

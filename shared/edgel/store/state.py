"""What a commit says, and the state that the commits add up to."""

import time
from typing import Literal, Self

from edgel.record import Record

TableName = Literal["files", "pictures", "thumbnails"]
FINISHED_JOBS_KEPT = 20


class SegmentEntry(Record):
    name: str
    """The segment's path inside the store."""
    table: TableName
    descriptors: tuple[str, ...] = ()
    rows: int
    size: int
    sha256: str


class Root(Record):
    """A folder of the library, with the options that its rescans repeat."""

    path: str
    exclude: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()
    """Folders inside it that were taken out of the library."""
    model: bool = True
    links_within: tuple[str, ...] | None = None
    """Links are followed only into these folders; with None, anywhere."""
    mounts: tuple[str, ...] = ()
    """Mount points and linked folders inside it. Their pictures outlive their absence."""
    offline: tuple[str, ...] = ()
    """The root itself, or folders inside it, that the last scan could not see."""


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
        return self.but(**{name: getattr(self, name) + count for name, count in more.items()})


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
        return self.but(state=state, error=error, finished=time.time(), done_above=())

    def has_done(self, batch: int) -> bool:
        return batch < self.done_below or batch in self.done_above

    def with_done(self, batch: int) -> Self:
        done, below = {*self.done_above, batch}, self.done_below
        while below in done:
            done.remove(below)
            below += 1
        return self.but(done_below=below, done_above=tuple(sorted(done)))

    def with_notes(self, *notes: str) -> Self:
        return self.but(notes=tuple(dict.fromkeys((*self.notes, *notes))))


class Commit(Record):
    """One atomic change. Jobs and roots are given whole, and replace their earlier selves."""

    time: float = 0
    added: tuple[SegmentEntry, ...] = ()
    retired: tuple[str, ...] = ()
    rearranges: bool = False
    """True for a compaction, which changes no search result."""
    swept: tuple[str, ...] = ()
    jobs: tuple[Job, ...] = ()
    roots: tuple[Root, ...] = ()
    forgotten: tuple[str, ...] = ()
    purge_due: bool | None = None
    dismissed: tuple[tuple[str, ...], ...] = ()


class State(Record):
    commit: int = 0
    version: str = ""
    """The last commit that changed what a search can find: its number, and its time, because a
    store that is restored from a backup gives the same numbers to other commits."""
    segments: tuple[SegmentEntry, ...] = ()
    retired: dict[str, float] = {}
    """Segments that await deletion, with the time of their retirement."""
    jobs: dict[int, Job] = {}
    roots: dict[str, Root] = {}
    purge_due: bool = False
    """Whether forgotten pictures still take up space."""
    dismissed: tuple[tuple[str, ...], ...] = ()
    """Sets of picture ids that the user said are not duplicates."""

    @property
    def active_jobs(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.active]

    def after(self, commit: Commit) -> Self:
        number = self.commit + 1
        changes_content = (commit.added or commit.retired) and not commit.rearranges
        kept = tuple(entry for entry in self.segments if entry.name not in commit.retired)
        swept = set(commit.swept)
        waiting = {name: at for name, at in self.retired.items() if name not in swept}
        roots = {path: root for path, root in self.roots.items() if path not in commit.forgotten}
        return self.but(
            commit=number,
            version=f"{number}@{commit.time}" if changes_content else self.version,
            segments=kept + commit.added,
            retired=waiting | dict.fromkeys(commit.retired, commit.time),
            jobs=_without_old(self.jobs | {job.id: job for job in commit.jobs}),
            roots=roots | {root.path: root for root in commit.roots},
            purge_due=self.purge_due if commit.purge_due is None else commit.purge_due,
            dismissed=self.dismissed + commit.dismissed,
        )


def _without_old(jobs: dict[int, Job]) -> dict[int, Job]:
    finished = sorted((job.finished, job.id) for job in jobs.values() if job.finished)
    old = {number for _, number in finished[:-FINISHED_JOBS_KEPT]}
    return {number: job for number, job in jobs.items() if number not in old}

"""What a commit says, and the state that the commits add up to."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from edgel.paths import is_within
from edgel.schema.job import Job, JobKind, without_old
from edgel.schema.record import Record
from edgel.schema.root import Root

FORMAT = 3
TableName = Literal["files", "pictures", "thumbnails", "vectors", "pairs", "facts", "text", "parts"]
# The tables of cached comparisons. No search reads them, and they can be recomputed.
FINDINGS: tuple[TableName, ...] = ("pairs", "facts")


class SegmentEntry(Record):
    name: str
    """The segment's path inside the store."""
    table: TableName
    topic: str = ""
    """`vectors`, `pairs` and `facts` hold a table for each topic, such as `verdicts@1`."""
    descriptors: tuple[str, ...] = ()
    rows: int
    size: int
    sha256: str
    home: str | None = None
    """The store's path when the segment was written, if it lists files inside the store."""

    def has_moved_to(self, store: Path) -> bool:
        return self.home not in (None, str(store))


class Commit(Record):
    """One atomic change. Each job and root in it replaces the earlier record entirely."""

    format: int = 1
    """The commits of format 1 lack this field."""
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
    withdrawn: tuple[tuple[str, ...], ...] = ()
    """Dismissals that the user takes back, each exactly as it was given."""
    incomplete: tuple[str, ...] = ()
    lost: tuple[str, ...] | None = None
    restates: "State | None" = None
    """The whole state, after a migration or a repair. Earlier commits are then ignored."""

    @classmethod
    def restating(cls, state: "State", dropped: tuple[str, ...] = ()) -> Self:
        """A commit with the whole state. `added` and `retired` serve outside readers of the log."""
        return cls(restates=state.replace(format=FORMAT), added=state.segments, retired=dropped)


class State(Record):
    format: int = FORMAT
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
    incomplete: dict[str, int] = {}
    """Folders that may have lost pictures to damage, with the number of the repair's commit.
    Each stays here until a later job has read it."""
    lost: tuple[str, ...] = ()
    """What a repair could not recover. It is kept until a repair has told the user."""

    @property
    def edition(self) -> str:
        """Changes with the library's content, and with which of its folders are offline."""
        offline = [(root.path, root.offline) for root in self.roots.values()]
        return hashlib.sha256(ascii((self.version, offline)).encode()).hexdigest()[:16]

    @property
    def active_jobs(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.active]

    def active(self, kind: JobKind) -> list[Job]:
        return [job for job in self.active_jobs if job.kind == kind]

    def roots_at(self, paths: Iterable[str]) -> list[Root]:
        """Those of these roots that the library still has."""
        return [self.roots[path] for path in paths if path in self.roots]

    def covers(self, path: str) -> bool:
        """Whether a path lies in one of the library's folders, and in no forgotten part of it."""
        around = [root for root in self.roots.values() if is_within(path, [root.path])]
        return any(not is_within(path, root.forgotten) for root in around)

    def after(self, commit: Commit) -> "State":
        number = self.commit + 1
        if commit.restates:
            return commit.restates.replace(commit=number)
        retired = [entry for entry in self.segments if entry.name in commit.retired]
        searched = any(entry.table not in FINDINGS for entry in (*commit.added, *retired))
        changes_content = searched and not commit.rearranges
        dismissed = tuple(ids for ids in self.dismissed if ids not in commit.withdrawn)
        kept = tuple(entry for entry in self.segments if entry.name not in commit.retired)
        swept = set(commit.swept)
        waiting = {name: at for name, at in self.retired.items() if name not in swept}
        roots = {path: root for path, root in self.roots.items() if path not in commit.forgotten}
        state = self.replace(
            format=min(self.format, commit.format),
            commit=number,
            segments=kept + commit.added,
            retired=waiting | dict.fromkeys(commit.retired, commit.time),
            jobs=without_old(self.jobs | {job.id: job for job in commit.jobs}),
            roots=roots | {root.path: root for root in commit.roots},
            purge_due=self.purge_due if commit.purge_due is None else commit.purge_due,
            dismissed=dismissed + commit.dismissed,
            lost=self.lost if commit.lost is None else commit.lost,
        )
        incomplete = dict.fromkeys(commit.incomplete, number) | {
            folder: since
            for folder, since in self.incomplete.items()
            if state.covers(folder) and not any(_has_read(j, folder, since) for j in commit.jobs)
        }
        if changes_content or incomplete != self.incomplete:
            return state.replace(incomplete=incomplete, version=f"{number}@{commit.time}")
        return state


def _has_read(job: Job, folder: str, since: int) -> bool:
    """Whether a job that began after a commit has found a root or a mount online, and is done."""
    mounts = [mount for root in job.roots for mount in root.mounts if mount not in root.offline]
    done = job.kind == "index" and job.id > since and job.state == "done"
    return done and folder in (*job.seen, *mounts)

"""What a commit says, and the state that the commits add up to."""

from typing import Literal, Self

from edgel.paths import is_within
from edgel.schema.job import Job, without_old
from edgel.schema.record import Record
from edgel.schema.root import Root

TableName = Literal["files", "pictures", "thumbnails", "vectors", "pairs", "facts"]
# What Edgel has worked out about pictures. No search reads these tables.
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
    withdrawn: tuple[tuple[str, ...], ...] = ()
    """Dismissals that the user takes back, each exactly as it was given."""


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

    def covers(self, path: str) -> bool:
        """Whether a path lies in one of the library's folders, and in no forgotten part of it."""
        around = [root for root in self.roots.values() if is_within(path, [root.path])]
        return any(not is_within(path, root.forgotten) for root in around)

    def after(self, commit: Commit) -> Self:
        number = self.commit + 1
        retired = [entry for entry in self.segments if entry.name in commit.retired]
        searched = any(entry.table not in FINDINGS for entry in (*commit.added, *retired))
        changes_content = searched and not commit.rearranges
        dismissed = tuple(ids for ids in self.dismissed if ids not in commit.withdrawn)
        kept = tuple(entry for entry in self.segments if entry.name not in commit.retired)
        swept = set(commit.swept)
        waiting = {name: at for name, at in self.retired.items() if name not in swept}
        roots = {path: root for path, root in self.roots.items() if path not in commit.forgotten}
        return self.replace(
            commit=number,
            version=f"{number}@{commit.time}" if changes_content else self.version,
            segments=kept + commit.added,
            retired=waiting | dict.fromkeys(commit.retired, commit.time),
            jobs=without_old(self.jobs | {job.id: job for job in commit.jobs}),
            roots=roots | {root.path: root for root in commit.roots},
            purge_due=self.purge_due if commit.purge_due is None else commit.purge_due,
            dismissed=dismissed + commit.dismissed,
        )

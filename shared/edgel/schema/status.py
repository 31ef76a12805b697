"""What the library holds, and who works on it."""

from typing import Literal

from edgel.schema.job import Job
from edgel.schema.problems import Failure, FailureGroup
from edgel.schema.record import Record
from edgel.schema.skipped import Skipped

Queue = Literal["index", "query"]
QUEUES: tuple[Queue, ...] = ("index", "query")


class Worker(Record):
    name: str
    queues: tuple[Queue, ...]
    processes: int


class RunnerStatus(Record):
    """Who is there to do the work."""

    runner: Literal["local", "celery"]
    workers: tuple[Worker, ...]
    waiting: dict[Queue, int] = {}
    """How many tasks wait in each queue."""
    interrupted: tuple[int, ...] = ()
    """Unfinished jobs that nobody is working on."""


class Folder(Record):
    path: str
    images: int
    exclude: tuple[str, ...]
    """The patterns, and the forgotten folders inside it."""
    offline: tuple[str, ...]
    """The folder itself, or folders inside it, that the last scan could not see."""
    empty: tuple[str, ...]
    """Those of `offline` that are there and empty. Confirming that removes their pictures."""
    leaving: int
    """How many pictures forgetting it takes out: those of folders added inside it stay."""
    words: bool
    """Whether its pictures are made searchable by words."""
    videos: bool
    documents: bool
    """Whether its PDFs are indexed."""
    ocr: bool
    """Whether the text in them is read."""
    paused: str | None
    """The kind of job that was cancelled here. It rests until a rescan or a resume."""


class Status(Record):
    store: str
    uploads: str
    """The folder in which uploads are kept."""
    images: int
    without_model: int
    """How many of the images lack the embedding."""
    without_words: int
    """How many of the images a search by words does not cover, or not all of their parts."""
    without_text: int
    """How many of the images have not been looked at for text, or not all of their pages."""
    text_failed: int
    """How many of the images have text that could not be read."""
    edition: str
    """Changes whenever the answer to a search may."""
    failed_count: int
    failed_groups: list[FailureGroup]
    """Every reason, the most common first."""
    failed: list[Failure]
    """All, or as many as were asked for, taken from every group."""
    incomplete_count: int
    incomplete: list[Failure]
    """The files that are cut off, and were indexed by the part that is there."""
    videos: int
    """How many videos the last scans passed over: as asked, or for lack of the formats extra."""
    skipped: list[Skipped]
    """All that they passed over, by reason."""
    folders: list[Folder]
    jobs: list[Job]
    """The unfinished jobs and the last few of each kind, newest first."""
    interrupted: tuple[int, ...]
    """The unfinished jobs that nobody is working on."""
    runner: str
    workers: tuple[Worker, ...]
    waiting: dict[Queue, int]
    """How many tasks wait in each queue."""
    needs_rescan: tuple[str, ...] = ()
    """Folders that may lack pictures since the store was damaged, until they are rescanned."""
    purge_due: bool = False
    """Whether the store still holds features and thumbnails of forgotten pictures."""
    problem: str | None = None
    """Why the workers cannot be reached, if they cannot."""

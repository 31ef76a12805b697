"""What the library holds, and what is being done to it."""

import os

import numpy as np

from edgel.record import Record
from edgel.runners.protocol import Crew, Queue, Worker
from edgel.store.browsing import FolderIndex
from edgel.store.state import Job
from edgel.store.store import Store


class Failure(Record):
    path: str
    reason: str


class Folder(Record):
    path: str
    images: int
    exclude: tuple[str, ...]
    """The patterns, and the forgotten folders inside it."""
    offline: tuple[str, ...]
    """The folder itself, or folders inside it, that the last scan could not see."""


class Status(Record):
    store: str
    images: int
    without_model: int
    """How many of the images lack the embedding."""
    failed_count: int
    failed: list[Failure]
    folders: list[Folder]
    jobs: list[Job]
    """The unfinished jobs and the last finished ones, newest first."""
    interrupted: tuple[int, ...]
    """The unfinished jobs that nobody is working on."""
    runner: str
    workers: tuple[Worker, ...]
    waiting: dict[Queue, int]
    """How many tasks wait in each queue."""
    problem: str | None = None
    """Why the workers cannot be reached, if they cannot."""


def status_of(store: Store, crew: Crew, most_failed: int | None) -> Status:
    from edgel.descriptors.embedding import EMBEDDING

    state, snapshot = store.state_and_snapshot()
    catalogue, index = snapshot.catalogue, FolderIndex.of(snapshot)
    failed = np.flatnonzero(catalogue.listed & ~catalogue.indexed)
    reasons = map(os.fsdecode, catalogue.take_bytes("reason", failed[:most_failed]))
    failures = sorted(zip(catalogue.paths(failed[:most_failed]), reasons, strict=True))
    lacking = ~snapshot.pictures.having(EMBEDDING.key)
    folders = [
        Folder(
            path=path,
            images=sum(index.under(path).values()),
            exclude=root.exclude + root.forgotten,
            offline=root.offline,
        )
        for path, root in sorted(state.roots.items())
    ]
    return Status(
        store=str(store.path),
        images=int(np.count_nonzero(catalogue.indexed)),
        without_model=int(snapshot.file_counts[lacking].sum()) if lacking.any() else 0,
        failed_count=len(failed),
        failed=[Failure(path=path, reason=reason) for path, reason in failures],
        folders=folders,
        jobs=[state.jobs[number] for number in sorted(state.jobs, reverse=True)],
        **dict(crew),
    )

"""A journal of one attempt at a step. After a crash it tells which file was being processed."""

import faulthandler
import os
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from edgel.errors import JobFailed
from edgel.settings import settings
from edgel.store.disk import delete, read_if_there, writing_to
from edgel.store.store import Store

# A process may be killed for reasons unrelated to its file, so one crash is not enough.
DEATHS_TO_BLAME_A_FILE = 3
# Suspending the machine also causes a timeout, so one is not enough.
TIMEOUTS_TO_BLAME_A_FILE = 2
DEATHS_TO_GIVE_UP = 10

Stage = Literal["read", "decode", "other"]


class Crash(NamedTuple):
    stage: Stage
    reason: str


class Attempt:
    def __init__(self, journal: int, crashes: dict[int, Crash]) -> None:
        self._journal = journal
        self.crashes = crashes
        """The files to skip because they crashed earlier attempts, by position in the batch."""

    @contextmanager
    def at(self, stage: Stage, position: int) -> Iterator[None]:
        """Record the current file, and exit the process if it exceeds its time limit.

        Python cannot interrupt a decoder that hangs in C, but faulthandler's watchdog can.
        """
        os.write(self._journal, f"@{stage} {position}\n".encode())
        self.renew()
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            os.write(self._journal, b"@other 0\n")

    def renew(self) -> None:
        """Begin the time limit again, since a long file has made progress."""
        limit = settings().max_seconds_per_file
        faulthandler.dump_traceback_later(limit, file=self._journal, exit=True)


@contextmanager
def attempt_at(store: Store, folder: Path, name: str) -> Iterator[Attempt]:
    """The journal is deleted on exit, so only a crashed attempt leaves one."""
    crashes = _crashes(map(read_if_there, folder.glob(f"{name}.*")))
    path = folder / f"{name}.{uuid.uuid4().hex}"
    with writing_to(store.path):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("ab", buffering=0) as journal:
                journal.write(b"@other 0\n")
                yield Attempt(journal.fileno(), crashes)
        finally:
            delete(path)


def _crashes(journals: Iterable[bytes | None]) -> dict[int, Crash]:
    crashes = {}
    deaths: Counter[int | None] = Counter()
    timeouts: Counter[int] = Counter()
    for journal in filter(None, journals):
        text = journal.decode(errors="replace")
        if not (marks := re.findall(r"^@(\w+) (\d+)$", text, re.MULTILINE)):
            continue
        stage, position = marks[-1][0], int(marks[-1][1])
        if stage == "other":
            deaths[None] += 1
        elif "Timeout (" in text:
            limit = f"{settings().max_seconds_per_file:g} seconds (EDGEL_MAX_SECONDS_PER_FILE)"
            timeouts[position] += 1
            if timeouts[position] >= TIMEOUTS_TO_BLAME_A_FILE:
                crashes[position] = Crash(stage, f"took over {limit} to {stage}")
        else:
            deaths[position] += 1
            if deaths[position] >= DEATHS_TO_BLAME_A_FILE:
                crashes[position] = Crash(stage, f"crashes the process that tries to {stage} it")
    if deaths[None] >= DEATHS_TO_GIVE_UP:
        raise JobFailed("The job's process keeps dying. It may be short of memory.")
    return crashes

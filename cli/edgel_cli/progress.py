"""A job's progress on stderr: a bar in a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from edgel.text import say

if TYPE_CHECKING:
    from edgel.schema.job import Job

LOG_EVERY_SECONDS = 10
ACTIVITIES = {
    "index": ("Indexing", "files"),
    "parts": ("Reading videos, pages and long pictures", "pieces"),
    "describe": ("Describing for search by words", "pictures"),
    "text": ("Reading text", "pictures"),
    "duplicates": ("Looking for duplicates", "comparisons"),
    "groups": ("Grouping", "pictures"),
    "forget": ("Forgetting", "files"),
}


class _Phase(NamedTuple):
    activity: str
    unit: str
    done: int
    total: int


def _phase_of(job: "Job") -> _Phase:
    if job.download_bytes_done < job.download_bytes:
        megabytes = job.download_bytes_done // 10**6, job.download_bytes // 10**6
        return _Phase("Downloading a model", "MB", *megabytes)
    if job.download_bytes and job.state == "planning":
        return _Phase("Converting the model", "", 0, 0)
    return _Phase(*ACTIVITIES[job.kind], job.files_done, job.files)


class JobProgress(ExitStack):
    """A command whose result repeats the job's notes turns `says_notes` off."""

    def __init__(self, says_notes: bool = True) -> None:
        super().__init__()
        self._says_notes = says_notes
        self._notes: set[str] = set()
        self._first: tuple[_Phase, float] | None = None
        self._logged_at = time.monotonic()

    def __call__(self, job: "Job") -> None:
        if self._says_notes:
            say(*(note for note in job.notes if note not in self._notes))
            self._notes.update(job.notes)
        if not job.active:
            return
        phase, now = _phase_of(job), time.monotonic()
        if not self._first or self._first[0].activity != phase.activity or not self._first[0].total:
            self._first = phase, now
        text = phase.activity + _pace(phase, phase.done - self._first[0].done, now - self._first[1])
        if sys.stderr.isatty():
            self._draw(description=text, completed=phase.done, total=phase.total or None)
        elif now - self._logged_at > LOG_EVERY_SECONDS:
            self._logged_at = now
            say(text)

    @cached_property
    def _draw(self) -> Callable[..., None]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        columns = BarColumn(20), "{task.description}"
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        return partial(bar.update, self.enter_context(bar).add_task("", total=None))


def _pace(phase: _Phase, seen_done: int, seconds: float) -> str:
    if not phase.total:
        return ""
    done = f": {phase.done:,} of {phase.total:,} {phase.unit}"
    if seen_done <= 0 or not seconds:
        return done
    rate = seen_done / seconds
    left = timedelta(seconds=round((phase.total - phase.done) / rate))
    return f"{done}, {rate:,.{int(rate < 10)}f} a second, {left} left"


@contextmanager
def working(message: str) -> Iterator[Callable[[int, int], None]]:
    """A spinner in a terminal. It yields a function that shows how much is done, of how much."""
    from rich.console import Console

    with Console(stderr=True).status(message) as spinner:
        yield lambda done, total: spinner.update(f"{message}: {done:,} of {total:,}")

"""A job's progress on stderr: a bar in a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from edgel_cli.output import say

if TYPE_CHECKING:
    from edgel.schema.job import Job

LOG_EVERY_SECONDS = 10


class _Meter:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._notes: set[str] = set()
        self._running_since: float | None = None
        self._logged_at = time.monotonic()
        self._draw: Callable[[Job, str], None] | None = None

    def __call__(self, job: "Job") -> None:
        say(*(note for note in job.notes if note not in self._notes))
        self._notes.update(job.notes)
        # No bar is drawn during planning, when the model's download may be drawing its own.
        if job.state != "running" or not job.files:
            return
        now = time.monotonic()
        self._running_since = self._running_since or now
        text = _pace(job, now - self._running_since)
        if sys.stderr.isatty():
            self._draw = self._draw or self._bar()
            self._draw(job, text)
        elif now - self._logged_at > LOG_EVERY_SECONDS:
            self._logged_at = now
            say(text)

    def _bar(self) -> "Callable[[Job, str], None]":
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        columns = "Indexing", BarColumn(), "{task.description}"
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        task = self._stack.enter_context(bar).add_task("")
        return lambda job, text: bar.update(
            task, description=text, completed=job.files_done, total=job.files
        )


def _pace(job: "Job", seconds: float) -> str:
    done = f"{job.files_done:,} of {job.files:,} files"
    if not (job.files_done and seconds):
        return done
    rate = job.files_done / seconds
    left = timedelta(seconds=round((job.files - job.files_done) / rate))
    return f"{done}, {rate:,.0f} a second, {left} left"


@contextmanager
def job_progress() -> Iterator[Callable[["Job"], None]]:
    with ExitStack() as stack:
        yield _Meter(stack)


@contextmanager
def working(message: str) -> Iterator[Callable[[int, int], None]]:
    """A spinner in a terminal. It yields a function that shows how much is done, of how much."""
    from rich.console import Console

    with Console(stderr=True).status(message) as spinner:
        yield lambda done, total: spinner.update(f"{message}: {done:,} of {total:,}")

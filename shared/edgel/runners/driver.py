"""Taking one job from start to end on this machine."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from edgel.errors import EdgelError
from edgel.indexing.jobs import fail, folder_of
from edgel.indexing.steps import Step, due_steps, job_awaiting, run_step
from edgel.runners.child import Child, reason_for
from edgel.schema.job import Job
from edgel.store.disk import writing_to
from edgel.store.store import Store

CANCEL_CHECK_SECONDS = 0.1
RETRY_SECONDS = 30


def _lock_path(store: Store, job: int) -> Path:
    return folder_of(store, job) / "driver.lock"


def is_driven(store: Store, job: int) -> bool:
    """Whether a live process on some machine is driving the job."""
    if not (path := _lock_path(store, job)).exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


class Driver(threading.Thread):
    def __init__(self, store: Store, job: int, processes: int, turn: threading.Semaphore) -> None:
        super().__init__(daemon=True)
        self._store, self._job, self._turn = store, job, turn
        self._children = [Child(store) for _ in range(processes)]
        self._taking = threading.Lock()
        self.error: str | None = None
        self._ended = math.inf

    @property
    def holds_its_job(self) -> bool:
        """A job whose failure the store could not even record is tried again after a pause."""
        resting = bool(self.error) and time.monotonic() < self._ended + RETRY_SECONDS
        return self.is_alive() or resting

    def run(self) -> None:
        try:
            with writing_to(self._store.path):
                lock = FileLock(_lock_path(self._store, self._job), timeout=0.5)
                with suppress(Timeout), lock, self._turn:
                    self._drive()
        except Exception as error:
            self.error = reason_for(error)
        if self.error:
            with suppress(EdgelError):  # The store may be what failed.
                fail(self._store, self._job, self.error)
        self._ended = time.monotonic()

    def _active_job(self) -> Job | None:
        job = self._store.state().jobs.get(self._job)
        return job if job and job.active and not self.error else None

    def _drive(self) -> None:
        while job := self._active_job():
            step = next(due_steps(job))
            if step.kind == "batch":
                self._run_batches(due_steps(job))
            else:
                run_step(self._store, step)

    def _run_batches(self, steps: Iterator[Step]) -> None:
        threads = [
            threading.Thread(target=self._feed, args=[child, steps], daemon=True)
            for child in self._children
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(CANCEL_CHECK_SECONDS)
                if not self._active_job():
                    for child in self._children:
                        child.kill()

    def _feed(self, child: Child, steps: Iterator[Step]) -> None:
        try:
            while step := self._take(steps):
                while not self.error and job_awaiting(self._store, step):
                    child.run(step)
        except Exception as error:
            self.error = self.error or reason_for(error)
        finally:
            child.close()

    def _take(self, steps: Iterator[Step]) -> Step | None:
        with self._taking:
            return next(steps, None) if self._active_job() else None

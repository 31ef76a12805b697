"""Taking one job from start to end on this machine."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from edgel.errors import EdgelError, JobFailed
from edgel.jobs.lifecycle import fail
from edgel.jobs.steps import Step, due_steps, job_awaiting, run_step
from edgel.jobs.storage import folder_of, sweep_job_files
from edgel.runners.child import Child, reason_for
from edgel.schema.job import Job, JobKind
from edgel.store.disk import writing_to
from edgel.store.locks import is_held
from edgel.store.store import Store

CANCEL_CHECK_SECONDS = 0.1
# After this much planning, the other processes are started. Lower wastes them on small jobs.
SLOW_PLAN_SECONDS = 0.7
# Their plan and finish are light, so a rescan that finds nothing new starts no process.
PLANNED_IN_THIS_PROCESS: tuple[JobKind, ...] = ("index", "text", "forget")


def _lock_path(store: Store, job: int) -> Path:
    return folder_of(store, job) / "driver.lock"


def is_driven(store: Store, job: int) -> bool:
    """Whether a live process on some machine is driving the job."""
    return is_held(_lock_path(store, job))


class Driver(threading.Thread):
    """Its processes outlive it if another pass follows: whoever started it closes `children`."""

    def __init__(
        self, store: Store, job: Job, processes: int, idle: list[Child], on_end: Callable[[], None]
    ) -> None:
        super().__init__(daemon=True)
        self._store, self._job, self._on_end = store, job.id, on_end
        self.children = [idle.pop(0) if idle else Child(store, job.kind) for _ in range(processes)]
        self._error: str | None = None
        self.unrecorded_error: str | None = None
        self.ended = False

    def run(self) -> None:
        has_next = False
        try:
            with writing_to(self._store.path):
                lock = FileLock(_lock_path(self._store, self._job), timeout=0.5)
                with suppress(Timeout), lock:
                    self._drive()
            job = self._store.state().jobs.get(self._job)
            has_next = bool(job and job.next)
        except Exception as error:
            self._error = reason_for(error)
        for child in () if has_next else self.children:
            child.close()
        with suppress(EdgelError):  # On Windows its lock and its plan could not go any sooner.
            sweep_job_files(self._store)
        if self._error:
            try:
                if not fail(self._store, self._job, JobFailed(self._error)):
                    self.unrecorded_error = self._error  # The job had ended; tidying failed.
            except EdgelError:  # The store may be what failed.
                self.unrecorded_error = self._error
        self.ended = True
        self._on_end()

    def _drive(self) -> None:
        while not self._error:
            state = self._store.state()
            job = state.jobs.get(self._job)
            if not job or not (step := next(due_steps(job, state), None)):
                return
            if step.stage == "batch":
                self._run_in(self.children, [*due_steps(job, state)])
            elif job.kind in PLANNED_IN_THIS_PROCESS:
                run_step(self._store, step, len(self.children))
            else:
                loading = threading.Timer(SLOW_PLAN_SECONDS, self._prepare_others)
                loading.daemon = True
                loading.start()
                try:
                    self._run_in(self.children[:1], [step])
                finally:
                    loading.cancel()
                    loading.join()

    def _prepare_others(self) -> None:
        """A slow plan suggests many batches."""
        with suppress(OSError):  # The first batch meets the same error, and reports it.
            for child in self.children[1:]:
                child.prepare()

    def _must_stop(self) -> bool:
        job = self._store.state().jobs.get(self._job)
        return bool(self._error) or not job or job.state in ("cancelled", "failed")

    def _run_in(self, children: list[Child], steps: list[Step]) -> None:
        shared = iter(steps)  # Unlike a generator, it is safe for threads.
        threads = [
            threading.Thread(target=self._feed, args=[child, shared], daemon=True)
            for child in children
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(CANCEL_CHECK_SECONDS)
                if self._must_stop():
                    for child in children:
                        child.kill()

    def _feed(self, child: Child, steps: Iterator[Step]) -> None:
        try:
            while not self._must_stop() and (step := next(steps, None)):
                while not self._error and job_awaiting(self._store.state(), step):
                    child.run(step)
        except Exception as error:
            self._error = self._error or reason_for(error)

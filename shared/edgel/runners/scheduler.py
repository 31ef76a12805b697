"""Deciding which of a store's jobs this process drives now. A job that waits costs no thread."""

import threading
import time
from collections import Counter

from edgel.errors import EdgelError, JobFailed
from edgel.jobs.lifecycle import blockers
from edgel.runners.child import Child
from edgel.runners.driver import Driver, is_driven
from edgel.schema.job import Job
from edgel.store.locks import has_index_worker
from edgel.store.store import Store

# More than one of each kind, so that a small job need not wait for a large one.
JOBS_AT_ONCE = 2
# How often to check whether another process has finished or abandoned a job.
POLL_SECONDS = 0.1
# The pause before another try at a job whose failure the store could not even record.
RETRY_SECONDS = 30


class Scheduler:
    def __init__(self, store: Store, processes: int) -> None:
        self._store, self.processes = store, processes
        self._wanted: set[int] = set()
        self._drivers: dict[int, Driver] = {}
        self._failures: dict[int, tuple[str, float]] = {}
        self._changed = threading.Condition()
        self._polling = False

    def interrupted(self) -> tuple[int, ...]:
        """The unfinished jobs that no process runs, and that are not just queued."""
        if has_index_worker(self._store.path):
            return ()
        with self._changed:
            mine = set(self._wanted)
        state = self._store.state()
        driven = {job.id for job in state.active_jobs if is_driven(self._store, job.id)}
        running = Counter(state.jobs[number].kind for number in driven)

        def is_waiting(job: Job) -> bool:
            no_turn = running[job.kind] >= JOBS_AT_ONCE
            return job.state == "planning" and (no_turn or bool(blockers(job, state)))

        idle = [job for job in state.active_jobs if job.id not in mine and job.id not in driven]
        return tuple(job.id for job in idle if not is_waiting(job))

    def start(self, job: int) -> None:
        with self._changed:
            now = time.monotonic()
            self._failures = {n: f for n, f in self._failures.items() if now < f[1] + RETRY_SECONDS}
            if job in self._wanted or job in self._failures:
                return
            self._wanted.add(job)
            self._schedule()
            if not self._polling:
                self._polling = True
                threading.Thread(target=self._poll, daemon=True).start()

    def wait(self, job: int, seconds: float) -> bool:
        self.start(job)
        with self._changed:
            ended = self._changed.wait_for(lambda: job not in self._wanted, seconds)
            if failure := self._failures.pop(job, None):
                raise JobFailed(failure[0])
            return ended

    def _poll(self) -> None:
        with self._changed:
            while self._wanted:
                self._changed.wait(POLL_SECONDS)
                self._schedule()
            self._polling = False

    def _schedule(self) -> None:
        with self._changed:
            before, idle = set(self._wanted), list[Child]()
            try:
                self._start_drivers(idle)
            except EdgelError as error:
                for job in self._wanted - {n for n, d in self._drivers.items() if not d.ended}:
                    self._give_up(job, str(error))
            for child in idle:
                child.close()
            if self._wanted != before:
                self._changed.notify_all()

    def _start_drivers(self, idle: list[Child]) -> None:
        """The processes of ended jobs pass through `idle`, so the next pass need not start any."""
        for number in [n for n, driver in self._drivers.items() if driver.ended]:
            idle += self._drivers[number].children
            if error := self._drivers.pop(number).unrecorded_error:
                self._give_up(number, error)
        state = self._store.state()
        running = Counter(state.jobs[n].kind for n in self._drivers if n in state.jobs)
        waiting = sorted(self._wanted - self._drivers.keys())
        for number in waiting:  # Blocking jobs and follow-up jobs are appended on the way.
            job = state.jobs.get(number)
            if job and job.active:
                others = [other.id for other in blockers(job, state)]
                free = not others and running[job.kind] < JOBS_AT_ONCE
                if free and not is_driven(self._store, number):
                    running[job.kind] += 1
                    self._drivers[number] = Driver(
                        self._store, job, self.processes, idle, self._schedule
                    )
                    self._drivers[number].start()
            else:
                self._wanted.discard(number)
                others = [job.next] if job and job.next else []
            failed = [self._failures[n][0] for n in others if n in self._failures]
            if failed and number in self._wanted:
                self._give_up(number, failed[0])
            new = {*others} - self._wanted - self._failures.keys()
            self._wanted |= new
            waiting += new

    def _give_up(self, job: int, reason: str) -> None:
        self._wanted.discard(job)
        self._failures[job] = reason, time.monotonic()

"""The runner that needs no server: questions in this process, indexing on all cores."""

import platform
import threading
import time
from pathlib import Path

from edgel.errors import JobFailed
from edgel.runners.driver import Driver, is_driven
from edgel.runners.read_tasks import ReadTask, Reply, Request, Uploads, from_cache
from edgel.schema.status import QUEUES, Queue, RunnerStatus, Worker
from edgel.settings import settings
from edgel.store.store import Store

CACHED_REPLIES = 64
# More than one, so that a small job need not wait for a large one.
JOBS_AT_ONCE = 2


class LocalRunner:
    def __init__(self, processes: int | None = None) -> None:
        self._processes = processes or settings().process_count
        self._drivers: dict[tuple[Path, int], Driver] = {}
        self._turn = threading.Semaphore(JOBS_AT_ONCE)
        self._replies: dict[str, str] = {}
        self._lock = threading.Lock()

    def ask(
        self, store: Store, task: ReadTask[Request, Reply], request: Request, uploads: Uploads
    ) -> Reply:
        if cached := self._replies.get(task.key(store, request)):
            return from_cache(task.reply.from_json(cached))
        reply, key = task.answer(store, request, uploads)
        if key:
            with self._lock:
                self._replies[key] = reply.to_json()  # Which no caller can change.
                if len(self._replies) > CACHED_REPLIES:
                    del self._replies[next(iter(self._replies))]
        return reply

    def require(self, store: Store, queue: Queue) -> None:
        """This machine is always there."""

    def start(self, store: Store, job: int) -> None:
        with self._lock:
            self._drivers = {key: d for key, d in self._drivers.items() if d.holds_its_job}
            if (store.path, job) not in self._drivers and not is_driven(store, job):
                driver = Driver(store, job, self._processes, self._turn)
                self._drivers[store.path, job] = driver
                driver.start()

    def wait(self, store: Store, job: int, seconds: float) -> bool:
        if driver := self._drivers.get((store.path, job)):
            driver.join(seconds)
            if driver.is_alive():
                return False
            if driver.error:
                self._drivers.pop((store.path, job), None)
                raise JobFailed(driver.error)
        if all(active.id != job for active in store.state().active_jobs):
            return True
        self.start(store, job)  # Another process has it, or had it until it died.
        time.sleep(seconds)
        return False

    def status(self, store: Store) -> RunnerStatus:
        worker = Worker(name=platform.node(), queues=QUEUES, processes=self._processes)
        mine = {job for (_, job), driver in self._drivers.items() if driver.is_alive()}
        others = [job.id for job in store.state().active_jobs if job.id not in mine]
        interrupted = tuple(job for job in others if not is_driven(store, job))
        return RunnerStatus(runner="local", workers=(worker,), interrupted=interrupted)

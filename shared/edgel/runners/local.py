"""The runner that needs no server: searches in this process, jobs on all cores."""

import platform
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from edgel.runners.read_tasks import ReadTask, Reply, Request, Uploads, from_cache
from edgel.schema.status import QUEUES, Queue, RunnerStatus, Worker
from edgel.settings import settings
from edgel.store.store import Store

if TYPE_CHECKING:  # A search does without all that runs jobs.
    from edgel.runners.scheduler import Scheduler

CACHED_REPLIES = 64
# An answer with `top="all"` may name the whole library.
_LONGEST_CACHED_REPLY = 2_000_000


class LocalRunner:
    def __init__(self, processes: int | None = None) -> None:
        self._processes = processes
        self._schedulers: dict[Path, Scheduler] = {}
        self._replies: dict[str, str] = {}
        self._lock = threading.Lock()

    def ask(
        self, store: Store, task: ReadTask[Request, Reply], request: Request, uploads: Uploads
    ) -> Reply:
        if cached := self._replies.get(task.key(store, request)):
            return from_cache(task.reply.from_json(cached))
        reply, key = task.answer(store, request, uploads)
        if key and len(as_json := reply.to_json()) <= _LONGEST_CACHED_REPLY:
            with self._lock:
                self._replies[key] = as_json  # As JSON, so that callers cannot mutate it.
                if len(self._replies) > CACHED_REPLIES:
                    del self._replies[next(iter(self._replies))]
        return reply

    def require(self, store: Store, queue: Queue) -> None:
        """Nothing to check: local work needs no worker."""

    def start(self, store: Store, job: int) -> None:
        self._scheduler(store).start(job)

    def wait(self, store: Store, job: int, seconds: float) -> bool:
        return self._scheduler(store).wait(job, seconds)

    def status(self, store: Store) -> RunnerStatus:
        scheduler = self._scheduler(store)
        worker = Worker(name=platform.node(), queues=QUEUES, processes=scheduler.processes)
        return RunnerStatus(runner="local", workers=(worker,), interrupted=scheduler.interrupted())

    def _scheduler(self, store: Store) -> "Scheduler":
        from edgel.runners.scheduler import Scheduler

        with self._lock:
            if store.path not in self._schedulers:
                processes = self._processes or settings().process_count
                self._schedulers[store.path] = Scheduler(store, processes)
            return self._schedulers[store.path]

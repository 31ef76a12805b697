"""Keeping folders current.

It polls, because file system events do not cross NFS, SMB or a container's mounts.
"""

import threading
import time
from collections.abc import Callable, Collection

from edgel.errors import EdgelError
from edgel.indexing.jobs import begin
from edgel.indexing.plan import SETTLE_SECONDS
from edgel.indexing.walk import walk
from edgel.runners.protocol import Runner
from edgel.schema.job import Job
from edgel.schema.root import Root
from edgel.settings import settings
from edgel.store.state import State
from edgel.store.store import Store

# The pause grows with the library, so that watching takes a twentieth of one core at most.
PAUSE_PER_SECOND_OF_WALKING = 20
LONGEST_WAIT_TO_RETRY_SECONDS = 600
LONGEST_WAIT_TO_REVIEW_SECONDS = 24 * 3600


def keep_current(
    store: Store,
    runner: Runner,
    paths: Collection[str],
    stop: threading.Event,
    report: Callable[[Job | EdgelError], None] | None,
) -> None:
    watcher = _Watcher(since=time.time())
    while not stop.is_set():
        roots: list[Root] = []
        outcome: Job | EdgelError | None = None
        try:
            state = store.state()
            for job in state.active_jobs:
                runner.start(store, job.id)
            if roots := watcher.changed(state, paths or state.roots):
                outcome = _rescan(store, runner, roots, stop)
                watcher.learn_from(outcome)
        except EdgelError as error:
            outcome = error
            watcher.retry([root.path for root in roots])
        if outcome and report:
            report(outcome)
        stop.wait(watcher.pause)


def _rescan(store: Store, runner: Runner, roots: list[Root], stop: threading.Event) -> Job:
    runner.require(store, "index")
    job = begin(store, roots, retry_failed=False, watched=True)
    runner.start(store, job.id)
    while not runner.wait(store, job.id, 0.2) and not stop.is_set():
        pass
    return store.state().jobs.get(job.id, job)


class _Watcher:
    def __init__(self, since: float) -> None:
        self._since = since
        self._heeded: dict[str, int] = {}
        self.pause = settings().watch_seconds
        self._looks: dict[str, int] = {}
        self._retry_at: dict[str, float] = {}
        self._retry_wait: float = SETTLE_SECONDS
        self._review_wait: float = LONGEST_WAIT_TO_RETRY_SECONDS

    def changed(self, state: State, paths: Collection[str]) -> list[Root]:
        """The roots that need a rescan. One that a job is at is left until that job ends."""
        busy = {root.path for job in state.active_jobs for root in job.roots}
        started = time.monotonic()
        roots = [state.roots[path] for path in paths if path in state.roots and path not in busy]
        changed = [root for root in roots if self._needs_rescan(root, state)]
        walking = time.monotonic() - started
        self.pause = max(settings().watch_seconds, walking * PAUSE_PER_SECOND_OF_WALKING)
        return changed

    def learn_from(self, job: Job) -> None:
        """Come back, less and less often, to what a job could not do."""
        if job.postponed or job.error:
            self.retry([root.path for root in job.roots])
        elif job.counts.failed or job.notes:
            later = time.monotonic() + self._review_wait
            self._review_wait = min(2 * self._review_wait, LONGEST_WAIT_TO_REVIEW_SECONDS)
            self._retry_at |= {root.path: later for root in job.roots}

    def retry(self, paths: Collection[str]) -> None:
        self._retry_at |= dict.fromkeys(paths, time.monotonic() + self._retry_wait)
        self._retry_wait = min(2 * self._retry_wait, LONGEST_WAIT_TO_RETRY_SECONDS)

    def _needs_rescan(self, root: Root, state: State) -> bool:
        listing = walk(root, state.roots)
        look = hash((*listing.paths, *listing.stamps, *sorted(listing.unreadable)))
        if self._was_just_cancelled(root, state):
            self._looks[root.path] = look
            self._retry_at.pop(root.path, None)
        differs = self._looks.get(root.path) != look
        if differs:
            self._retry_wait, self._review_wait = SETTLE_SECONDS, LONGEST_WAIT_TO_RETRY_SECONDS
        elif time.monotonic() < self._retry_at.get(root.path, float("inf")):
            return False
        self._looks[root.path] = look
        self._retry_at.pop(root.path, None)
        return True

    def _was_just_cancelled(self, root: Root, state: State) -> bool:
        """A job that the user cancels stays so until its folder changes."""
        numbers = [j.id for j in state.jobs.values() if any(r.path == root.path for r in j.roots)]
        if not numbers or self._heeded.get(root.path) == max(numbers):
            return False
        job = state.jobs[max(numbers)]
        self._heeded[root.path] = job.id
        return job.state == "cancelled" and not job.error and (job.finished or 0) >= self._since

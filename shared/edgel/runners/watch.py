"""Keeping folders current.

It polls, because file system events do not cross NFS, SMB or a container's mounts.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from edgel.errors import EdgelError
from edgel.indexing.walk import walk
from edgel.jobs.lifecycle import find
from edgel.jobs.requests import request_watched
from edgel.runners.folder_changes import FolderChanges
from edgel.runners.protocol import Runner
from edgel.schema.job import Job
from edgel.settings import settings
from edgel.store.log.state import State
from edgel.store.maintenance.purge import finish_refused_deletions
from edgel.store.store import Store

# The pause is proportional to the time of a walk, so watching uses at most 5% of a core.
PAUSE_PER_SECOND_OF_WALKING = 20


def keep_current(
    store: Store,
    runner: Runner,
    paths: Collection[str],
    stop: threading.Event,
    report: Callable[[Job | EdgelError], None] | None,
) -> None:
    folders: defaultdict[str, FolderChanges] = defaultdict(FolderChanges)
    while not stop.is_set():
        changed: list[str] = []
        outcome: Job | EdgelError | None = None
        walking = 0.0
        try:
            state = store.state()
            for job in state.active_jobs:
                runner.start(store, job.id)
            started = time.monotonic()
            changed = _changed_roots(state, _idle_roots(state, paths), folders)
            walking = time.monotonic() - started
            if changed:
                restless = [file for path in changed for file in folders[path].restless]
                outcome = _rescan(store, runner, changed, restless, stop)
        except EdgelError as error:
            outcome = error
        for path in changed:
            _follow_up(folders[path], outcome)
        if outcome and report:
            report(outcome)
        _pause(store, stop, max(settings().watch_seconds, walking * PAUSE_PER_SECOND_OF_WALKING))


def _pause(store: Store, stop: threading.Event, seconds: float) -> None:
    """In short waits, since on Windows Ctrl-C ends none."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and not stop.wait(min(left, 1)):
        with suppress(EdgelError):  # The next round reports it.
            finish_refused_deletions(store)


def _idle_roots(state: State, paths: Collection[str]) -> list[str]:
    """A root is left alone while it is being indexed, and after the user has cancelled that."""
    busy = {path for job in state.active("index") for path in job.paths}
    roots = state.roots_at(paths or state.roots)
    return [root.path for root in roots if root.path not in busy and root.paused != "index"]


def _changed_roots(
    state: State, paths: list[str], folders: Mapping[str, FolderChanges]
) -> list[str]:
    def has_changed(path: str) -> bool:
        return folders[path].needs_rescan(walk(state.roots[path], state.roots))

    changed = list(filter(has_changed, paths))
    # Files may have moved into a root since it was walked. One job must see both ends of a move.
    earlier = paths[: paths.index(changed[-1])] if changed else []
    return changed + [path for path in earlier if path not in changed and has_changed(path)]


def _rescan(
    store: Store, runner: Runner, paths: list[str], restless: list[str], stop: threading.Event
) -> Job:
    runner.require(store, "index")
    job = request_watched(store, paths, restless)
    runner.start(store, job.id)
    while not runner.wait(store, job.id, 0.2) and not stop.is_set():
        pass
    return find(store, job.id)


def _follow_up(folder: FolderChanges, outcome: Job | EdgelError | None) -> None:
    if not isinstance(outcome, Job) or outcome.postponed or outcome.error:
        folder.retry()
    elif outcome.counts.failed or outcome.notes:
        folder.review()

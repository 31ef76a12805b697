"""Deleting the files that the log no longer needs."""

import gc
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import get_args

from edgel import system
from edgel.store.closing import close_retired
from edgel.store.disk import has_room
from edgel.store.log.state import Commit, SegmentEntry, State, TableName
from edgel.store.segments.segment import delete_segment
from edgel.store.store import Store

# Time for readers on other nodes to finish: NFS does not keep a deleted file for them.
GRACE_SECONDS = 60
# No live writer takes this long between writing a file and committing it.
ABANDONED_SECONDS = 24 * 3600
# With less free space than this, the next few batches may not fit.
SHORT_BYTES = 64 << 20


def sweep_retired(store: Store, grace: float = GRACE_SECONDS) -> bool:
    """False if some stay for a later sweep, as on Windows while a process has them open."""
    due = [name for name, at in store.state().retired.items() if at <= time.time() - grace]
    if held := [name for name in due if not delete_segment(store.path, name)]:
        close_retired()
        held = [name for name in held if not delete_segment(store.path, name)]
    if swept := tuple(name for name in due if name not in held):
        store.commit(lambda _: Commit(swept=swept))
    return not held


def sweep_leftovers(store: Store) -> None:
    """Delete what killed writers never committed, and derived files that were replaced in use."""
    folders = "drafts", "derived", *get_args(TableName)
    files = [path for folder in folders for path in store.path.glob(f"{folder}/*")]
    state = store.state()
    needed = {Path(name).stem for name in (*state.retired, *(e.name for e in state.segments))}
    for path in files:
        with suppress(FileNotFoundError):
            abandoned = path.stat().st_ctime < time.time() - ABANDONED_SECONDS
            if path.suffix == ".old" or (abandoned and path.name.partition(".")[0] not in needed):
                system.delete_unless_open(path)


def commit_or_discard(
    store: Store, decide: Callable[[State], Commit | None], written: Iterable[SegmentEntry]
) -> bool:
    """False if `decide` makes no commit. The segments that were written for it are then deleted."""
    if store.commit(decide):
        return True
    for entry in written:
        delete_segment(store.path, entry.name)
    return False


def make_room(store: Store, size: int = 0) -> None:
    """If the disk is nearly full, delete the retired segments without waiting for readers."""
    if store.state().retired and not has_room(store.path, size + SHORT_BYTES):
        gc.collect()  # An old snapshot would keep their files mapped, and their space taken.
        sweep_retired(store, grace=0)

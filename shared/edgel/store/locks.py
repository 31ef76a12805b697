"""File locks in the store. The operating system releases one when its process dies."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

from edgel.store.disk import writing_to


@contextmanager
def locked(store: Path, name: str) -> Iterator[None]:
    """`uploads` is held while uploads change, so that changes and their jobs have one order."""
    from filelock import FileLock  # Late, since a command that only reads takes no lock.

    with writing_to(store), FileLock(store / f"{name}.lock").acquire(poll_interval=0.005):
        yield


@contextmanager
def index_worker_present(store: Path) -> Iterator[None]:
    """Held by a cluster's worker, so that a process without Redis sees that jobs are attended."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):  # On a read-only store it can attend to none.
            for stale in filterfalse(is_held, store.glob("workers/*")):
                stale.unlink(missing_ok=True)
            held.enter_context(FileLock(store / "workers" / uuid.uuid4().hex))
        yield


def has_index_worker(store: Path) -> bool:
    return any(map(is_held, store.glob("workers/*")))


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)

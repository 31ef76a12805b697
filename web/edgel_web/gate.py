"""A bound on work in progress: some runs, some waits, and the rest is refused at once."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from edgel.errors import Busy
from edgel.memory import MemoryBudget

# For the files and previews that running requests hold; decoding has a budget of its own. More
# would let more large requests run side by side, and raise the process's peak by as much.
REQUEST_BYTES = 200_000_000
# Larger work first collects garbage, which takes tens of milliseconds.
COLLECTED_BYTES = 50_000_000


class Gate:
    def __init__(self, running: int, queued: int) -> None:
        self._turns = threading.Semaphore(running)
        self._memory = MemoryBudget(REQUEST_BYTES)
        self._most = running + queued
        self._lock = threading.Lock()
        self.inside = 0

    @contextmanager
    def turn(self, byte_count: int = 0) -> Iterator[None]:
        """Wait until work that holds this many bytes may run."""
        with self._lock:
            if self.inside >= self._most:
                raise Busy("Too many searches and uploads are waiting. Try again in a moment.")
            self.inside += 1
        try:
            # Memory first: a request that waits for it must not keep a small one from its turn.
            with self._memory.reserved(byte_count), self._turns:
                if byte_count > COLLECTED_BYTES:
                    gc.collect()  # A failed request's traceback holds its files in a cycle.
                yield
        finally:
            with self._lock:
                self.inside -= 1

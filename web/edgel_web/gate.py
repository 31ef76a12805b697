"""A bound on work in progress: some runs, some waits, and the rest is refused at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from edgel_web.errors import Busy


class Gate:
    def __init__(self, running: int, queued: int) -> None:
        self._turns = threading.Semaphore(running)
        self._most = running + queued
        self._lock = threading.Lock()
        self.inside = 0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if self.inside >= self._most:
                raise Busy("Too many searches are waiting. Try again in a moment.")
            self.inside += 1
        try:
            with self._turns:
                yield
        finally:
            with self._lock:
                self.inside -= 1

"""The numbered commits. A number is taken by creating its file, and is never freed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edgel.errors import StoreError
from edgel.store.disk import publish_text
from edgel.store.state import Commit, State

COMMITS_PER_FOLDER = 10_000
COMMITS_PER_CHECKPOINT = 100


class DamagedCommit(StoreError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The commit {path} is damaged. Run `edgel verify --repair`.")


class Log:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._checkpoints = store / "checkpoints"
        self._state: State | None = None
        self._lock = threading.Lock()

    def path_of(self, number: int) -> Path:
        return self._store / f"log/{number // COMMITS_PER_FOLDER:06}/{number:010}.json"

    def read(self, number: int) -> Commit | None:
        path = self.path_of(number)
        try:
            return Commit.from_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise DamagedCommit(path) from error

    def state(self) -> State:
        """The state after the newest commit."""
        with self._lock:
            self._state = self._state or self._newest_checkpoint()
            replayed = 0
            while commit := self.read(self._state.commit + 1):
                self._state = self._state.after(commit)
                replayed += 1
                if replayed == 2 * COMMITS_PER_CHECKPOINT:
                    self._state = max(self._state, self._newest_checkpoint(), key=_commit_number)
            return self._state

    def commit(self, decide: Callable[[State], Commit | None]) -> State | None:
        """Append what `decide` makes of the newest state, and return the state after it.

        When another writer gets there first, `decide` is asked again, so it always judges the very
        state that its commit follows. If it gives None, nothing is written.
        """
        while True:
            before = self.state()
            commit = decide(before)
            if commit is None:
                return None
            commit = commit.replace(time=time.time())
            if publish_text(self._store, self.path_of(before.commit + 1), commit.to_json()):
                after = before.after(commit)
                if after.commit % COMMITS_PER_CHECKPOINT == 0:
                    with suppress(StoreError):  # The commit stands without its checkpoint.
                        self._checkpoint(after)
                return after

    def _checkpoint(self, state: State) -> None:
        publish_text(self._store, self._checkpoints / f"{state.commit:010}.json", state.to_json())
        for old in sorted(self._checkpoints.glob("*.json"))[:-2]:
            old.unlink(missing_ok=True)

    def _newest_checkpoint(self) -> State:
        for path in sorted(self._checkpoints.glob("*.json"), reverse=True):
            with suppress(FileNotFoundError, ValueError):  # The log itself holds everything.
                return State.from_json(path.read_bytes())
        return State()


def _commit_number(state: State) -> int:
    return state.commit

"""The append-only log. A writer claims commit number N by creating its file atomically.

Each commit has a copy in `mirror/`, so that a lost file is noticed and can be restored.
"""

import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from edgel import system
from edgel.errors import StoreError
from edgel.schema.record import Record
from edgel.store.disk import Damaged, names_in, publish_text, read_if_there
from edgel.store.log.sealed import is_sealed, seal, unseal
from edgel.store.log.state import FORMAT, Commit, State
from edgel.store.segments.relocation import relocated
from edgel.store.segments.segment import segment_names

COMMITS_PER_FOLDER = 10_000
COMMITS_PER_CHECKPOINT = 100
COPIES = ("log", "mirror")
_NUMBERED = re.compile(r"\d{10}\.json")

R = TypeVar("R", bound=Record)


class Log:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._state: State | None = None
        self._lock = threading.Lock()

    def path_of(self, number: int, copy: str = "log") -> Path:
        return self._store / f"{copy}/{number // COMMITS_PER_FOLDER:06}/{number:010}.json"

    def newest(self) -> int:
        """The highest number that has a file."""
        return max(self._newest_in(self._store / copy) for copy in COPIES)

    def checkpoints(self) -> list[Path]:
        """From the oldest to the newest."""
        folder = self._store / "checkpoints"
        return [folder / name for name in names_in(folder) if _NUMBERED.fullmatch(name)]

    def read(self, number: int) -> Commit | None:
        """A commit, from whichever of its copies is intact. None if it has no file."""
        found = False
        for copy in COPIES:
            if (data := read_if_there(self.path_of(number, copy))) is not None:
                found = True
                if commit := self.decode(Commit, data):
                    return commit
        if found:
            raise Damaged("commit", self.path_of(number))
        return None

    def read_intact(self, number: int) -> Commit | None:
        """None also if both copies are damaged."""
        with suppress(Damaged):
            return self.read(number)
        return None

    def state(self) -> State:
        """The state after the newest commit."""
        with self._lock:
            self._state = self._replayed(self._state, 0) if self._state else self._opened()
            return self._state

    def commit(self, decide: Callable[[State], Commit | None]) -> State | None:
        """Append the commit that `decide` builds from the newest state, and return the new state.

        This is optimistic concurrency: if another writer commits first, `decide` is called again.
        If it returns None, nothing is written.
        """
        while True:
            before = self.state()
            commit = decide(before)
            if commit is None:
                return None
            if after := self.append(before, commit):
                return after

    def append(self, before: State, commit: Commit) -> State | None:
        """Write the commit that follows a state, unless another writer has."""
        self._mirror(before.commit)  # In case its writer was killed between the two copies.
        commit = commit.replace(time=time.time(), format=FORMAT)
        if not publish_text(self._store, self.path_of(before.commit + 1), self.encode(commit)):
            return None
        after = before.after(commit)
        with suppress(StoreError):  # The commit is valid without a mirror or a checkpoint.
            self._mirror(after.commit)
            if commit.restates or after.commit % COMMITS_PER_CHECKPOINT == 0:
                self._checkpoint(after)
        return after

    def encode(self, record: Record) -> str:
        return seal(json.dumps({"home": str(self._store)} | record.model_dump(), default=str))

    def decode(self, kind: type[R], data: bytes) -> R | None:
        """None if the data is damaged. Format 1 has no checksums, so it only has to parse."""
        try:
            if not is_sealed(data):
                return kind.from_json(data)
            fields = json.loads(unseal(data))
        except ValueError:
            return None
        if (home := fields.pop("home")) != str(self._store):
            fields = relocated(fields, home, self._store)
        try:
            return kind.model_validate(fields)
        except ValueError as error:
            raise StoreError(
                f"A newer Edgel has written to the store at {self._store}. Upgrade Edgel."
            ) from error

    def _opened(self) -> State:
        """Read the log for the first time, and check that no commit is missing."""
        # Read before the replay, so that a concurrent commit does not look like a missing one.
        has_segments, newest = any(segment_names(self._store)), self.newest()
        state = self._replayed(self._newest_checkpoint(), newest)
        if (state.commit or has_segments) and not self.read(state.commit):
            raise Damaged("commit", self.path_of(max(1, state.commit)))
        return state

    def _replayed(self, state: State, newest: int) -> State:
        replayed = 0
        while later := self._following(state, newest):
            state, replayed = later, replayed + 1
            if replayed == 2 * COMMITS_PER_CHECKPOINT:
                state = max(state, self._newest_checkpoint(), key=lambda each: each.commit)
        return state

    def _following(self, state: State, newest: int) -> State | None:
        number = state.commit + 1
        with suppress(Damaged):
            if commit := self.read(number):
                return state.after(commit)
            if number > newest:
                return None
        # A gap does not matter if a later commit holds the whole state.
        for later in range(number + 1, self.newest() + 1):
            if (commit := self.read_intact(later)) and commit.restates:
                return commit.restates.replace(commit=later)
        raise Damaged("commit", self.path_of(number))

    def _mirror(self, number: int) -> None:
        mirror = self.path_of(number, "mirror")
        if not mirror.exists() and is_sealed(data := read_if_there(self.path_of(number)) or b""):
            publish_text(self._store, mirror, data.decode("ascii", "ignore"))

    def _checkpoint(self, state: State) -> None:
        path = self._store / f"checkpoints/{state.commit:010}.json"
        publish_text(self._store, path, self.encode(state))
        for old in self.checkpoints()[:-2]:
            system.delete_unless_open(old)

    def _newest_checkpoint(self) -> State:
        # A damaged checkpoint is skipped, since the log can be replayed without it.
        for path in reversed(self.checkpoints()):
            data = read_if_there(path) or b""
            if is_sealed(data) and (state := self.decode(State, data)):
                return state
        return State()

    def _newest_in(self, copy: Path) -> int:
        for folder in filter(str.isdigit, reversed(names_in(copy))):
            if name := next(filter(_NUMBERED.fullmatch, reversed(names_in(copy / folder))), None):
                return int(name.removesuffix(".json"))
        return 0

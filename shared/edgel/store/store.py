"""A store's folder: its format, its log, and snapshots of its newest commit."""

import json
import os
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from edgel.errors import StoreError
from edgel.paths import PathLike, absolute
from edgel.settings import default_store
from edgel.store.disk import publish_text
from edgel.store.log import Log
from edgel.store.segment import DamagedSegment, Segment
from edgel.store.snapshot import Snapshot
from edgel.store.state import Commit, State

FORMAT = 1
MARKER = "edgel-store.json"
# What a folder may hold and still become a store: a volume's own files, or a first try's.
_HARMLESS = {MARKER, "drafts", "lost+found", ".DS_Store", "access-token", "sessions"}


class Store:
    """Opening writes nothing: the folder is made by the first commit."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(absolute(path))
        self.log = Log(self.path)
        self._identity = self._read_marker()
        self._snapshot = Snapshot(State(), [])
        self._snapshot_state = State()
        self._lock = threading.Lock()

    @property
    def identity(self) -> str | None:
        """A random name given at creation; None until then."""
        self._identity = self._identity or self._read_marker()
        return self._identity

    def create(self) -> str:
        """Make the store unless it exists, and return its identity."""
        while not (identity := self.identity):
            held = set(os.listdir(self.path)) if self.path.is_dir() else set()
            if MARKER not in held and held - _HARMLESS:
                raise StoreError(
                    f"{self.path} holds other files and is not an Edgel store. "
                    "Give --store a new or empty folder."
                )
            marker = json.dumps({"format": FORMAT, "identity": uuid.uuid4().hex})
            publish_text(self.path, self.path / MARKER, marker)
            if str(self.path) == absolute(default_store()):
                self.path.chmod(0o700)  # Thumbnails must be as private as their pictures.
        return identity

    def state(self) -> State:
        try:
            return self.log.state()
        except StoreError:
            self._read_marker()  # A newer release may have upgraded the store meanwhile.
            raise
        except OSError as error:
            raise StoreError(f"Cannot read the store at {self.path}: {error.strerror}.") from error

    def commit(self, decide: Callable[[State], Commit | None]) -> State | None:
        """See `Log.commit`."""
        self.create()
        return self.log.commit(decide)

    def snapshot(self) -> Snapshot:
        return self.state_and_snapshot()[1]

    def state_and_snapshot(self) -> tuple[State, Snapshot]:
        with self._lock:
            while True:
                state = self.state()
                try:
                    return state, self._snapshot_of(state)
                except DamagedSegment:
                    # A compaction may have retired it since the state was read.
                    if self.state().segments == state.segments:
                        raise

    def _snapshot_of(self, state: State) -> Snapshot:
        old = self._snapshot_state
        if (state.segments, state.dismissed) != (old.segments, old.dismissed):
            mapped = {segment.entry.name: segment for segment in self._snapshot.segments}
            segments = [mapped.get(e.name) or Segment(self.path, e) for e in state.segments]
            self._snapshot, self._snapshot_state = Snapshot(state, segments), state
        return self._snapshot

    def _read_marker(self) -> str | None:
        try:
            marker = json.loads((self.path / MARKER).read_bytes())
            if marker["format"] > FORMAT:
                raise StoreError(
                    f"The store at {self.path} has format {marker['format']}, from a newer Edgel; "
                    f"this one reads format {FORMAT}. Upgrade Edgel."
                )
            return marker["identity"]
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"Cannot open the store at {self.path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(
                f"{self.path / MARKER} is damaged. Restore it from a backup."
            ) from error

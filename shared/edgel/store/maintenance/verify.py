"""Checking every file of a store, and that its tables agree with each other."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edgel.schema.record import Record
from edgel.store.disk import Damaged, names_in, read_if_there
from edgel.store.log.commits import COPIES, Log
from edgel.store.log.sealed import is_sealed
from edgel.store.log.state import Commit, SegmentEntry, State
from edgel.store.replacements import is_replaced
from edgel.store.segments.checked_file import is_intact
from edgel.store.segments.columns import Mask
from edgel.store.segments.derived import sound_content
from edgel.store.segments.relocation import is_own
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.unchanged import has_content
from edgel.text import counted


class VerifyReport(Record):
    ok: bool
    problems: list[str]
    repairable: bool = True
    """False where there is no store at all."""
    repaired: list[str] = []
    lost: list[str] = []
    """What a repair could not bring back."""


def verify_store(path: Path) -> VerifyReport:
    store = Store(path)  # Opened anew, so that nothing is taken from memory.
    damage = [
        *(Damaged("commit", copy) for _, copy in damaged_commits(store.log)),
        *(Damaged("checkpoint", checkpoint) for checkpoint in damaged_checkpoints(store.log)),
        *(Damaged("cache", cache) for cache in damaged_caches(path)),
    ]
    others: list[str] = []
    try:
        if not store.identity:
            problem = f"There is no Edgel store at {path}."
            return VerifyReport(ok=False, problems=[problem], repairable=False)
        damage += [Damaged("segment", path / entry.name) for entry in damaged_segments(store)]
        state, snapshot = store.state_and_snapshot()
        damage += [Damaged("upload", upload) for upload in damaged_uploads(store)]
        others = [
            *_disagreements(state, snapshot),
            *map(incomplete_note, state.incomplete),
            *state.lost,
        ]
    except Damaged as error:
        damage.append(error)
    problems = [*dict.fromkeys(error.problem for error in damage), *others]
    return VerifyReport(ok=not problems, problems=problems)


def incomplete_note(folder: str) -> str:
    return (
        f"Pictures of {folder} may be missing since the store was damaged. "
        "Rescan that folder when it is online, or forget it."
    )


def damaged_commits(log: Log) -> Iterator[tuple[int, Path]]:
    """Each copy of a commit that is missing or damaged, with the commit's number."""
    newest = log.newest()
    for number in range(1, newest + 1):
        paths = [log.path_of(number, copy) for copy in COPIES]
        first, mirror = map(read_if_there, paths)
        if first is None or not log.decode(Commit, first):
            yield number, paths[0]
        if mirror is None:
            # Format 1 had no mirror, and the newest commit's may still be on its way.
            if number < newest and is_sealed(first or b""):
                yield number, paths[1]
        elif mirror != first and not log.decode(Commit, mirror):
            yield number, paths[1]


def damaged_checkpoints(log: Log) -> list[Path]:
    found = ((path, read_if_there(path)) for path in log.checkpoints())
    return [path for path, data in found if data is not None and not log.decode(State, data)]


def damaged_caches(store: Path) -> list[Path]:
    folder = store / "derived"
    paths = [folder / name for name in names_in(folder) if name.endswith((".npy", ".sqlite"))]
    return [path for path in paths if sound_content(path) is None and path.exists()]


def damaged_segments(store: Store) -> list[SegmentEntry]:
    suspects = [entry for entry in store.state().segments if not is_intact(store.path, entry)]
    return [entry for entry in suspects if entry in store.state().segments]


def damaged_uploads(store: Store) -> list[Path]:
    """The pictures inside the store that no longer have the bytes that were indexed."""
    state, snapshot = store.state_and_snapshot()
    catalogue = snapshot.catalogue
    own = catalogue.in_folders(lambda folder: is_own(folder, store.path)) & catalogue.indexed
    # A job deletes a file before it changes its row.
    for request in (job.request for job in state.active("forget")):
        if "files" in request:
            own[catalogue.rows_at(map(os.fsencode, request["files"]))] = False
        else:
            own &= ~catalogue.under([request["folder"]])
    files = catalogue.files(np.flatnonzero(own))
    changed = (Path(file.path) for file in files if not has_content(Path(file.path), file.id))
    return [path for path in changed if not is_replaced(store.path, path)]


def lacking_features(snapshot: Snapshot) -> Mask:
    """The indexed files with a picture that has no vectors or no thumbnail."""
    whole = snapshot.has_features() & ~snapshot.held_in(snapshot.parts, snapshot.parts_lacking())
    return snapshot.catalogue.indexed & ~whole


def strays(state: State, snapshot: Snapshot) -> Mask:
    """The listed files that lie in no folder of the library."""
    return snapshot.catalogue.in_folders(lambda folder: not state.covers(folder))


def _disagreements(state: State, snapshot: Snapshot) -> Iterator[str]:
    for what, files in (
        ("Features or thumbnails are missing for", lacking_features(snapshot)),
        ("No folder of the library accounts for", strays(state, snapshot)),
    ):
        if len(rows := np.flatnonzero(files)):
            [example] = snapshot.catalogue.paths(rows[:1])
            yield f"{what} {counted(len(rows), 'file')}, such as {example}."

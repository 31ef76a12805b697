"""Checking a store, and setting aside what is damaged so that a rescan can rebuild it."""

import os
import shutil
import time

import numpy as np

from edgel.schema.record import Record
from edgel.store.disk import draft_in
from edgel.store.log import DamagedCommit
from edgel.store.rows import FileRow, FileStatus, write_files
from edgel.store.segment import derived_is_intact, is_intact
from edgel.store.state import FINDINGS, Commit, State
from edgel.store.store import Store


class VerifyReport(Record):
    ok: bool
    problems: list[str]
    repaired: list[str] = []


def problems_of(store: Store) -> list[str]:
    problems = [
        f"The commit {store.log.path_of(n)} is missing or damaged." for n in _bad_commits(store)
    ]
    if problems:
        return problems
    problems += [
        f"The segment {store.path / n} is missing or damaged." for n in _bad_segments(store)
    ]
    if problems:
        return problems
    derived = store.path.glob("derived/*")
    problems += [f"The cache {path} is damaged." for path in derived if not derived_is_intact(path)]
    state, snapshot = store.state_and_snapshot()
    catalogue = snapshot.catalogue
    lacking = {
        "have no features": ~snapshot.held_in(snapshot.pictures, snapshot.pictures.current),
        "have no thumbnail": ~snapshot.held_in(snapshot.thumbnails, snapshot.thumbnails.current),
        "lie in no folder of the library": ~catalogue.under(state.roots),
    }
    for what, mask in lacking.items():
        if len(rows := np.flatnonzero(mask & catalogue.indexed)):
            problems.append(f"{len(rows)} files {what}, such as {catalogue.paths(rows[:1])[0]}.")
    return problems


def set_damage_aside(store: Store) -> None:
    for number in _bad_commits(store):
        # An empty commit keeps the number taken.
        with draft_in(store.path) as draft:
            draft.write_text(Commit(time=time.time()).to_json())
            os.replace(draft, store.log.path_of(number))
    damaged = tuple(_bad_segments(store))
    if any(name.startswith(FINDINGS) for name in damaged):
        damaged += tuple(e.name for e in store.state().segments if e.table in FINDINGS)

    def retire(state: State) -> Commit:
        return Commit(retired=damaged, jobs=tuple(j.ended("cancelled") for j in state.active_jobs))

    store.commit(retire)
    shutil.rmtree(store.path / "derived", ignore_errors=True)
    # A lost tombstone brings back a file of a forgotten folder.
    state, snapshot = store.state_and_snapshot()
    strays = np.flatnonzero(snapshot.catalogue.listed & ~snapshot.catalogue.under(state.roots))
    tombstones = [
        FileRow(p, FileStatus.REMOVED) for p in snapshot.catalogue.take_bytes("path", strays)
    ]
    if added := write_files(store.path, tombstones, state.commit):
        store.commit(lambda _: Commit(added=tuple(added)))


def _bad_commits(store: Store) -> list[int]:
    def is_bad(number: int) -> bool:
        try:
            return store.log.read(number) is None
        except DamagedCommit:
            return True

    newest = max((int(path.stem) for path in store.path.glob("log/*/[0-9]*.json")), default=0)
    return list(filter(is_bad, range(1, newest + 1)))


def _bad_segments(store: Store) -> list[str]:
    suspects = [entry for entry in store.state().segments if not is_intact(store.path, entry)]
    return [entry.name for entry in suspects if entry in store.state().segments]

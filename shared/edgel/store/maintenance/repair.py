"""Repairing a store as far as its own files allow. A rescan then reads what is missing.

Every step is atomic, and no step deletes anything that can still be read. Folders that may have
lost pictures are recorded as incomplete in the commit that sets the damage aside, so a repair that
is killed, or finds a folder offline, never leaves a store that passes for sound.
"""

import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from edgel import system
from edgel.store.disk import Damaged, delete, names_in, writing_to
from edgel.store.locks import locked
from edgel.store.log.state import FINDINGS, Commit, SegmentEntry, State
from edgel.store.maintenance.log_repair import mend_log
from edgel.store.maintenance.rewriting import merge
from edgel.store.maintenance.verify import (
    VerifyReport,
    damaged_caches,
    damaged_segments,
    damaged_uploads,
    lacking_features,
    strays,
    verify_store,
)
from edgel.store.marker import read_marker
from edgel.store.segments.relocation import is_own
from edgel.store.segments.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.tables.rows import write_tombstones
from edgel.store.tables.table import Table


def repair_store(store: Store, rescan: Callable[[], object]) -> VerifyReport:
    """`rescan` reads all the library's folders again, and waits for that."""
    before = verify_store(store.path)
    if before.ok or not before.repairable:
        return before
    with writing_to(store.path):
        if not _has_marker(store):
            store.rewrite_marker()
        mend_log(store)
        for path in damaged_caches(store.path):
            system.free_name(path)
            delete(path)
    damaged = damaged_segments(store)
    _set_aside(store, damaged)
    with locked(store.path, "uploads"):
        if uploads := damaged_uploads(store):
            _give_up(store, uploads)
    if (damaged or store.state().incomplete) and store.state().roots:
        rescan()
    after, lost = verify_store(store.path), store.state().lost
    if lost:
        store.commit(lambda _: Commit(lost=()))
    problems = [problem for problem in after.problems if problem not in lost]
    unmended = {*after.problems, *(Damaged("upload", path).problem for path in uploads)}
    repaired = [problem for problem in before.problems if problem not in unmended]
    return VerifyReport(ok=not problems, problems=problems, repaired=repaired, lost=list(lost))


def _give_up(store: Store, uploads: list[Path]) -> None:
    """Unlist damaged uploads, and move their files to where no scan takes them for new ones."""
    aside = store.path / "damaged-uploads"
    for path in filter(Path.exists, uploads):
        aside.mkdir(exist_ok=True)
        system.patiently(partial(path.rename, aside / f"{uuid.uuid4().hex[:8]}-{path.name}"))
    rest = f" What is left of it is in {aside}." if aside.exists() else ""
    notes = [f"The upload {path} cannot be recomputed. Add it again.{rest}" for path in uploads]

    def decide(state: State) -> Commit:
        tombstones = write_tombstones(store.path, map(bytes, uploads), state.commit + 1)
        # An upload that is added again needs a newer job, whose rows outrank the tombstones.
        jobs = tuple(job.replace(merging=False) for job in state.active_jobs)
        return Commit(added=tuple(tombstones), jobs=jobs, lost=(*state.lost, *notes))

    store.commit(decide)


def _has_marker(store: Store) -> bool:
    with suppress(Damaged):
        return bool(read_marker(store.path))
    return False


def _set_aside(store: Store, damaged: list[SegmentEntry]) -> None:
    # Pairs and facts are valid only together, so all go. A search for duplicates recomputes them.
    all_findings = any(entry.table in FINDINGS for entry in damaged)
    # A chunk with any row in `parts` counts as extracted, so none of its rows may stay alone.
    rescuable = [entry for entry in damaged if entry.table not in (*FINDINGS, "parts")]
    rescued = [each for entry in rescuable for each in _rescue(store, entry)]

    def decide(state: State) -> Commit | None:
        retired = [
            e for e in state.segments if e in damaged or (all_findings and e.table in FINDINGS)
        ]
        left = [entry for entry in (*state.segments, *rescued) if entry not in retired]
        snapshot = Snapshot(state, [Segment(store.path, entry) for entry in left])
        # A lost tombstone brings back a file of a forgotten folder.
        paths = snapshot.catalogue.take_bytes("path", np.flatnonzero(strays(state, snapshot)))
        files_lost = any(entry.table in ("files", "parts") for entry in retired)
        incomplete = _incomplete(store, state, snapshot, files_lost)
        if not (retired or paths or incomplete):
            return None
        # Running jobs' plans assume rows that are now gone.
        stopped = state.active("index") if incomplete else []
        return Commit(
            added=(*rescued, *write_tombstones(store.path, paths, state.commit + 1)),
            retired=tuple(entry.name for entry in retired),
            incomplete=incomplete,
            jobs=tuple(job.ended("cancelled", "The store was repaired.") for job in stopped),
        )

    store.commit(decide)


def _rescue(store: Store, entry: SegmentEntry) -> list[SegmentEntry]:
    """The rows of a damaged segment whose blocks still have their hashes, as a new segment."""
    with suppress(Damaged):
        segment = Segment(store.path, entry.replace(home=None))
        merged = merge(store.path, Table([segment]), segment.sound_rows())
        return [each.replace(home=entry.home) for each in merged]
    return []


def _incomplete(
    store: Store, state: State, snapshot: Snapshot, files_lost: bool
) -> tuple[str, ...]:
    """The roots and mounts that may lack pictures. Lost file rows could belong to any of them."""
    lacking = lacking_features(snapshot)
    folders = [folder for root in state.roots.values() for folder in (root.path, *root.mounts)]
    return tuple(
        folder
        for folder in folders
        if files_lost or (lacking & snapshot.catalogue.under([folder])).any()
        # A folder inside the store is empty only if it has nothing; any other may be offline.
        if not is_own(folder, store.path) or names_in(store.path / folder)
    )

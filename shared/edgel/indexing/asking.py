"""The folders that ask for a later pass of indexing, and their files and pictures."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from edgel.descriptors.registry import SECOND_PASS
from edgel.paths import innermost
from edgel.schema.job import Job, JobKind
from edgel.schema.passes import is_paused, is_wanted
from edgel.store.log.state import State
from edgel.store.segments.columns import Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.catalogue import folders_of


class Due(NamedTuple):
    pictures: Rows
    roots: tuple[str, ...]
    """Those that have a file of one of the pictures."""


NOTHING_DUE = Due(np.empty(0, np.intp), ())


def asking(kind: JobKind, state: State, paths: Collection[str]) -> tuple[str, ...]:
    """Those of these roots that want the pass now."""
    roots = state.roots_at(paths)
    return tuple(root.path for root in roots if is_wanted(kind, root) and not is_paused(kind, root))


def files_in(state: State, snapshot: Snapshot, roots: Collection[str]) -> Mask:
    """The indexed files whose innermost root is one of these."""
    files = snapshot.catalogue.in_folders(lambda folder: innermost(state.roots, folder) in roots)
    return files & snapshot.catalogue.indexed


def due_in(
    state: State, snapshot: Snapshot, roots: Collection[str], missing: Mask, online: bool = False
) -> Due:
    """The `missing` rows of `pictures` with a file in these roots, which may have to be online."""
    if not (roots and missing.any()):
        return NOTHING_DUE
    files = files_in(state, snapshot, roots)
    if online:
        files &= ~snapshot.catalogue.under(f for path in roots for f in state.roots[path].offline)
    if not (pictures := missing & snapshot.shown_by(files, snapshot.pictures)).any():
        return NOTHING_DUE
    files &= snapshot.held_in(snapshot.pictures, pictures)
    return Due(np.flatnonzero(pictures), roots_of(state, snapshot, files, roots))


def to_describe(state: State, snapshot: Snapshot, job: Job) -> Due:
    missing = snapshot.live & ~snapshot.pictures.having(*(each.key for each in SECOND_PASS))
    return due_in(state, snapshot, asking("describe", state, job.paths), missing)


def roots_of(
    state: State, snapshot: Snapshot, files: Mask, among: Collection[str]
) -> tuple[str, ...]:
    """Those of `among` that are the innermost root of one of `files`."""
    found = set()
    for segment, span in snapshot.catalogue.spans():
        folders, folder_of_row = folders_of(segment)
        places = np.unique(folder_of_row[files[span]])
        found |= {innermost(state.roots, folders[at]) for at in places}
    return tuple(path for path in among if path in found)


def asked_among(
    kind: JobKind, state: State, snapshot: Snapshot, paths: Collection[str], ids: Sequence[str]
) -> set[str]:
    """The pictures with a file in a root that wants the pass. The library's size costs nothing."""
    catalogue, wanted = snapshot.catalogue, asking(kind, state, paths)
    file_keys = snapshot.parts.file_keys(id_keys(ids))
    files = catalogue.indexed_among(catalogue.rows_with_ids(file_keys))
    folders = list(map(os.path.dirname, catalogue.paths(files)))
    is_inside = {folder: innermost(state.roots, folder) in wanted for folder in set(folders)}
    asked = set(hex_ids(catalogue.take("id", files[[is_inside[folder] for folder in folders]])))
    return {each for each, file_id in zip(ids, hex_ids(file_keys), strict=True) if file_id in asked}

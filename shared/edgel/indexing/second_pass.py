"""The second pass: descriptors that are computed from the stored thumbnails.

It needs no original, so it also serves folders that are offline.
"""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from edgel.descriptors.registry import SECOND_PASS
from edgel.indexing.asking import Due, asked_among, asking, due_in
from edgel.indexing.parts.plain_text import plain_text_vectors
from edgel.media.load import load
from edgel.schema.job import Job
from edgel.store.log.state import State
from edgel.store.segments.columns import Array
from edgel.store.segments.keys import id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.parts import PartStatus
from edgel.store.tables.table import ABSENT, IdTable


def due(state: State, snapshot: Snapshot, job: Job) -> Due:
    missing = snapshot.live & ~snapshot.pictures.having(*(each.key for each in SECOND_PASS))
    return due_in(state, snapshot, asking("describe", state, job.paths), missing)


def lacking_among(
    state: State, snapshot: Snapshot, paths: Collection[str], ids: Sequence[str]
) -> list[str]:
    """`due` for a few pictures, at a cost that does not grow with the library."""
    keys, asked = id_keys(ids), asked_among("describe", state, snapshot, paths, ids)
    tables = [snapshot.vector_tables.get(each.key, IdTable([])) for each in SECOND_PASS]
    missing = np.any([table.find(keys) == ABSENT for table in tables], axis=0)
    missing &= snapshot.pictures.find(keys) != ABSENT
    return [each for each in compress(ids, missing) if each in asked]


def describe_thumbnails(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, dict[str, Array]]:
    """The vectors of each picture that is still in the library."""
    vectors, parts = {}, snapshot.parts.by_id(ids)
    for picture_id, jpeg in zip(ids, snapshot.jpegs(ids), strict=True):
        if picture_id in parts and parts[picture_id].status == PartStatus.PLAIN_TEXT:
            vectors[picture_id] = plain_text_vectors()
        elif jpeg:
            picture = load(jpeg)
            vectors[picture_id] = {each.key: each.describe(picture) for each in SECOND_PASS}
    return vectors

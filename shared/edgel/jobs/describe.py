"""The second pass of indexing: descriptors that are computed from the stored thumbnails.

It needs no original, so it also serves folders that are offline.
"""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from edgel.descriptors.registry import SECOND_PASS
from edgel.indexing.asking import asked_among, to_describe
from edgel.indexing.parts.plain_text import plain_text_vectors
from edgel.jobs.kind import JobPlan, Outcome, Work, even_bounds
from edgel.jobs.passes import end_of_pass
from edgel.media.load import load
from edgel.models import cache, siglip
from edgel.store.log.state import State
from edgel.store.segments.columns import Array, Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.parts import PartStatus
from edgel.store.tables.rows import write_vectors
from edgel.store.tables.table import ABSENT, IdTable

# A few seconds of work: little is lost to a kill, and progress is seen to move.
BATCH_PICTURES = 48


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    rows, roots = to_describe(state, snapshot, work.job)
    if len(rows):
        cache.prepare(siglip.MODEL, work.show_download)
    columns = {"id": snapshot.pictures.take("id", rows)}
    return JobPlan(columns=columns, bounds=even_bounds(len(rows), BATCH_PICTURES), working_in=roots)


def batch(work: Work, items: Rows) -> Outcome:
    state, snapshot = work.store.state_and_snapshot()
    # Some may have been forgotten since the plan, or their folders told to do without.
    ids = lacking_among(state, snapshot, work.job.paths, hex_ids(work.columns["id"][items]))
    if ids:
        cache.prepare(siglip.MODEL, work.show_download)
    vectors = _described(snapshot, ids)
    return Outcome(
        added=write_vectors(work.store.path, vectors),
        counts={"described": len(vectors)},
        is_valid=lambda: work.store.snapshot().holds(vectors),
    )


finish = end_of_pass


def lacking_among(
    state: State, snapshot: Snapshot, paths: Collection[str], ids: Sequence[str]
) -> list[str]:
    """`to_describe` for a few pictures, at a cost that does not grow with the library."""
    keys, asked = id_keys(ids), asked_among("describe", state, snapshot, paths, ids)
    tables = [snapshot.vector_tables.get(each.key, IdTable([])) for each in SECOND_PASS]
    missing = np.any([table.find(keys) == ABSENT for table in tables], axis=0)
    missing &= snapshot.pictures.find(keys) != ABSENT
    return [each for each in compress(ids, missing) if each in asked]


def _described(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, dict[str, Array]]:
    """The vectors of each picture that is still in the library."""
    vectors, parts = {}, snapshot.parts.by_id(ids)
    for picture_id, jpeg in zip(ids, snapshot.jpegs(ids), strict=True):
        if picture_id in parts and parts[picture_id].status == PartStatus.PLAIN_TEXT:
            vectors[picture_id] = plain_text_vectors()
        elif jpeg:
            picture = load(jpeg)
            vectors[picture_id] = {each.key: each.describe(picture) for each in SECOND_PASS}
    return vectors

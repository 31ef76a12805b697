"""Finding duplicates as a job, which stores a verdict on each pair that it compares.

The first round compares each new picture with its candidates. Later rounds compare the pairs
that the groups then need: a picture with the one to keep, where only a chain connects them.
"""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from edgel.collection import checked, scope
from edgel.collection.candidates import Shortlists, copy_shortlists, version_shortlists
from edgel.collection.comparing import Comparer
from edgel.collection.duplicates import Matches, Search
from edgel.collection.neighbours import NOBODY
from edgel.collection.verdicts import COPIES, MATCHERS, VERSIONS, Pair, ordered
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.jobs.kind import Ending, JobPlan, Outcome, Work, even_bounds
from edgel.schema.collection import DuplicatesRequest, Review
from edgel.schema.job import Job
from edgel.search.vectors.fusion import in_id_order
from edgel.store.log.state import SegmentEntry
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.snapshot import Snapshot
from edgel.text import counted

# Each round settles one more kept picture in every family of copies. Few families need two.
MOST_ROUNDS = 6
# A batch takes about a second for small pictures, and its commit a few hundredths.
FILES_IN_A_BATCH, THUMBNAILS_IN_A_BATCH = 48, 256
UNREAD = "Some files could not be read for comparing."


class Task(IntEnum):
    FIND_SOURCE = 0
    COMPARE_FILES = 1
    FIND_VERSIONS = 2


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    request = _request(work.job)
    if work.job.round:
        return _later_round(snapshot, request, retry=work.job.round == 1)
    shown = _shown(snapshot, request)
    rows = in_id_order(snapshot, np.flatnonzero(shown & snapshot.pictures.having(EDGES.key)))
    new = {topic: checked.new_among(snapshot, topic, rows) for topic in _topics(request)}
    tasks = {Task.FIND_SOURCE: copy_shortlists(snapshot, rows, new[COPIES])}
    if request.versions:
        tasks[Task.FIND_VERSIONS] = version_shortlists(snapshot, rows, new[VERSIONS])
    columns, bounds = _laid_out(tasks)
    columns |= {
        "id": snapshot.pictures.take("id", rows),
        "anything_new": np.array([each.any() for each in new.values()], np.uint8),
    }
    notes = [*scope.unfinished_indexing(state, request)]
    if outdated := int(shown.sum()) - len(rows):
        notes.append(f"Not compared until a rescan describes them: {counted(outdated, 'picture')}.")
    return JobPlan(columns=columns, bounds=bounds, notes=notes)


def batch(work: Work, items: Rows) -> Outcome:
    columns = work.columns
    pictures = hex_ids(columns["id"][columns["picture"][items]])
    lists = [hex_ids(columns["id"][row[row != NOBODY]]) for row in columns["candidates"][items]]
    pairs = [(one, other) for one, others in zip(pictures, lists, strict=True) for other in others]
    comparer = Comparer(work.store.snapshot(), pairs)
    for position, (item, picture, others) in enumerate(zip(items, pictures, lists, strict=True)):
        task, misses = columns["task"][item], int(columns["misses"][item])
        if position in work.attempt.crashes:
            comparer.postpone(picture, others[0])
            continue
        with work.attempt.at("decode", position):
            if task == Task.FIND_SOURCE:
                comparer.find_source(picture, others, misses)
            elif task == Task.COMPARE_FILES:
                comparer.compare_files(picture, others[0])
            else:
                comparer.find_versions(picture, others, misses)
    return Outcome(added=comparer.write(work.store.path))


def finish(work: Work) -> Ending:
    job, columns, request = work.job, work.columns, _request(work.job)
    matchers = job.request["matchers"]
    if not job.round:
        added: list[SegmentEntry] = []
        for topic, anything_new in zip(_topics(request), columns["anything_new"], strict=True):
            # An older matcher planned to compare only the pictures that were new to it.
            if anything_new and matchers == MATCHERS:
                added += checked.write(work.store.path, topic, hex_ids(columns["id"]), job.id)
        return Ending(added=added, another_round=True)
    if job.batches and job.round < MOST_ROUNDS:
        return Ending(another_round=True)
    # A job with a note is not reused, so the next search tries these files again.
    notes = [UNREAD] if columns["unread"].any() else []
    snapshot = work.store.snapshot()
    without_model = (
        request.versions
        and not snapshot.pictures.having(EMBEDDING.key)[_shown(snapshot, request)].all()
    )
    search = Search(
        request=request, job=job.id, without_model=without_model, gaps=job.notes, matchers=matchers
    )
    return Ending(result=search, notes=notes)


def _request(job: Job) -> DuplicatesRequest:
    return DuplicatesRequest.checked({k: v for k, v in job.request.items() if k != "matchers"})


def _shown(snapshot: Snapshot, request: DuplicatesRequest) -> Mask:
    """Videos and documents are not compared: only identical ones are duplicates."""
    single = snapshot.catalogue.where(lambda each: (each["duration"] == 0) & (each["pages"] == 0))
    files = scope.listed_files(snapshot, request) & single
    return snapshot.shown_by(files, snapshot.pictures, parts=False)


def _topics(request: DuplicatesRequest) -> list[str]:
    return [COPIES, VERSIONS] if request.versions else [COPIES]


def _later_round(snapshot: Snapshot, request: DuplicatesRequest, retry: bool) -> JobPlan:
    """`retry` is for the pairs whose files could not be read before."""
    matches = Matches(snapshot, request, Review(), whole=False)
    postponed = set(matches.postponed)
    files = [
        pair for pair in matches.selection.pairs_to_compare() if ordered(*pair) not in postponed
    ]
    pairs: dict[Task, list[Pair]] = {
        Task.COMPARE_FILES: files + (matches.postponed if retry else []),
        Task.FIND_VERSIONS: matches.version_graph.pairs_to_compare(),
    }
    ids = sorted({picture for some in pairs.values() for pair in some for picture in pair})
    position = {picture: number for number, picture in enumerate(ids)}
    tasks = {}
    for task, some in pairs.items():
        table = np.array([(position[a], position[b]) for a, b in some], np.int32).reshape(-1, 2)
        tasks[task] = Shortlists(table[:, 0], table[:, 1:], np.ones(len(table), np.int32))
    columns, bounds = _laid_out(tasks)
    unread = np.array([bool(matches.absent or postponed)], np.uint8)
    return JobPlan(columns=columns | {"id": id_keys(ids), "unread": unread}, bounds=bounds)


def _laid_out(tasks: Mapping[Task, Shortlists]) -> tuple[dict[str, Array], Array]:
    """A plan's columns, with a row for each shortlist, and the bounds of its batches."""
    width = max(lists.candidates.shape[1] for lists in tasks.values())
    bounds, candidates = [0], []
    for task, lists in tasks.items():
        most = THUMBNAILS_IN_A_BATCH if task is Task.FIND_VERSIONS else FILES_IN_A_BATCH
        bounds += (bounds[-1] + even_bounds(len(lists.pictures), most)[1:]).tolist()
        padding = (0, 0), (0, width - lists.candidates.shape[1])
        candidates.append(np.pad(lists.candidates, padding, constant_values=NOBODY))
    columns = {
        "task": np.repeat([*tasks], [len(lists.pictures) for lists in tasks.values()]),
        "picture": np.concatenate([lists.pictures for lists in tasks.values()]),
        "candidates": np.concatenate(candidates),
        "misses": np.concatenate([lists.misses for lists in tasks.values()]),
    }
    return columns, np.array(bounds)

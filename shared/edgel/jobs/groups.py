"""Sorting a library into groups as a job. In a large one, the batches assign micro-clusters."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from edgel.collection import groups
from edgel.collection.groups import LINKED_EXACTLY, Assignments, Quantiser
from edgel.jobs.kind import Ending, JobPlan, Outcome, Work, even_bounds
from edgel.jobs.storage import BATCH_BOUNDS, folder_of
from edgel.schema.collection import Groups, GroupsRequest
from edgel.search.methods import Method, method_named
from edgel.store.disk import draft_in, publish_over
from edgel.store.segments.columns import Rows, map_columns, write_columns
from edgel.store.segments.keys import id_keys
from edgel.store.tables.table import ABSENT
from edgel.store.tables.unread import unread_notes

# A batch takes about a second.
PICTURES_IN_A_BATCH = 32_768


def plan(work: Work) -> JobPlan:
    snapshot, request = work.store.snapshot(), GroupsRequest.checked(work.job.request)
    method, rows, notes = groups.pictures_to_group(snapshot, request)
    notes += unread_notes(snapshot, request)
    settled = np.frombuffer(_label(request, method), np.uint8)
    columns = {"id": id_keys(snapshot.pictures.ids(rows)), "settled": settled}
    if len(rows) <= LINKED_EXACTLY:
        return JobPlan(columns=columns, notes=notes)
    quantiser = groups.quantiser_of(rows, partial(groups.vectors, snapshot, method), request.count)
    bounds = even_bounds(len(rows), PICTURES_IN_A_BATCH)
    return JobPlan(columns=columns | quantiser._asdict(), bounds=bounds, notes=notes)


def batch(work: Work, items: Rows) -> Outcome:
    snapshot, columns = work.store.snapshot(), work.columns
    rows = snapshot.pictures.find(columns["id"][items])
    read = partial(groups.vectors, snapshot, _method(work))
    quantiser = Quantiser(columns["axes"], columns["centres"])
    found = groups.assign(rows[rows != ABSENT], read, quantiser)
    with draft_in(work.store.path) as draft:
        write_columns(draft, found._asdict() | {"item": items[rows != ABSENT]})
        publish_over(draft, _assignments_path(work, items[0]))
    return Outcome()


def finish(work: Work) -> Ending:
    snapshot, request = work.store.snapshot(), GroupsRequest.checked(work.job.request)
    rows, method = snapshot.pictures.find(work.columns["id"]), _method(work)
    if work.job.batches:
        starts = work.columns[BATCH_BOUNDS][:-1]
        parts = [map_columns(_assignments_path(work, item)) for item in starts]
        rows = rows[np.concatenate([part.pop("item") for part in parts])]
        classes = groups.classes_of([Assignments(**part) for part in parts], request.count)
    elif len(rows := rows[rows != ABSENT]):
        classes = groups.exact_classes(groups.vectors(snapshot, method, rows), request.count)
    else:
        classes = []
    members = [rows[positions][rows[positions] != ABSENT] for positions in classes]
    made, notes = groups.as_groups(snapshot, request, members), []
    if made and request.count and len(made) < request.count:
        notes.append(f"These pictures make only {len(made):,} of the groups asked for.")
    result = Groups(method=method.name, groups=made, notes=[*work.job.notes, *notes])
    return Ending(result=result)


def _label(request: GroupsRequest, method: Method) -> bytes:
    named = {"asked": request.method, "method": method.name, "descriptors": method.keys}
    return json.dumps(named).encode()


def _method(work: Work) -> Method:
    """The method or fallback that the plan chose, so that all batches use the same descriptors."""
    request = GroupsRequest.checked(work.job.request)
    method = method_named(request.method)
    while method.fallback and _label(request, method) != work.columns["settled"].tobytes():
        method = method.fallback
    return method


def _assignments_path(work: Work, first_item: int) -> Path:
    return folder_of(work.store, work.job.id) / f"assignments-{first_item}.h5"

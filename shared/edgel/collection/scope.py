"""Which files a search for duplicates covers, and what it must say about those that it cannot."""

from collections.abc import Iterator

import numpy as np

from edgel.indexing.walk import holds_anything
from edgel.paths import is_within
from edgel.schema.collection import DuplicatesRequest
from edgel.store.log.state import State
from edgel.store.segments.columns import Mask
from edgel.store.snapshot import Snapshot
from edgel.store.tables.unread import unread_notes
from edgel.text import counted


def listed_files(snapshot: Snapshot, request: DuplicatesRequest) -> Mask:
    """The rows of the catalogue that pass the filters, or are protected."""
    listed = snapshot.passing(request)
    if request.protect:
        return listed | (snapshot.catalogue.under(request.protect) & snapshot.catalogue.indexed)
    return listed


def unfinished_indexing(state: State, request: DuplicatesRequest) -> Iterator[str]:
    jobs = (job for _, job in sorted(state.jobs.items()) if job.kind == "index")
    newest = {path: job for job in jobs for path in job.paths}
    for path, root in sorted(state.roots.items()):
        stopped = root.paused == "index" or (path in newest and newest[path].state != "done")
        if stopped and _concerns(request, path):
            yield f"Indexing of {path} had not finished, so only a part of it was compared."


def gaps(
    state: State, snapshot: Snapshot, request: DuplicatesRequest, listed: Mask, job: int
) -> Iterator[str]:
    """Why the result of a job now covers only a part of what was asked about."""
    if not state.roots:
        yield "The library has no pictures yet, so nothing was compared."
    for path, root in sorted(state.roots.items()):
        if _concerns(request, path):
            gone = not holds_anything(path) and snapshot.catalogue.under([path]).any()
            for folder in [path] if gone else root.offline:
                if _concerns(request, folder):
                    yield f"{folder} is offline, so its files are left out."
    yield from unread_notes(snapshot, request)
    # A file's generation is the id of the job that indexed it.
    if (snapshot.catalogue.where(lambda segment: segment["generation"] > job) & listed).any():
        yield "Pictures were indexed after this search began. Search again to compare them."


def failed_files_note(snapshot: Snapshot, request: DuplicatesRequest) -> Iterator[str]:
    catalogue = snapshot.catalogue
    failed = catalogue.listed & ~catalogue.indexed
    if request.folders and failed.any():
        failed &= catalogue.under(request.folders + request.protect)
    if count := int(np.count_nonzero(failed)):
        yield f"Left out because indexing could not read them: {counted(count, 'file')}."


def _concerns(request: DuplicatesRequest, folder: str) -> bool:
    folders = request.folders + request.protect
    inside = is_within(folder, folders) or any(is_within(each, [folder]) for each in folders)
    return inside or not request.folders

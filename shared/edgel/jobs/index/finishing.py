"""The end of a scan: remove the files that are gone, and count which of them only moved.

This comes last so that a moved picture is never out of the library.
"""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from edgel.indexing.file_plan import gone_paths, new_paths
from edgel.indexing.uploads import is_upload
from edgel.jobs.kind import Ending, Work
from edgel.jobs.passes import end_of_pass
from edgel.paths import innermost, is_within
from edgel.schema.job import Job
from edgel.store.disk import Damaged
from edgel.store.log.state import Commit, State
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.tables.catalogue import Catalogue
from edgel.store.tables.rows import write_tombstones


def finish(work: Work) -> Ending:
    job, (state, snapshot) = work.job, work.store.state_and_snapshot()
    catalogue = snapshot.catalogue
    new = catalogue.rows_at(new_paths(work.columns))
    new = new[catalogue.indexed[new] & (catalogue.take("generation", new) == job.id)]
    renamed = _renamed_to(catalogue, new, state.roots)
    left_roots = _roots_left_by(catalogue, renamed, state)
    gone = np.union1d(catalogue.rows_at(gone_paths(work.columns)), renamed)
    lost = _lost_uploads(work, state, catalogue, np.setdiff1d(gone, renamed))
    gone = np.setdiff1d(gone, lost)  # Their rows stay, so that `verify` still names them.
    notes = [str(Damaged("upload", Path(path))) for path in catalogue.paths(lost[:1])]
    pictures_gone = gone[catalogue.indexed[gone]]
    moved = _count_common(catalogue, pictures_gone, new)
    if left_roots:
        gone = np.union1d(gone, np.flatnonzero(catalogue.under(left_roots)))
    added = write_tombstones(work.store.path, catalogue.take_bytes("path", gone), job.id)
    ending = end_of_pass(work)

    def commit(job: Job, state: State) -> Commit:
        done, *following = ending.commit(job, state).jobs
        overtaken = [_overtaken(other, done) for other in state.active_jobs if _covers(job, other)]
        return Commit(jobs=(*overtaken, done, *following), forgotten=left_roots)

    counts = {"added": -moved, "moved": moved, "removed": len(pictures_gone) - moved}
    return Ending(added=added, notes=notes, counts=counts | {"failed": len(lost)}, commit=commit)


def _lost_uploads(work: Work, state: State, catalogue: Catalogue, gone: Rows) -> Rows:
    """The uploads whose files have gone although the user has not asked for that."""
    if not any(is_upload(work.store, path) for path in work.job.paths):
        return gone[:0]
    deleted = [*work.job.request.get("emptied", ())]
    for job in state.active("forget"):
        deleted += job.request.get("files", [job.request["folder"]])

    def is_lost(path: str) -> bool:
        is_missing = is_upload(work.store, path) and not os.path.lexists(path)
        return is_missing and not is_within(path, deleted)

    gone = gone[catalogue.indexed[gone]]
    return gone[[is_lost(path) for path in catalogue.paths(gone)]]


def _covers(job: Job, other: Job) -> bool:
    """Whether `job` has done all that an older job set out to do."""
    whole = job.id > other.id and not job.postponed and job.retry_failed >= other.retry_failed
    model = {root.path: root.model for root in job.roots}
    scanned = all(root.path in model and model[root.path] >= root.model for root in other.roots)
    return whole and other.kind == "index" and scanned


def _overtaken(job: Job, by: Job) -> Job:
    counts = job.counts.plus(unchanged=job.files - job.files_done)
    return job.replace(counts=counts, files_done=job.files, next=by.next).ended("done")


def _count_common(catalogue: Catalogue, gone: Rows, new: Rows) -> int:
    if not len(gone):
        return 0
    gone_ids, new_ids = (Counter(hex_ids(catalogue.take("id", rows))) for rows in (gone, new))
    return (gone_ids & new_ids).total()


def _renamed_to(catalogue: Catalogue, new: Rows, roots: Collection[str]) -> Rows:
    """Files anywhere in the library that were renamed to one of the new files.

    A backup of an offline drive must not pass for a rename, and a fresh drive repeats the inode
    numbers. So the old place must be on the new file's device. If its root is gone too, the change
    time must also match, which survives the renaming of a folder but not a copy.
    """

    def identities(rows: Rows) -> list[tuple[str, int, int]]:
        numbers = (catalogue.take(name, rows).tolist() for name in ("inode", "mtime"))
        return list(zip(hex_ids(catalogue.take("id", rows)), *numbers, strict=True))

    def places(rows: Rows) -> list[tuple[str, int]]:
        return list(zip(catalogue.paths(rows), catalogue.take("ctime", rows).tolist(), strict=True))

    if not len(new):
        return new
    twins = np.setdiff1d(catalogue.rows_showing(catalogue.take("id", new)), new)
    twins = twins[np.isin(catalogue.take("inode", twins), catalogue.take("inode", new))]
    if not len(twins):
        return twins
    arrived, device_of = dict(zip(identities(new), places(new), strict=True)), cache(_device_of)

    def was_renamed(identity: tuple[str, int, int], old: tuple[str, int]) -> bool:
        if identity not in arrived or os.path.lexists(old[0]):
            return False
        (old_path, old_ctime), (path, ctime) = old, arrived[identity]
        same_device = device_of(os.path.dirname(old_path)) == device_of(os.path.dirname(path))
        return same_device and (
            ctime == old_ctime or os.path.lexists(innermost(roots, old_path) or old_path)
        )

    return twins[list(map(was_renamed, identities(twins), places(twins)))]


def _device_of(folder: str) -> int | None:
    """The device of a folder or, if it is gone, of its nearest ancestor that exists."""
    for each in (Path(folder), *Path(folder).parents):
        with suppress(OSError):
            return each.stat().st_dev
    return None


def _roots_left_by(catalogue: Catalogue, renamed: Rows, state: State) -> tuple[str, ...]:
    """The roots that have moved away whole."""

    def has_left(root: str) -> bool:
        pictures = catalogue.under([root]) & catalogue.indexed
        return bool(0 < pictures[renamed].sum() == pictures.sum())

    missing = [root for root in state.roots if len(renamed) and not os.path.lexists(root)]
    return tuple(filter(has_left, missing))

"""One batch of files: each is read, described unless its content is known, and written as rows."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.errors import EdgelError, UnreadablePicture
from edgel.indexing.attempt import Attempt
from edgel.indexing.describe import Describer
from edgel.indexing.facts import read_facts
from edgel.indexing.file_plan import Item, items_at
from edgel.indexing.problems import INCOMPLETE
from edgel.indexing.read import Content, Unfinished, read, refusal
from edgel.indexing.roots import require_readable
from edgel.indexing.uploads import is_upload
from edgel.jobs.index.planning import prepare_model
from edgel.jobs.kind import Outcome, Work
from edgel.store.disk import Damaged
from edgel.store.replacements import replacements_of
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.store import Store
from edgel.store.tables.catalogue import Catalogue, seconds
from edgel.store.tables.rows import (
    NO_ID,
    FileRow,
    FileStatus,
    Stamp,
    write_files,
    write_pictures,
    write_thumbnails,
)
from edgel.store.unchanged import recorded_stamps

# How long a watched file that lacks its end is taken to be still arriving.
ARRIVING_SECONDS = 30
# Files are read until this much is in memory, and then looked up in the store together.
HELD_BYTES = 24 << 20


def batch(work: Work, positions: Rows) -> Outcome:
    store, job, notes = work.store, work.job, []
    items = items_at(work.columns, positions, job.roots)
    upload_roots = {path for path in job.paths if is_upload(store, path)}
    uploads = [i.path for i in items if i.root.path in upload_roots and os.path.lexists(i.path)]
    if any(item.root.model for item in items) and (note := prepare_model()):
        notes.append(note)
        items = [item._replace(root=item.root.replace(model=False)) for item in items]
    snapshot, rows = store.snapshot(), []
    describer = Describer(snapshot)
    damaged: list[int] = []
    for contents in _read_in_groups(work.attempt, items, _known(snapshot.catalogue, items)):
        # Files that cannot be read because their whole root cannot are not at fault.
        unread = [at for at, content in contents.items() if not isinstance(content, Content)]
        require_readable(store, {items[at].root.path for at in unread})
        for at, content in contents.items():
            if _is_damaged_upload(store, items[at], content):
                contents[at] = None  # Its row stays, so that `verify` still knows its content.
                damaged.append(at)
        describer.look_up(each.id for each in contents.values() if isinstance(each, Content))
        rows += [
            _describe(work, at, items[at], each, describer) if isinstance(each, Content) else each
            for at, each in contents.items()
        ]
        contents.clear()
    written = [
        row if row.status == FileStatus.INDEXED else row._replace(metadata_key=item.metadata_key)
        for item, row in zip(items, rows, strict=True)
        if row
    ]
    if any(row.reason == INCOMPLETE for row in written):
        notes.append("Some files are cut off. The status lists them as incomplete.")
    notes += [str(Damaged("upload", Path(os.fsdecode(items[at].path)))) for at in damaged[:1]]
    added = [
        *write_pictures(store.path, describer.pictures),
        *write_thumbnails(store.path, describer.thumbnails),
        *write_files(store.path, written, job.id),
    ]
    counts = Counter(_condition(item, row) for item, row in zip(items, rows, strict=True) if row)
    counts["failed"] += len(damaged)
    counts["described"] = describer.decoded

    def is_valid() -> bool:
        """An upload that was deleted meanwhile had no row yet for its forget job to remove."""
        purged = describer.found and not store.snapshot().holds(describer.found)
        return not purged and all(map(os.path.lexists, uploads))

    later = rows.count(None) - len(damaged)
    return Outcome(added=added, notes=notes, counts=counts, postponed=later, is_valid=is_valid)


def _is_damaged_upload(store: Store, item: Item, content: Content | FileRow | None) -> bool:
    found = content.id if content else item.id_before
    if item.id_before in (NO_ID, found) or not is_upload(store, item.root.path):
        return False
    return found not in replacements_of(store.path, os.fsdecode(item.path))


def _known(catalogue: Catalogue, items: Sequence[Item]) -> dict[bytes, Content]:
    """What is indexed at the items' paths."""
    rows = catalogue.indexed_at(item.path for item in items if item.id_before != NO_ID)
    paths, ids = catalogue.take_bytes("path", rows), hex_ids(catalogue.take("id", rows))
    stamps = recorded_stamps(catalogue, rows)
    return {
        path: Content(picture_id, os.fsdecode(path), Stamp(*stamp))
        for path, picture_id, stamp in zip(paths, ids, stamps, strict=True)
    }


def _read_in_groups(
    attempt: Attempt, items: Sequence[Item], known: Mapping[bytes, Content]
) -> Iterator[dict[int, Content | FileRow | None]]:
    """What reading gave, by position in the batch."""
    group, size = {}, 0
    for position, item in enumerate(items):
        content = group[position] = _read(attempt, position, item, known.get(item.path))
        size += len(content.source) if isinstance(content, Content) else 0
        if size >= HELD_BYTES or position == len(items) - 1:
            yield group
            group, size = {}, 0


def _read(
    attempt: Attempt, position: int, item: Item, known: Content | None
) -> Content | FileRow | None:
    crash = attempt.crashes.get(position)
    if crash and crash.stage == "read":
        # The disk is at fault, so the next scan tries again.
        return FileRow(item.path, FileStatus.UNREAD, reason=crash.reason)
    with attempt.at("read", position):
        return read(item.path, attempt.renew, known)


def _describe(
    work: Work, position: int, item: Item, content: Content, describer: Describer
) -> FileRow | None:
    """The file's row, or None to leave the file to a later job."""
    if crash := work.attempt.crashes.get(position):
        return FileRow(item.path, FileStatus.BROKEN, content.stamp, reason=crash.reason)
    arriving = work.job.watched and abs(time.time() - content.stamp.ctime / 1e9) < ARRIVING_SECONDS
    descriptors = ALL if item.root.model else MODEL_FREE
    try:
        with work.attempt.at("decode", position):
            picture = describer.describe(content, descriptors, arriving)
            date, facts, complete = read_facts(
                item.path, picture.metadata, picture.facts, item.sidecars, content.stamp.mtime
            )
    except Unfinished:
        return None
    except UnreadablePicture as error:
        return None if arriving else refusal(item.path, content.stamp, error)
    except (EdgelError, OSError):
        raise  # The fault of this worker or of the store, and not of the file.
    except Exception as error:
        return refusal(item.path, content.stamp, error)
    size, reason = (picture.width, picture.height), INCOMPLETE if picture.truncated else ""
    row = FileRow(item.path, FileStatus.INDEXED, content.stamp, content.id, *size, seconds(date))
    # Without its key, the next scan reads the file's facts again.
    key = item.metadata_key if complete and picture.header_read else 0
    return row._replace(reason=reason, metadata_key=key, facts=facts)


def _condition(item: Item, row: FileRow) -> str:
    if row.status != FileStatus.INDEXED:
        return "failed"
    if item.id_before == NO_ID:
        return "added"
    return "unchanged" if item.id_before == row.id else "changed"

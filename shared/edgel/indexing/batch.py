"""One batch of files: each is read, described unless its content is known, and written as rows."""

import datetime
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from edgel.descriptors.registry import ALL, MODEL_FREE
from edgel.errors import EdgelError, ModelUnavailable, UnreadablePicture
from edgel.indexing.attempt import Attempt
from edgel.indexing.describe import Describer, Unfinished
from edgel.indexing.file_plan import Item
from edgel.indexing.plan import without_model_note
from edgel.indexing.read import Content, read, refusal
from edgel.indexing.roots import require_readable
from edgel.models import cache, dinov2
from edgel.schema.job import Job
from edgel.store.catalogue import seconds
from edgel.store.rows import (
    NO_ID,
    NOT_TAKEN,
    FileRow,
    FileStatus,
    write_files,
    write_pictures,
    write_thumbnails,
)
from edgel.store.state import SegmentEntry
from edgel.store.store import Store

# How long a watched file that lacks its end is taken to be still arriving.
ARRIVING_SECONDS = 30


class IndexedBatch(NamedTuple):
    added: list[SegmentEntry]
    counts: Counter[str]
    postponed: int
    reused: set[str]
    """The pictures whose stored features or thumbnails the new rows count on."""
    notes: list[str]


def index_batch(store: Store, job: Job, items: Sequence[Item], attempt: Attempt) -> IndexedBatch:
    notes = []
    if any(item.root.model for item in items):
        try:
            cache.prepare(dinov2.MODEL)
        except ModelUnavailable as error:
            notes.append(without_model_note(error))
            items = [item._replace(root=item.root.replace(model=False)) for item in items]
    contents = [_read(attempt, position, item) for position, item in enumerate(items)]
    _require_roots(items, contents)
    describer = Describer(store.snapshot(), (c.id for c in contents if isinstance(c, Content)))
    rows = [
        _describe(attempt, position, items[position], content, describer, job.watched)
        if isinstance(content, Content)
        else content
        for position, content in enumerate(contents)
    ]
    added = [
        *write_pictures(store.path, describer.pictures),
        *write_thumbnails(store.path, describer.thumbnails),
        *write_files(store.path, [row for row in rows if row], job.id),
    ]
    counts = Counter(_condition(item, row) for item, row in zip(items, rows, strict=True) if row)
    counts["described"] = describer.decoded
    return IndexedBatch(added, counts, rows.count(None), describer.found, notes)


def _read(attempt: Attempt, position: int, item: Item) -> Content | FileRow | None:
    crash = attempt.crashes.get(position)
    if crash and crash.stage == "read":
        # The disk is at fault, so the next scan tries again.
        return FileRow(item.path, FileStatus.UNREAD, reason=crash.reason)
    with attempt.at("read", position):
        return read(item.path)


def _require_roots(items: Sequence[Item], contents: Sequence[object]) -> None:
    """Files that cannot be read because their whole root cannot are not at fault."""
    pairs = zip(items, contents, strict=True)
    require_readable(
        {item.root.path for item, content in pairs if not isinstance(content, Content)}
    )


def _describe(
    attempt: Attempt,
    position: int,
    item: Item,
    content: Content,
    describer: Describer,
    watched: bool,
) -> FileRow | None:
    """The file's row, or None to leave the file to a later job."""
    if crash := attempt.crashes.get(position):
        return FileRow(item.path, FileStatus.BROKEN, content.stamp, reason=crash.reason)
    arriving = watched and abs(time.time() - content.stamp.ctime / 1e9) < ARRIVING_SECONDS
    descriptors = ALL if item.root.model else MODEL_FREE
    try:
        with attempt.at("decode", position):
            picture = describer.describe(content.id, content.data, descriptors, arriving)
    except Unfinished:
        return None
    except UnreadablePicture as error:
        return None if arriving else refusal(item.path, content.stamp, error)
    except (EdgelError, OSError):
        raise  # The fault of this worker or of the store, and not of the file.
    except Exception as error:
        return refusal(item.path, content.stamp, error)
    changed = seconds(datetime.datetime.fromtimestamp(content.stamp.mtime // 10**9))
    date = changed if picture.taken == NOT_TAKEN else picture.taken
    size = picture.width, picture.height
    return FileRow(item.path, FileStatus.INDEXED, content.stamp, content.id, *size, date)


def _condition(item: Item, row: FileRow) -> str:
    if row.status != FileStatus.INDEXED:
        return "failed"
    if item.id_before == NO_ID:
        return "added"
    return "unchanged" if item.id_before == row.id else "changed"

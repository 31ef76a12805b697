"""The files that indexing has not read yet, and notes on those that a filter so leaves out."""

import numpy as np

from edgel.media.chunks import chunk_counts
from edgel.schema.filters import Filters
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask
from edgel.store.segments.segment import Segment
from edgel.store.snapshot import Snapshot
from edgel.store.tables.filtering import passing
from edgel.store.tables.text import Origin
from edgel.text import counted

_FACT_FILTERS = "place", "kind", "camera", "keyword", "min_rating"


def chunks_of_files(snapshot: Snapshot) -> Array:
    """For each row of the catalogue, in how many chunks its parts are extracted."""
    return np.concatenate([np.empty(0, int), *map(_chunk_counts, snapshot.catalogue.segments)])


@memoized
def _chunk_counts(files: Segment) -> Array:
    return chunk_counts(files["duration"], files["pages"], files["width"], files["height"])


@memoized
def unextracted(snapshot: Snapshot) -> Mask:
    """The rows of the catalogue that have frames, pages or tiles yet to be extracted."""
    parts, left = snapshot.parts, chunks_of_files(snapshot)
    records = parts.current & ~parts.pictured
    for files, rows in parts.links(snapshot.catalogue):
        np.subtract.at(left, files[records[rows]], 1)
    return left > 0


@memoized
def without_text(snapshot: Snapshot) -> Mask:
    """The rows of the catalogue with a picture, extracted or not, that awaits the text pass."""
    text = snapshot.text
    settled = text.current & (text.column("origin") != Origin.PARTLY_READ)
    unread = ~snapshot.pictures.among(text, settled)
    return snapshot.held_in(snapshot.pictures, unread) | unextracted(snapshot)


def unread_notes(snapshot: Snapshot, filters: Filters, by_words: bool = False) -> list[str]:
    notes = []
    by_facts = by_words or any(getattr(filters, name) for name in _FACT_FILTERS)
    if by_facts and (count := int(np.count_nonzero(snapshot.catalogue.without_facts))):
        notes.append(
            f"The places, cameras and keywords of {counted(count, 'file')} are not read yet. "
            "A rescan reads them."
        )
    if filters.has_text:
        # Not `snapshot.passing`, which would forget the result of the search's own filters.
        others = passing(snapshot, filters.replace(has_text=None))
        if count := int(np.count_nonzero(others & without_text(snapshot))):
            notes.append(
                f"The text of {counted(count, 'file')} is not read, so some may be missed."
            )
    return notes

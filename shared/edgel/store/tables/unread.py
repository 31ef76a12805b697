"""Notes on the files that a filter leaves out only because indexing has not read them yet."""

import numpy as np

from edgel.schema.filters import Filters
from edgel.store.memo import memoized
from edgel.store.segments.columns import Mask
from edgel.store.snapshot import Snapshot
from edgel.store.tables.table import ABSENT
from edgel.text import counted

_FACT_FILTERS = "place", "kind", "camera", "keyword", "min_rating"


@memoized
def without_text(snapshot: Snapshot) -> Mask:
    """The rows of the catalogue that have a picture which awaits the text pass."""
    return snapshot.held_in(snapshot.pictures, snapshot.pictures.rows_in(snapshot.text) == ABSENT)


def unread_notes(snapshot: Snapshot, filters: Filters, by_words: bool = False) -> list[str]:
    notes = []
    by_facts = by_words or any(getattr(filters, name) for name in _FACT_FILTERS)
    if by_facts and (count := int(np.count_nonzero(snapshot.catalogue.without_facts))):
        notes.append(
            f"The places, cameras and keywords of {counted(count, 'file')} are not read yet. "
            "A rescan reads them."
        )
    if filters.has_text:
        others = snapshot.passing(filters.replace(has_text=None))
        if count := int(np.count_nonzero(others & without_text(snapshot))):
            notes.append(
                f"The text of {counted(count, 'file')} is not read, so some may be missed."
            )
    return notes

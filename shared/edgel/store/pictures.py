"""The table of feature vectors, with a row for each distinct content."""

from collections.abc import Iterable

import numpy as np

from edgel.store.columns import Mask, Rows
from edgel.store.keys import hex_ids, id_keys
from edgel.store.segment import Segment
from edgel.store.table import Table


class Pictures(Table):
    """Vectors are columns named by `Descriptor.key`: `take(key, rows)`, or `segment[key]`."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        super().__init__(sorted(segments, key=_completeness))

    def rows_of(self, ids: Iterable[str]) -> Rows:
        """The row of each picture id, or ABSENT."""
        return self.find(id_keys(ids))

    def ids(self, rows: Rows) -> list[str]:
        return hex_ids(self.take("id", rows))

    def having(self, *descriptor_keys: str) -> Mask:
        """The rows that have all of these descriptors."""
        complete = [all(key in segment for key in descriptor_keys) for segment in self.segments]
        return np.repeat(np.array(complete, bool), np.diff(self.bounds))


def _completeness(segment: Segment) -> tuple[int, int]:
    """The fuller and newer row of a picture wins, whichever was committed first."""
    versions = [int(key.partition("@")[2]) for key in segment.entry.descriptors]
    return len(versions), sum(versions)

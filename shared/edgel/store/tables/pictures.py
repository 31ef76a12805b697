"""The table of feature vectors, with a row for each distinct content."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.segment import Segment
from edgel.store.tables.table import ABSENT, IdTable, Table


class Pictures(IdTable):
    """Vectors are columns named by `Descriptor.key`.

    `having`, `take` and `scan` also reach those that a later pass put in tables of their own.
    """

    def __init__(self, segments: Iterable[Segment], later: Mapping[str, IdTable]) -> None:
        super().__init__(sorted(segments, key=_completeness))
        self._later = later

    @property
    def descriptor_keys(self) -> set[str]:
        return {key for s in self.segments for key in s.entry.descriptors}.union(self._later)

    def having(self, *descriptor_keys: str) -> Mask:
        """The rows that have all of these descriptors."""
        own = [key for key in descriptor_keys if key not in self._later]
        complete = [all(key in segment for key in own) for segment in self.segments]
        having = np.repeat(np.array(complete, bool), np.diff(self.bounds))
        for key in self._later.keys() & descriptor_keys:
            having &= self._rows_of_later(key) != ABSENT
        return having

    @memoized
    def mask_of(self, descriptor_key: str) -> Mask:
        """`having` for one descriptor, computed once. The mask is shared: do not change it."""
        return self.having(descriptor_key)

    def take(self, column: str, rows: Rows) -> Array:
        """A column's values at `rows`, which must all have it."""
        if column not in self._later:
            return super().take(column, rows)
        its_rows = self._rows_of_later(column)[rows]
        if (its_rows == ABSENT).any():
            raise KeyError(column)
        return self._later[column].take(column, its_rows)

    def scan(self, descriptor_key: str) -> Iterator[tuple[Segment, Rows]]:
        """Each segment that holds a descriptor, and for each of its rows the row in this table.

        That is ABSENT where the vector is superseded or its picture is gone, so no row comes twice.
        """
        if later := self._later.get(descriptor_key):
            its_rows = np.where(self.current, self._rows_of_later(descriptor_key), ABSENT)
            rows = np.full(len(later), ABSENT, np.intp)
            rows[its_rows[its_rows != ABSENT]] = np.flatnonzero(its_rows != ABSENT)
        else:
            rows = np.where(self.current, np.arange(len(self)), ABSENT)
        for segment, span in (later or self).spans():
            if descriptor_key in segment:
                yield segment, rows[span]

    def rows_in(self, table: Table) -> Rows:
        """For each row, its picture's row in another table that is keyed by id, or ABSENT."""
        found = np.full(len(self), ABSENT, np.intp)
        for span, rows, its_span, its_rows in self.joins(table):  # The current row is set last.
            found[span][rows] = its_rows + its_span.start
        return found

    @memoized
    def _rows_of_later(self, key: str) -> Rows:
        return self.rows_in(self._later[key])


def _completeness(segment: Segment) -> tuple[int, int]:
    """The fuller and newer row of a picture wins, whichever was committed first."""
    versions = [int(key.partition("@")[2]) for key in segment.templates if "@" in key]
    return len(versions), sum(versions)

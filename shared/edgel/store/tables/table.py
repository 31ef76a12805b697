"""The segments of one table, read as one run of numbered rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np

from edgel.store.memo import Memoizing
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import KeyIndex, distinct_rows, hex_ids, id_keys, pair_keys
from edgel.store.segments.segment import Segment

ABSENT = -1


class Table(Memoizing):
    """A key may occur in several segments. Its row in the last of them is the current one."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        self.segments = list(segments)
        self.bounds = np.cumsum([0, *map(len, self.segments)])

    def __len__(self) -> int:
        """The number of rows, current or not."""
        return int(self.bounds[-1])

    def spans(self) -> Iterator[tuple[Segment, slice]]:
        """Each segment, with the numbers that its rows have in the table."""
        bounds = self.bounds.tolist()
        return zip(self.segments, map(slice, bounds, bounds[1:]), strict=True)

    @cached_property
    def current(self) -> Mask:
        """The rows that no other row supersedes."""
        current = np.ones(len(self), bool)
        for (earlier, earlier_span), (later, later_span) in combinations(self.spans(), 2):
            later_rows, earlier_rows = later.join(earlier)
            if len(later_rows):
                wins = self._supersedes(later, later_rows, earlier, earlier_rows)
                current[earlier_span][earlier_rows[wins]] = False
                current[later_span][later_rows[~wins]] = False
        return current

    def _supersedes(self, later: Segment, rows: Rows, earlier: Segment, its_rows: Rows) -> Mask:
        return np.ones(len(rows), bool)

    def find(self, keys: Array) -> Rows:
        """The current row of each key, or ABSENT. The cost does not grow with the table."""
        found = np.full(len(keys), ABSENT, np.intp)
        if not len(keys):
            return found
        wanted = KeyIndex.of(keys)
        for segment, span in self.spans():
            positions, rows = wanted.join(segment.index)
            if not len(rows):
                continue
            wins = np.ones(len(rows), bool)
            rivals = np.flatnonzero(found[positions] != ABSENT)
            for earlier, at, its_rows in self.locate(found[positions[rivals]]):
                wins[rivals[at]] = self._supersedes(segment, rows[rivals[at]], earlier, its_rows)
            found[positions[wins]] = rows[wins] + span.start
        return found

    def rows_with_ids(self, keys: Array) -> Rows:
        """The rows, current or not, that belong to files with these ids. In ascending order."""
        # Repeated ids would make the join quadratic in the number of identical files.
        wanted = KeyIndex.of(keys[distinct_rows(keys)])
        return np.sort(self.rows_from(lambda segment: wanted.join(segment.file_index)[1]))

    def rows_from(self, find: Callable[[Segment], Rows]) -> Rows:
        """The rows that `find` gives for each segment, by their numbers in the table."""
        found = [find(segment) + span.start for segment, span in self.spans()]
        return np.concatenate([np.empty(0, np.intp), *found])

    def joins(self, other: "Table") -> Iterator[tuple[slice, Rows, slice, Rows]]:
        """`Segment.join` of each pair of segments, in order. Rows count from their span's start."""
        for (segment, span), (its_segment, its_span) in product(self.spans(), other.spans()):
            rows, its_rows = segment.join(its_segment)
            if len(rows):
                yield span, rows, its_span, its_rows

    def among(self, other: "Table", chosen: Mask) -> Mask:
        """The rows that join one of the `chosen` rows of another table."""
        found = np.zeros(len(self), bool)
        for span, rows, its_span, its_rows in self.joins(other):
            its_chosen = chosen[its_span]
            joined = rows if its_chosen.all() else rows.compress(its_chosen.take(its_rows))
            found[span][joined] = True
        return found

    def mask_at(self, *runs: Rows) -> Mask:
        mask = np.zeros(len(self), bool)
        for rows in runs:
            mask[rows] = True
        return mask

    def locate(self, rows: Rows) -> Iterator[tuple[Segment, Rows, Rows]]:
        """For each segment with some of `rows`: it, their positions in `rows`, their rows in it."""
        order = rows.argsort()
        ascending = rows[order]
        cuts = ascending.searchsorted(self.bounds).tolist()
        for number, (start, stop) in enumerate(pairwise(cuts)):
            if start < stop:
                own_rows = ascending[start:stop] - self.bounds[number]
                yield self.segments[number], order[start:stop], own_rows

    def take(self, column: str, rows: Rows) -> Array:
        """A column's values at `rows`."""
        templates = (segment.templates[column] for segment in self.segments if column in segment)
        sample = next(templates, np.empty(0, np.int64))
        values = np.empty((len(rows), *sample.shape[1:]), sample.dtype)
        for segment, positions, own_rows in self.locate(rows):
            values[positions] = segment.take(column, own_rows)
        return values

    def column(self, name: str) -> Array:
        """Its values in all rows. Every segment must have it."""
        columns = [segment[name] for segment in self.segments]
        return np.concatenate(columns) if columns else np.empty(0, np.int64)

    def take_bytes(self, column: str, rows: Rows) -> list[bytes]:
        return self.take_lists([column], rows)[column]

    def take_lists(self, columns: Sequence[str], rows: Rows) -> dict[str, list[Any]]:
        """`Segment.take_lists` for the rows of all segments."""
        values: dict[str, list[Any]] = {name: [] for name in columns}
        for segment, _, own_rows in self.locate(np.sort(rows)):
            for name, own_values in segment.take_lists(columns, own_rows).items():
                values[name] += own_values
        order = rows.argsort().argsort().tolist()
        return {name: [*map(each.__getitem__, order)] for name, each in values.items()}


class IdTable(Table):
    """A table that is keyed by picture id."""

    def rows_of(self, ids: Iterable[str]) -> Rows:
        """The row of each picture id, or ABSENT."""
        return self.find(id_keys(ids))

    def ids(self, rows: Rows) -> list[str]:
        return hex_ids(self.take("id", rows))


class PairTable(Table):
    """A table that is keyed by ordered pair of picture ids: the columns `id` and `other_id`."""

    def rows_of(self, pairs: Sequence[tuple[str, str]]) -> Rows:
        """The row of each pair, or ABSENT."""
        return self.find(pair_keys(id_keys(a for a, _ in pairs), id_keys(b for _, b in pairs)))

    def ids(self, rows: Rows) -> list[tuple[str, str]]:
        sides = hex_ids(self.take("id", rows)), hex_ids(self.take("other_id", rows))
        return list(zip(*sides, strict=True))

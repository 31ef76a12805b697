"""What comparing two pictures found, as the store keeps it.

A verdict depends on the two contents alone, so it holds wherever their files move. Raise the
number in a topic whenever its matcher could decide otherwise.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntFlag, auto
from pathlib import Path

import numpy as np

from edgel.store.log.state import SegmentEntry
from edgel.store.snapshot import Snapshot
from edgel.store.tables.rows import write_pairs
from edgel.store.tables.table import ABSENT

COPIES, VERSIONS = "copies@6", "versions@3"
MATCHERS = f"{COPIES} {VERSIONS}"
"""A job names them in its request, so that no later release takes its result for a current one."""
POSTPONED = "postponed@1"
"""Pairs that may be copies, and whose files could not be read when their turn came."""

Pair = tuple[str, str]
Verdict = tuple[int, int]
"""For each picture of a pair, a `Standing`; under VERSIONS, one more than its `Loss`."""
DIFFERENT: Verdict = (0, 0)


class Standing(IntFlag):
    """How a file stands against another that shows the same picture."""

    SAME_PICTURE = auto()
    SPARE = auto()
    """The other has everything that this one has."""
    # What this one lacks, spare or not.
    SMALLER = auto()
    ENLARGED = auto()
    RECOMPRESSED = auto()
    CONVERTED = auto()
    SAVED_AGAIN = auto()
    FLATTENED = auto()
    FEWER_BITS = auto()
    NO_EXIF = auto()
    NO_PLACE = auto()
    NO_PROFILE = auto()
    NO_MEDIA = auto()
    LESS_METADATA = auto()
    # Why the pixels let neither file go: one for each `Doubt`.
    DOUBT_COLORS = auto()
    DOUBT_SHARPNESS = auto()
    DOUBT_GRAIN = auto()
    DOUBT_SPOT = auto()
    DOUBT_PRINT = auto()
    DOUBT_FINER_COLOR = auto()
    DOUBT_ORDER = auto()
    DOUBT_TURNED = auto()


class Verdicts:
    """The stored verdicts of one topic, and those that were added since. Pairs have any order."""

    def __init__(self, snapshot: Snapshot, topic: str) -> None:
        self._topic, self._table = topic, snapshot.pairs(topic)
        self._known: dict[Pair, Verdict] = {}
        self._added: dict[Pair, Verdict] = {}

    def fetch(self, pairs: Iterable[Pair]) -> None:
        """Read the verdicts that `get` will be asked for, all at once."""
        wanted = [ordered(*pair) for pair in pairs]
        rows = self._table.rows_of(wanted)
        self._read(rows[rows != ABSENT])

    def fetch_matches(self) -> None:
        """Read every verdict but DIFFERENT."""
        rows = np.flatnonzero(self._table.current)
        self._read(rows[self._table.take("first", rows) != 0])

    def get(self, one: str, other: str) -> Verdict | None:
        if one < other:
            return self._known.get((one, other))
        found = self._known.get((other, one))
        return found and (found[1], found[0])

    def matches(self) -> Iterator[tuple[str, str, int]]:
        """Each match that was fetched, both ways round, with the first picture's value."""
        for (one, other), (value, its_value) in self._known.items():
            if value:
                yield one, other, value
                yield other, one, its_value

    def unknown(self, pairs: Collection[Pair]) -> list[Pair]:
        self.fetch(pairs)
        return [pair for pair in pairs if self.get(*pair) is None]

    def decide(self, one: str, other: str, judge: Callable[[str, str], Verdict]) -> Verdict:
        """The known verdict, or else the judge's."""
        # The verdict on a close call can depend on the order.
        if (pair := ordered(one, other)) not in self._known:
            self._known[pair] = self._added[pair] = judge(*pair)
        return self._known[pair] if one < other else self._known[pair][::-1]

    def write(self, store: Path) -> list[SegmentEntry]:
        first, second = np.array([*self._added.values()], np.uint32).reshape(-1, 2).T
        return write_pairs(store, self._topic, [*self._added], {"first": first, "second": second})

    def _read(self, rows: np.ndarray) -> None:
        if len(rows):
            sides = (self._table.take(side, rows).tolist() for side in ("first", "second"))
            self._known.update(zip(self._table.ids(rows), zip(*sides, strict=True), strict=True))


def is_outdated(topic: str) -> bool:
    """Whether a table holds the verdicts of an older version of a matcher."""
    name, _, version = topic.partition("@")
    current = dict(each.split("@") for each in (COPIES, VERSIONS, POSTPONED))
    return name in current and int(version) < int(current[name])


def ordered(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)

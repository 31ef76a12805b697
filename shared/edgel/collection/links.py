"""Which pictures of a library are edited copies of which."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from edgel.collection.neighbours import NOBODY, neighbours
from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.matching.landmarks import Landmarks
from edgel.matching.verdict import Loss, Losses, losses
from edgel.search.fusion import in_id_order, unit
from edgel.settings import settings
from edgel.store.columns import Mask
from edgel.store.rows import NOT_TAKEN
from edgel.store.snapshot import Snapshot

CACHED_PICTURES = 1600
REMEMBERED_PAIRS = 500_000
MOST_NEIGHBOURS = 10
MOST_THREADS = 4
STRETCH = 256


@dataclass(frozen=True)
class CandidateSource:
    """One way to find suspects: a picture's neighbours by one descriptor."""

    descriptor: Descriptor
    least_cosine: float
    misses: int
    """After so many neighbours that are no copies, the rest are passed over."""


# Each sees past edits that mislead the others: color past a turn, and edges past a loss of color.
WITH_MODEL = (
    CandidateSource(EMBEDDING, 0.55, 3),
    CandidateSource(COLOR, 0.85, 2),
    CandidateSource(EDGES, 0.97, 1),
)
WITHOUT_MODEL = WITH_MODEL[0], CandidateSource(COLOR, 0.75, 6), CandidateSource(EDGES, 0.9, 1)


# By the two contents, which alone decide. A second look, after a dismissal or a clean-up, is quick.
_verdicts: dict[int, Losses | None] = {}


class Links:
    """Pictures are rows of `snapshot.pictures`."""

    def __init__(self, snapshot: Snapshot, among: Mask) -> None:
        self.copies: defaultdict[int, set[int]] = defaultdict(set)
        self.loss: defaultdict[int, Loss] = defaultdict(lambda: Loss.NONE)
        """The most that each picture lost against any of its copies."""
        self._snapshot = snapshot
        self._landmarks = lru_cache(CACHED_PICTURES)(self._read)
        embedded = snapshot.pictures.having(EMBEDDING.key)[among]
        for lead in WITH_MODEL if embedded.all() else WITHOUT_MODEL:
            self._follow(lead, among & snapshot.pictures.having(lead.descriptor.key))

    def are_copies(self, one: int, other: int) -> bool:
        return other in self.copies.get(one, ()) or bool(self._losses(one, other))

    def close(self) -> None:
        """Free the cache now: it refers back to this object, which would keep it for long."""
        self._landmarks.cache_clear()

    def _follow(self, lead: CandidateSource, among: Mask) -> None:
        rows = in_id_order(self._snapshot, np.flatnonzero(among))
        found = neighbours(
            len(rows),
            lambda places: unit(self._snapshot.pictures.take(lead.descriptor.key, rows[places])),
            MOST_NEIGHBOURS,
            lead.least_cosine,
        )

        def copies_of(place: int) -> list[tuple[list[int], Losses]]:
            suspects = rows[found.nearest[place][found.nearest[place] != NOBODY]]
            return [*self._confirmed(int(rows[place]), suspects.tolist(), lead.misses)]

        # OpenCV lets other threads run. Stretches keep the tour's order, and Ctrl-C prompt.
        with ThreadPoolExecutor(min(settings().process_count, MOST_THREADS)) as pool:
            for stretch in np.array_split(found.tour, len(rows) // STRETCH + 1):
                for pair, its_losses in chain.from_iterable(pool.map(copies_of, stretch)):
                    for row, its_copy, loss in zip(pair, pair[::-1], its_losses, strict=True):
                        self.copies[row].add(its_copy)
                        self.loss[row] = max(self.loss[row], loss)

    def _confirmed(
        self, row: int, suspects: list[int], misses_left: int
    ) -> Iterator[tuple[list[int], Losses]]:
        for other in suspects:
            if other in self.copies.get(row, ()):
                continue
            if found := self._losses(row, other):
                yield [row, other], found
            elif not (misses_left := misses_left - 1):
                return

    def _losses(self, one: int, other: int) -> Losses | None:
        pictures, pair = self._snapshot.pictures, np.array([one, other])
        prefix, its_prefix = pictures.take("prefix", pair).tolist()
        if prefix > its_prefix:  # The verdict on a close call can depend on the order.
            found = self._losses(other, one)
            return found and found[::-1]
        if (key := prefix << 64 | its_prefix) in _verdicts:
            return _verdicts[key]
        taken = pictures.take("taken", pair)
        if NOT_TAKEN not in taken and _are_two_moments(*taken.tolist()):
            return None
        first, second = self._landmarks(one), self._landmarks(other)
        if first is None or second is None:
            return None
        found = losses(first, second)
        if len(_verdicts) < REMEMBERED_PAIRS:
            _verdicts[key] = found
        return found

    def _read(self, row: int) -> Landmarks | None:
        pictures, rows = self._snapshot.pictures, np.array([row])
        (jpeg,) = self._snapshot.jpegs(pictures.ids(rows))
        width, height = (pictures.take(side, rows).item() for side in ("width", "height"))
        return Landmarks.of_thumbnail(jpeg, width, height) if jpeg else None


def _are_two_moments(taken: int, other_taken: int) -> bool:
    """An edit keeps the time of the shot, though it may move it to another time zone."""
    return (taken - other_taken) % (30 * 60) != 0

"""Each picture's nearest pictures, approximately, in about n log n steps.

k-means cuts the pictures into cells, again and again, until each cell is small enough to compare
within itself. Every picture goes into its two nearest cells, so that a border parts few pairs.

An inverted-file index of faiss takes twice as long for the same recall, and holds every vector.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgel.collection.cells import Reader, blocks, centres_of
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Rows

LARGEST_CELL = 2048
FEWEST_CELLS, MOST_CELLS = 8, 128
SAMPLE_PER_CELL = 32
NOBODY = -1


class Neighbours(NamedTuple):
    nearest: NDArray[np.int32]
    """For each position, the positions of its neighbours, nearest first, and then NOBODY."""
    tour: Rows
    """All positions, in an order that keeps neighbours close together."""


def neighbours(count: int, read: Reader, most: int, least_score: float) -> Neighbours:
    """Neighbours among the positions below `count`, whose order must be as good as random."""
    best = _Best(count, most, least_score)
    visits = np.zeros(count, np.int32)
    for number, cell in enumerate(_cells(np.arange(count), read)):
        vectors = read(cell)
        visits[best.offer(cell, cell, vectors @ vectors.T)] = number
    return Neighbours(best.nearest, np.argsort(visits, kind="stable"))


def neighbours_of_some(
    count: int, some: Rows, read: Reader, most: int, least_score: float
) -> Neighbours:
    """The exact neighbours of `some` positions among all, at a cost of their product."""
    best = _Best(count, most, least_score)
    if len(some):
        vectors, everyone = read(some), np.arange(count)
        for block in blocks(count):
            best.offer(some, everyone[block], vectors @ read(everyone[block]).T)
    return Neighbours(best.nearest, np.argsort(best.nearest[:, 0], kind="stable"))


class _Best:
    """Each position's nearest so far."""

    def __init__(self, count: int, most: int, least_score: float) -> None:
        self.nearest = np.full((count, most), NOBODY, np.int32)
        self._scores = np.full((count, most), least_score, np.float32)

    def offer(self, seekers: Rows, others: Rows, scores: Floats) -> Rows:
        """`others` ascend, and `scores` has a row for each seeker. Returns those that gained."""
        known = np.column_stack([self.nearest[seekers], seekers])
        places = np.searchsorted(others, known).clip(max=len(others) - 1)
        again = np.nonzero(others[places] == known)
        scores[again[0], places[again]] = -np.inf
        gaining = scores.max(axis=1) > self._scores[seekers, -1]
        seekers, scores, most = seekers[gaining], scores[gaining], self.nearest.shape[1]
        top = np.argpartition(-scores, min(most, len(others)) - 1, axis=1)[:, :most]
        merged = np.hstack([self._scores[seekers], np.take_along_axis(scores, top, axis=1)])
        order = np.argsort(-merged, axis=1, kind="stable")[:, :most]
        self._scores[seekers] = np.take_along_axis(merged, order, axis=1)
        positions = np.hstack([self.nearest[seekers], others[top]])
        self.nearest[seekers] = np.take_along_axis(positions, order, axis=1)
        return seekers


def _cells(members: Rows, read: Reader) -> Iterator[Rows]:
    if len(members) <= LARGEST_CELL:
        if len(members) > 1:
            yield members
        return
    count = min(max(4 * len(members) // LARGEST_CELL, FEWEST_CELLS), MOST_CELLS)
    centres = centres_of(read(members[: count * SAMPLE_PER_CELL]), count)
    assignments = np.empty((len(members), 2), np.uint8)
    for block in blocks(len(members)):
        cosines = read(members[block]) @ centres.T
        assignments[block] = np.argsort(-cosines, axis=1, kind="stable")[:, :2]
    for number in range(count):
        cell = members[(assignments == number).any(axis=1)]
        if 2 * len(cell) > len(members):  # A hub, which a second cell would only swell.
            cell = members[assignments[:, 0] == number]
        # Vectors that are all alike cannot be told apart, and any cut serves.
        for part in np.array_split(cell, 1 + (len(cell) > 0.9 * len(members))):
            yield from _cells(part, read)

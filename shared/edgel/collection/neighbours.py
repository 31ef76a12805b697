"""Each picture's nearest pictures, approximately, in about n log n steps.

k-means cuts the pictures into cells, again and again, until each cell is small enough to compare
within itself. Every picture goes into its two nearest cells, so that a border parts few pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgel.collection.cells import Reader, blocks, centres_of
from edgel.store.columns import Rows

LARGEST_CELL = 2048
FEWEST_CELLS, MOST_CELLS = 8, 128
SAMPLE_PER_CELL = 32
NOBODY = -1


@dataclass(frozen=True)
class Neighbours:
    nearest: NDArray[np.int32]
    """For each position, the positions of its neighbours, nearest first, and then NOBODY."""
    tour: Rows
    """All positions, in an order that keeps neighbours close together."""


def neighbours(count: int, read: Reader, most: int, least_score: float) -> Neighbours:
    """Neighbours among the positions below `count`, whose order must be as good as random."""
    nearest = np.full((count, most), NOBODY, np.int32)
    scores = np.full((count, most), least_score, np.float32)
    visits = np.zeros(count, np.int32)
    for number, cell in enumerate(_cells(np.arange(count), read)):
        vectors = read(cell)
        likeness = vectors @ vectors.T
        np.fill_diagonal(likeness, -np.inf)
        known = np.searchsorted(cell, nearest[cell]).clip(max=len(cell) - 1)
        again = np.nonzero(cell[known] == nearest[cell])
        likeness[again[0], known[again]] = -np.inf
        each, taken = np.arange(len(cell)), np.empty((len(cell), most), np.intp)
        new_scores = np.empty(taken.shape, np.float32)
        for rank in range(most):
            taken[:, rank] = best = likeness.argmax(axis=1)
            new_scores[:, rank], likeness[each, best] = likeness[each, best], -np.inf
        visits[cell[new_scores.sum(axis=1) > scores[cell].sum(axis=1)]] = number
        all_scores = np.hstack([scores[cell], new_scores])
        order = np.argsort(-all_scores, axis=1, kind="stable")[:, :most]
        scores[cell] = np.take_along_axis(all_scores, order, axis=1)
        nearest[cell] = np.take_along_axis(np.hstack([nearest[cell], cell[taken]]), order, axis=1)
    return Neighbours(nearest, np.argsort(visits, kind="stable"))


def _cells(members: Rows, read: Reader) -> Iterator[Rows]:
    if len(members) <= LARGEST_CELL:
        if len(members) > 1:
            yield members
        return
    count = min(max(4 * len(members) // LARGEST_CELL, FEWEST_CELLS), MOST_CELLS)
    centres = centres_of(read(members[: count * SAMPLE_PER_CELL]), count)
    homes = np.empty((len(members), 2), np.uint8)
    for block in blocks(len(members)):
        homes[block] = np.argsort(-read(members[block]) @ centres.T, axis=1, kind="stable")[:, :2]
    for number in range(count):
        cell = members[(homes == number).any(axis=1)]
        if 2 * len(cell) > len(members):  # A hub, which a second home would only swell.
            cell = members[homes[:, 0] == number]
        # Vectors that are all alike cannot be told apart, and any cut serves.
        for part in np.array_split(cell, 1 + (len(cell) > 0.9 * len(members))):
            yield from _cells(part, read)

"""Which pairs of pictures are worth comparing, by their stored descriptors alone."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from edgel.collection.cells import Reader
from edgel.collection.neighbours import NOBODY, Neighbours, neighbours, neighbours_of_some
from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import DIRECTIONS, EDGES, SHAPE
from edgel.descriptors.embedding import EMBEDDING
from edgel.matching.files.comparison import is_same_shape
from edgel.search.vectors import fitted
from edgel.search.vectors.fusion import Floats, unit
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.rows import NOT_TAKEN

Positions = NDArray[np.int32]

# Reduced and recompressed photos stay above 0.93, and one unrelated photo in fifty gets this far.
COPY_COSINE = 0.85
# Bills on one template are all near each other, and the right one must be among these.
COPY_NEIGHBOURS = 24
# Frames of a still scene have one size, and each costs a look at the files.
SAME_SIZE_NEIGHBOURS = 3
VERSION_NEIGHBOURS = 10
# Up to this many new pictures are compared with all others, which is then quicker than cells.
FEW_NEW_PICTURES = 2000


@dataclass(frozen=True)
class Shortlists:
    """Pictures, each with the candidates to compare it with. Both are positions in `rows`."""

    pictures: Positions
    candidates: Positions
    """Shape `(pictures, N)`: the likeliest first, and then NOBODY."""
    misses: Positions
    """After so many candidates that do not match, the rest of a list are passed over."""


@dataclass(frozen=True)
class CandidateSource:
    """One way to find versions: a picture's nearest neighbours by one descriptor."""

    descriptor: Descriptor
    least_cosine: float
    misses: int


# Each sees past edits that mislead the others: color past a turn, and edges past a loss of color.
WITH_MODEL = (
    CandidateSource(EMBEDDING, 0.55, 3),
    CandidateSource(COLOR, 0.85, 2),
    CandidateSource(EDGES, 0.97, 1),
)
WITHOUT_MODEL = WITH_MODEL[0], CandidateSource(COLOR, 0.75, 6), CandidateSource(EDGES, 0.9, 1)


def copy_shortlists(snapshot: Snapshot, rows: Rows, new: Mask) -> Shortlists:
    """For each picture, those, no smaller, of which it may be a copy. One of each pair is new."""
    centre = fitted.centre("photo", EDGES)
    width, height, taken = (
        snapshot.pictures.take(name, rows).astype(np.int64) for name in ("width", "height", "taken")
    )
    # A copy that has lost its orientation tag lies on its side, so tall pictures are also tried
    # turned both ways. Each is a view, and all arrays below have a place for each view.
    tall = np.flatnonzero(height > width)
    pictures = np.concatenate([np.arange(len(rows)), tall, tall])
    turns = np.repeat([0, 1, 3], [len(rows), len(tall), len(tall)])
    width, height = np.append(width, [height[tall]] * 2), np.append(height, [width[tall]] * 2)
    taken = taken[pictures]

    def read(views: Rows) -> Floats:
        grids = _vectors(snapshot, EDGES, rows, pictures[views]).reshape(-1, *SHAPE)
        for turn in (1, 3):
            some = turns[views] == turn
            grids[some] = np.roll(np.rot90(grids[some], turn, (1, 2)), DIRECTIONS // 2, 3)
        return unit(grids.reshape(len(views), -1) - centre)

    nearest, _ = _nearest(read, new[pictures], COPY_NEIGHBOURS, COPY_COSINE)
    one, ranks = np.nonzero(nearest != NOBODY)
    other = nearest[one, ranks]
    shapes = (width[one], height[one]), (width[other], height[other])
    # Files that contradict each other about the time both stay.
    times_agree = (taken[one] == taken[other]) | (np.minimum(taken[one], taken[other]) == NOT_TAKEN)
    possible = is_same_shape(*shapes) & times_agree & (turns[one] * turns[other] == 0)
    possible &= pictures[one] != pictures[other]
    one, other, ranks = one[possible], other[possible], ranks[possible]

    area = width * height
    same_size = area[one] == area[other]
    kept = ~same_size
    kept[same_size] = _places_in_runs(one[same_size]) < SAME_SIZE_NEIGHBOURS
    one, other, ranks = one[kept], other[kept], ranks[kept]
    # A pair of one size stays on its finder's list. Many equal pictures all find the same few,
    # whose lists could not hold them.
    swap = area[one] > area[other]
    smaller, larger = np.where(swap, other, one), np.where(swap, one, other)
    return _lists_of(pictures[smaller], pictures[larger], ranks)


def version_shortlists(snapshot: Snapshot, rows: Rows, new: Mask) -> Shortlists:
    """A list for each new picture and source, in an order that keeps neighbours together."""
    embedded = snapshot.pictures.having(EMBEDDING.key)[rows].all()
    pictures, candidates, misses, turns = [], [], [], None
    for source in WITH_MODEL if embedded else WITHOUT_MODEL:
        among = np.flatnonzero(snapshot.pictures.having(source.descriptor.key)[rows])
        read = partial(_vectors, snapshot, source.descriptor, rows[among])
        nearest, tour = _nearest(read, new[among], VERSION_NEIGHBOURS, source.least_cosine)
        if turns is None and len(among) == len(rows):
            turns = tour.argsort()
        listed = np.flatnonzero(nearest[:, 0] != NOBODY)
        pictures.append(among[listed])
        candidates.append(np.append(among, NOBODY)[nearest[listed]])
        misses.append(np.full(len(listed), source.misses))
    everyone = np.concatenate(pictures)
    order = np.argsort(everyone if turns is None else turns[everyone], kind="stable")
    parts = (
        np.concatenate(part)[order].astype(np.int32) for part in (pictures, candidates, misses)
    )
    return Shortlists(*parts)


def _vectors(snapshot: Snapshot, descriptor: Descriptor, rows: Rows, positions: Rows) -> Floats:
    return unit(snapshot.pictures.take(descriptor.key, rows[positions]))


def _nearest(read: Reader, new: Mask, most: int, least_cosine: float) -> Neighbours:
    """Each new picture's nearest among all."""
    if new.sum() <= FEW_NEW_PICTURES:
        return neighbours_of_some(len(new), np.flatnonzero(new), read, most, least_cosine)
    found = neighbours(len(new), read, most, least_cosine)
    found.nearest[~new] = NOBODY
    return found


def _lists_of(pictures: Array, candidates: Array, ranks: Array) -> Shortlists:
    by_rank = np.argsort(ranks, kind="stable")
    keys = pictures[by_rank].astype(np.int64) << 32 | candidates[by_rank]
    once = by_rank[np.sort(np.unique(keys, return_index=True)[1])]
    order = once[np.argsort(pictures[once], kind="stable")]
    listed, lines = np.unique(pictures[order], return_inverse=True)
    places = _places_in_runs(pictures[order])
    fits = places < COPY_NEIGHBOURS
    table = np.full((len(listed), COPY_NEIGHBOURS), NOBODY, np.int32)
    table[lines[fits], places[fits]] = candidates[order][fits]
    misses = np.full(len(listed), SAME_SIZE_NEIGHBOURS, np.int32)
    return Shortlists(listed.astype(np.int32), table, misses)


def _places_in_runs(ascending: Array) -> Rows:
    """For each value, how many equal ones come before it."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)

"""Fusing descriptors: each vector is centred, normalised and weighted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.base import Descriptor
from edgel.descriptors.windows import WINDOWS
from edgel.search.vectors import fitted
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.spec import Floats as Floats

Vectors = Mapping[Descriptor, Array]
"""For each descriptor, a row for each of some pictures."""

# Sample size for the library's mean. Larger: a steadier mean, and a slower first search.
MEAN_SAMPLE = 2048
# Each picture has 25 windows, so few pictures give a steady mean.
_WINDOW_MEAN_SAMPLE = 512
# The prior counts as this many pictures. Without it, twins alone in a library are opposites.
PRIOR_WEIGHT = 10
# The squared distance from the prior that a mixed library's mean has by chance. Only a larger
# drift, as in a library of one kind of thing, is projected out of a drawing.
_CHANCE_DRIFT = 0.02
_BLOCK_ROWS = 128  # stays in the processor's cache as float32
_TINY = 1e-12


@dataclass(frozen=True)
class Space:
    """The weights and means by which several descriptors give one cosine similarity."""

    weights: Mapping[Descriptor, float]
    """They add up to 1."""
    means: Mapping[Descriptor, Floats]

    @classmethod
    def of_library(cls, snapshot: Snapshot, weights: Mapping[Descriptor, float]) -> "Space":
        """Ranks best, since it discounts whatever the library's pictures have in common."""
        return cls(shares(weights), {d: _library_mean(snapshot, d) for d in weights})

    @classmethod
    def of_prior(cls, weights: Mapping[Descriptor, float]) -> "Space":
        """Gives a pair of pictures the same score in every library."""
        return cls(shares(weights), {d: fitted.centre("photo", d) for d in weights})

    def centred(self, vectors: Vectors) -> dict[Descriptor, Floats]:
        return {d: unit(unit(vectors[d]) - mean) for d, mean in self.means.items()}

    def centred_drawings(self, descriptor: Descriptor, drawings: Array) -> Floats:
        """Centres drawings on the mean drawing, and damps the directions of drawing style.

        In a library of shoes a drawing of a shoe must not favour the most typical one, so the
        direction in which the library differs from photos at large is dropped too.
        """
        styles = fitted.nuisance_axes("styles", descriptor)
        drift = self.means[descriptor] - fitted.centre("photo", descriptor)
        rest = drawings - fitted.centre("drawing", descriptor)
        rest -= rest @ styles.T @ styles
        return unit(rest - np.outer(rest @ drift, drift) / (drift @ drift + _CHANCE_DRIFT))

    def fused(self, vectors: Vectors, weights: Mapping[Descriptor, Floats] | None = None) -> Floats:
        """Unit rows whose dot products are the weighted sums of the descriptors' cosines.

        `weights` are each row's own, as `row_weights` gives them.
        """
        parts = []
        for descriptor, mean in self.means.items():
            part = unit(vectors[descriptor])
            part -= mean
            weight = (weights or self.weights)[descriptor]
            part *= np.sqrt(weight / (np.vecdot(part, part) + _TINY))[..., None]
            parts.append(part)
        return np.hstack(parts)

    def fused_rows(self, snapshot: Snapshot, rows: Rows) -> Floats:
        """`fused` for rows of the library. The part for a descriptor that a row lacks is zero."""
        stored = stored_vectors(snapshot, self.weights, rows)
        return self.fused(stored, row_weights(snapshot, self.weights, rows))

    def cosines(self, descriptor: Descriptor, wanted: Floats, stored: Array) -> Floats:
        """`wanted @ centred(stored).T`, without building the centred rows."""
        mean = self.means[descriptor]
        factors = np.vstack([wanted, mean])
        products = np.empty((len(factors), len(stored)), np.float32)
        lengths = np.empty(len(stored), np.float32)
        for start in range(0, len(stored), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block = stored[rows].astype(np.float32)
            # Row by row: a matrix product rounds a row by its place, which the store decides.
            products[:, rows] = np.vecdot(block, factors[:, None])
            lengths[rows] = np.vecdot(block, block)
        products /= np.sqrt(lengths + _TINY)
        squares = (lengths > 0) - 2 * products[-1] + mean @ mean
        return (products[:-1] - (wanted @ mean)[:, None]) / np.sqrt(np.maximum(squares, _TINY))


def unit(vectors: Array) -> Floats:
    """Rows of length 1; a row of zeros stays one."""
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.vecdot(floats, floats) + _TINY)[..., None]
    return floats


def stored_vectors(snapshot: Snapshot, descriptors: Iterable[Descriptor], rows: Rows) -> Vectors:
    """The rows' vectors, with zeros where a row lacks one."""
    return {descriptor: _stored(snapshot, descriptor, rows) for descriptor in descriptors}


def having(snapshot: Snapshot, descriptor: Descriptor) -> Mask:
    """The rows that have a descriptor. The mask is shared: do not change it."""
    return snapshot.pictures.mask_of(descriptor.key)


def row_weights(
    snapshot: Snapshot, weights: Mapping[Descriptor, float], rows: Rows
) -> dict[Descriptor, Floats]:
    """Each descriptor's weight in each row. Those that a row has add up to 1; the rest are 0."""
    kept = {d: having(snapshot, d)[rows] * np.float32(weight) for d, weight in weights.items()}
    total = np.maximum(np.sum([*kept.values()], axis=0), np.float32(_TINY))
    return {descriptor: weight / total for descriptor, weight in kept.items()}


def in_id_order(snapshot: Snapshot, rows: Rows) -> Rows:
    """Sorted by picture id, which does not depend on the store's layout."""
    return rows[np.argsort(snapshot.pictures.take("prefix", rows))]


def _stored(snapshot: Snapshot, descriptor: Descriptor, rows: Rows) -> Array:
    has = having(snapshot, descriptor)[rows]
    found = snapshot.pictures.take(descriptor.key, rows[has]).reshape(-1, descriptor.size)
    if has.all():
        return found
    vectors = np.zeros((len(rows), descriptor.size), descriptor.dtype)
    vectors[has] = found
    return vectors


def shares(weights: Mapping[Descriptor, float]) -> dict[Descriptor, float]:
    return {descriptor: weight / sum(weights.values()) for descriptor, weight in weights.items()}


@memoized
def _library_mean(snapshot: Snapshot, descriptor: Descriptor) -> Floats:
    rows = _mean_sample(snapshot, descriptor)
    total = unit(_stored(snapshot, descriptor, rows)).sum(axis=0)
    return (total + PRIOR_WEIGHT * fitted.centre("photo", descriptor)) / (len(rows) + PRIOR_WEIGHT)


@memoized
def window_mean(snapshot: Snapshot) -> Floats:
    """Windows are stored less the mean of pictures at large, so the prior is zero."""
    rows = _mean_sample(snapshot, WINDOWS)[:_WINDOW_MEAN_SAMPLE]
    vectors = windows.vectors_of(_stored(snapshot, WINDOWS, rows))
    return vectors.sum(axis=0).mean(axis=0) / (len(rows) + PRIOR_WEIGHT)


def _mean_sample(snapshot: Snapshot, descriptor: Descriptor) -> Rows:
    return lowest_ids(snapshot, snapshot.one_per_file.split(descriptor.key)[0], MEAN_SAMPLE)


def lowest_ids(snapshot: Snapshot, among: RowSet, count: int) -> Rows:
    """Ids are hashes, so this is a fair sample, and it changes slowly as the library grows."""
    starts = pairwise(among.rows.searchsorted(snapshot.pictures.bounds).tolist())
    firsts = [among.rows[start:stop][:count] for start, stop in starts]
    return in_id_order(snapshot, np.concatenate(firsts))[:count]

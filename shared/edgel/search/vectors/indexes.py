"""The kinds of vector index that a large library has. Each method names the one that it reads."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.search.vectors.fusion import Floats, Space, shares, unit, window_mean
from edgel.store.segments.columns import Array
from edgel.store.snapshot import Snapshot
from edgel.vector_index.spec import IndexSpec


class FusedIndex(IndexSpec):
    """Several descriptors side by side, centred and normalised as `Space` does.

    A query brings its own weights, so one index serves any mix of its descriptors. It serves best
    those near the index's weights, by which its axes and its lists are chosen.
    """

    def __init__(self, weights: Mapping[Descriptor, float], depth: int, fine: int = 0) -> None:
        self.descriptors = tuple(weights)
        self.keys = tuple(descriptor.key for descriptor in weights)
        bounds = np.cumsum([0, *(descriptor.size for descriptor in weights)]).tolist()
        self._spans = dict(zip(weights, map(slice, bounds, bounds[1:]), strict=True))
        self._shares = shares(weights)
        self.size, self.depth, self.fine = bounds[-1], depth, fine

    def mean(self, snapshot: Snapshot) -> Floats:
        means = Space.of_library(snapshot, dict.fromkeys(self.descriptors, 1)).means
        return np.concatenate([*means.values()], dtype=np.float32)

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        space = Space(self._shares, {d: mean[span] for d, span in self._spans.items()})
        return space.fused(dict(zip(self.descriptors, stored, strict=True)))

    def queries(self, weighted: Mapping[Descriptor, Floats]) -> Floats:
        """From rows of centred unit vectors, each times its descriptor's weight."""
        queries = np.zeros((max(map(len, weighted.values())), self.size), np.float32)
        for descriptor in self._spans.keys() & weighted.keys():
            scale = self._shares[descriptor] ** 0.5
            queries[:, self._spans[descriptor]] = weighted[descriptor] / scale
        return queries


class MeaningIndex(IndexSpec):
    """For words, which are compared with vectors that are not centred by the library."""

    keys = (MEANING.key,)
    size = MEANING.size
    depth, fine = 416, 32
    # Words are far from every picture, so their best matches lie in many lists.
    copies, lists_per_root = 2, 5.6

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        return unit(stored[0]) - windows.projection().whole_mean


class WindowIndex(IndexSpec):
    """Windows as `object` compares them. Words, which use them as stored, rank them much alike."""

    keys = (WINDOWS.key,)
    size = depth = windows.DEPTH  # They are principal axes already.
    per_picture = windows.COUNT
    lists_per_root = 0.6

    def mean(self, snapshot: Snapshot) -> Floats:
        return window_mean(snapshot)

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        vectors = windows.vectors_of(stored[0]).reshape(-1, self.size)
        vectors -= mean
        vectors /= np.sqrt(np.vecdot(vectors, vectors))[:, None]
        return vectors


BY_FIRST_PASS = FusedIndex({EMBEDDING: 1, EDGES: 0.3, LAYOUT: 0.4, COLOR: 0.15}, depth=640)
"""One index for all methods that use the embedding without SigLIP, so its weights are a mix."""
BY_MEANING, BY_WINDOW = MeaningIndex(), WindowIndex()


def best_index(indexes: Iterable[IndexSpec], weights: Mapping[Descriptor, float]) -> FusedIndex:
    """The first index that holds the most of these weights."""
    fused = [index for index in indexes if isinstance(index, FusedIndex)]
    return max(fused, key=lambda index: math.fsum(weights.get(d, 0) for d in index.descriptors))

"""The vector indexes that a large library has, and which of them serves a query."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.search.fusion import Floats, Space, unit, window_mean
from edgel.store.columns import Array
from edgel.store.snapshot import Snapshot
from edgel.vector_index.spec import IndexSpec


class FusedIndex(IndexSpec):
    """Several descriptors side by side, centred and normalised as `Space` does.

    The weights are in the query, so one index serves any mix of its descriptors. Each part is
    rotated, and scaled to the same size for each coordinate, which one-bit codes need.
    """

    def __init__(self, *descriptors: Descriptor, clustered: int) -> None:
        """The first `clustered` descriptors decide a picture's list."""
        self.descriptors = descriptors
        self.keys = tuple(descriptor.key for descriptor in descriptors)
        bounds = np.cumsum([0, *(descriptor.size for descriptor in descriptors)]).tolist()
        self.size, self.clustered_size = bounds[-1], bounds[clustered]
        self._spans = dict(zip(descriptors, map(slice, bounds, bounds[1:]), strict=True))
        # NumPy promises never to change this generator's numbers.
        self._signs = np.random.RandomState(0).choice(np.array([-1, 1], np.float32), self.size)

    def mean(self, snapshot: Snapshot) -> Floats:
        means = Space.of_library(snapshot, dict.fromkeys(self.descriptors, 1)).means
        return np.concatenate([*means.values()], dtype=np.float32)

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        vectors = np.empty((len(stored[0]), self.size), np.float32)
        for (descriptor, span), rows in zip(self._spans.items(), stored, strict=True):
            np.multiply(unit(unit(rows) - mean[span]), self._scale(descriptor), vectors[:, span])
        return self._rotated(vectors)

    def queries(self, weighted: Mapping[Descriptor, Floats]) -> Floats:
        """From rows of centred unit vectors, each times its descriptor's weight."""
        queries = np.zeros((max(map(len, weighted.values())), self.size), np.float32)
        for descriptor in self._spans.keys() & weighted.keys():
            queries[:, self._spans[descriptor]] = weighted[descriptor] / self._scale(descriptor)
        return self._rotated(queries)

    def _rotated(self, vectors: Floats) -> Floats:
        """Random signs, then a cosine transform: it spreads a histogram's few large bins."""
        vectors *= self._signs
        parts = [cv2.dct(vectors[:, span], flags=cv2.DCT_ROWS) for span in self._spans.values()]
        return np.hstack(parts, dtype=np.float32)

    def _scale(self, descriptor: Descriptor) -> float:
        return float((descriptor.size / self.size) ** 0.5)


class MeaningIndex(IndexSpec):
    """For words, which are compared with vectors that are not centred by the library."""

    keys = (MEANING.key,)
    size = clustered_size = MEANING.size

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        return unit(stored[0]) - windows.projection().whole_mean


class WindowIndex(IndexSpec):
    """Windows as `object` compares them. Words, which use them as stored, rank them much alike."""

    keys = (WINDOWS.key,)
    size = clustered_size = windows.DEPTH
    per_picture = windows.COUNT
    lists_per_root = 0.25

    def mean(self, snapshot: Snapshot) -> Floats:
        return window_mean(snapshot)

    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        vectors = windows.vectors_of(stored[0]).reshape(-1, self.size)
        vectors -= mean
        vectors /= np.sqrt(np.vecdot(vectors, vectors))[:, None]
        return vectors


FUSED = (
    FusedIndex(EDGES, COLOR, clustered=2),
    FusedIndex(MEANING, EMBEDDING, COLOR, EDGES, clustered=2),
    FusedIndex(EMBEDDING, EDGES, LAYOUT, COLOR, clustered=1),
    FusedIndex(MEANING, EMBEDDING, EDGES, LAYOUT, clustered=2),
)
"""From the quickest to the slowest."""
BY_MEANING, BY_WINDOW = MeaningIndex(), WindowIndex()
INDEXES = (*FUSED, BY_MEANING, BY_WINDOW)


def fused_index(weights: Mapping[Descriptor, float]) -> FusedIndex:
    """The quickest index with the most of these weights, and with no need of another pass."""
    usable = [index for index in FUSED if index.descriptors[0] != MEANING or MEANING in weights]
    return max(usable, key=lambda index: math.fsum(weights.get(d, 0) for d in index.descriptors))

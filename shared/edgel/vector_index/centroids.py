"""The centroids of an index's inverted lists, from k-means in the leading principal axes.

In that subspace thousands of centroids are cheap to train, and to compare with a query.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edgel.store.segments.columns import Rows
from edgel.vector_index.projection import principal_axes
from edgel.vector_index.spec import Floats

# More axes make the lists a little tighter, and every search and build slower.
_MOST_AXES = 128
# More k-means iterations make the lists a little tighter, and building slower.
_ITERATIONS = 4


class Centroids(NamedTuple):
    axes: Floats
    """Orthonormal, of shape `(axes, size)`."""
    coordinates: Floats
    """Of shape `(lists, axes)`."""
    scales: Floats
    """Each list's RMS distance to its centroid, relative to the mean, rounded to a power of two."""

    @classmethod
    def fit(cls, first: Floats, sample: Iterable[Floats], count: int) -> "Centroids":
        """The axes come from `first`, a small sample. The larger one comes in chunks."""
        import faiss  # Slow to load, and a small library never needs it.

        axes = principal_axes(first, min(_MOST_AXES, count))
        chunks = [(chunk @ axes.T, np.vecdot(chunk, chunk)) for chunk in sample]
        points, squares = map(np.concatenate, zip(*chunks, strict=True))
        k_means = faiss.Kmeans(len(axes), count, niter=_ITERATIONS, min_points_per_centroid=1)
        k_means.train(points)
        coordinates, lists = k_means.centroids, k_means.assign(points)[1]
        own = coordinates[lists]
        errors = np.maximum(squares + np.vecdot(own, own - 2 * points), 1e-9)
        # Additive smoothing, so that a small sample does not set a list's scale.
        sums = np.bincount(lists, errors / errors.mean(), count) + 1
        spreads = np.sqrt(sums / (np.bincount(lists, minlength=count) + 1))
        return cls(axes, coordinates, np.exp2(np.log2(spreads).round(), dtype=np.float32))

    def scores(self, query: Floats) -> Floats:
        return self.coordinates @ (self.axes @ query)

    def lists_for(self, vectors: Floats, copies: int = 1) -> list[Rows]:
        """Each vector's nearest centroid, and for a second copy another one.

        A query misses a vector whose offset points its way. So the second offset should be at a
        right angle to the first (Sun et al., "SOAR", 2023).
        """
        # For a few hundred vectors `faiss.knn` uses no BLAS, and takes over twice as long.
        points = vectors @ self.axes.T
        losses = points @ self.coordinates.T
        np.subtract(np.vecdot(self.coordinates, self.coordinates) / 2, losses, losses)
        nearest = losses.argmin(axis=1)
        if copies == 1:
            return [nearest]
        offsets = points - self.coordinates[nearest]
        offsets /= np.sqrt(2 * np.vecdot(offsets, offsets) + 1e-12)[:, None]
        losses += np.square(np.vecdot(points, offsets)[:, None] - offsets @ self.coordinates.T)
        losses[np.arange(len(points)), nearest] = np.inf
        return [nearest, losses.argmin(axis=1)]

"""Cutting many vectors into cells of similar ones, a block of rows at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from edgel.search.space import Floats
from edgel.store.columns import Rows

Reader = Callable[[Rows], Floats]
"""Gives the unit vectors of some rows."""

BLOCK_ROWS = 2048


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


def centres_of(sample: Floats, count: int) -> Floats:
    """Spherical k-means. The same sample always gives the same centres."""
    import faiss

    means = faiss.Kmeans(sample.shape[1], count, niter=8, spherical=True, min_points_per_centroid=1)
    means.train(sample)
    return np.asarray(means.centroids)

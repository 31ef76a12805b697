"""Fewer coordinates for an index's vectors, since a search's time is that of reading its codes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from edgel.vector_index.spec import Floats

# More iterations keep a little more of the vectors, and make fitting slower.
_ITERATIONS = 3


class Projection:
    """Onto the principal subspace of a sample, whose variance all coordinates share evenly.

    Each shard holds a copy, so it is stored in int8. Shards with equal copies share its products.
    """

    def __init__(self, rounded: NDArray[np.int8], library_size: int) -> None:
        self.rounded = rounded
        """Of shape `(depth, size)`."""
        self.library_size = library_size
        """When it was fitted."""

    @classmethod
    def fit(cls, sample: Floats, depth: int, library_size: int) -> "Projection":
        rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((depth, depth), "f4"))[0]
        axes = rotation @ principal_axes(sample, depth)
        return cls(np.rint(axes * (127 / np.abs(axes).max())).astype(np.int8), library_size)

    def __call__(self, vectors: Floats) -> Floats:
        return vectors @ self._axes.T

    @cached_property
    def key(self) -> int:
        return xxh3_64_intdigest(self.rounded.data)

    @cached_property
    def _axes(self) -> Floats:
        axes = self.rounded.astype(np.float32)
        axes /= np.sqrt(np.vecdot(axes, axes))[:, None]
        return axes


def principal_axes(sample: Floats, count: int) -> Floats:
    """Orthonormal rows, by subspace iteration. The sample is not centred, so its mean counts."""
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], count), np.float32)
    for _ in range(_ITERATIONS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    return np.ascontiguousarray(axes.T)

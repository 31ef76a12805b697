"""Fewer coordinates for an index's vectors, since a search's time is that of reading its codes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from edgel.vector_index.spec import Floats

# More iterations keep a little more of the vectors, and make fitting slower.
_ITERATIONS = 3


class Projection:
    """Onto the principal subspace of a sample.

    The `fine` first coordinates share the leading axes' variance evenly, and the others the rest.

    Each shard holds a copy, so it is stored in int8. Shards with equal copies share its products.
    """

    def __init__(self, rounded: NDArray[np.int8], library_size: int) -> None:
        self.rounded = rounded
        """Of shape `(depth, size)`."""
        self.library_size = library_size
        """When it was fitted."""

    @classmethod
    def fit(cls, sample: Floats, depth: int, fine: int, library_size: int) -> "Projection":
        axes = np.vstack([*map(_rotated, np.split(principal_axes(sample, depth), [fine]))])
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


def _rotated(axes: Floats) -> Floats:
    return np.linalg.qr(np.random.default_rng(0).standard_normal([len(axes)] * 2, "f4"))[0] @ axes


def principal_axes(sample: Floats, count: int) -> Floats:
    """Orthonormal rows, the leading ones first, by subspace iteration. The sample's mean counts."""
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], count), np.float32)
    for _ in range(_ITERATIONS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    return np.ascontiguousarray(axes.T)

"""What an index holds."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from edgel.store.segments.columns import Array, Rows
from edgel.store.snapshot import Snapshot

Floats = NDArray[np.float32]

EXACT_UP_TO = 8192
"""Up to this many pictures are scored exactly, with no index."""


class IndexSpec(ABC):
    """Says how pictures become vectors whose inner products with a query are their scores."""

    keys: tuple[str, ...]
    """The descriptors that it reads. Each segment that holds the first gets an index."""
    size: int
    depth: int
    """The coordinates that the codes keep. More are more exact, and take longer to read."""
    fine: int = 0
    """How many of those get four bits instead of two: the ones along which vectors vary most."""
    lists_per_root: float = 4
    """Lists = this * sqrt(vectors in the shard). More: better recall, and slower to build."""
    per_picture: int = 1
    """A picture with several vectors scores as its best one."""
    copies: Literal[1, 2] = 1
    """How many lists hold each vector. With two, a search reads about half as many codes."""

    @property
    def name(self) -> str:
        return "+".join(self.keys)

    def mean(self, snapshot: Snapshot) -> Floats:
        """What `vectors` takes off. An index is built again when the library's mean has moved."""
        return np.zeros(self.size, np.float32)

    @property
    def code_bytes(self) -> int:
        """For one picture."""
        return self.per_picture * self.copies * (self.depth + self.fine) // 4

    @abstractmethod
    def vectors(self, stored: list[Array], mean: Floats) -> Floats:
        """From each key's stored rows, an array of shape `(rows * per_picture, size)`."""

    def read(self, snapshot: Snapshot, rows: Rows, mean: Floats) -> Floats:
        return self.vectors([snapshot.pictures.take(key, rows) for key in self.keys], mean)

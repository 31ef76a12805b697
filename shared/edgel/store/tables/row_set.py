"""Immutable sets of pictures that cache the values computed from them."""

from functools import cached_property, reduce

import numpy as np

from edgel.store.memo import Memoizing
from edgel.store.segments.columns import Mask, Rows
from edgel.store.tables.pictures import Pictures


class RowSet(Memoizing):
    """Some rows of `pictures`. It never changes, and threads may share it.

    Each value costs one pass over the library, which later searches on the same set are saved.
    """

    def __init__(self, pictures: Pictures, mask: Mask) -> None:
        self._pictures = pictures
        self.mask = mask
        self._count = int(np.count_nonzero(mask))

    def __len__(self) -> int:
        return self._count

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.mask)

    def split(self, *descriptor_keys: str, every: bool = True) -> tuple["RowSet", "RowSet"]:
        """The rows with every one of some descriptors, or else with any; and the other rows."""

        def compute() -> tuple[RowSet | None, ...]:
            masks = map(self._pictures.mask_of, descriptor_keys)
            start = np.full(len(self.mask), every)
            having = self.mask & reduce(np.logical_and if every else np.logical_or, masks, start)
            parts = RowSet(self._pictures, having), RowSet(self._pictures, self.mask ^ having)
            # None stands for this set: a cycle would keep retired segments mapped.
            return tuple(None if len(part) == len(self) else part for part in parts)

        first, second = self.memo(("split", descriptor_keys, every), compute)
        return self if first is None else first, self if second is None else second

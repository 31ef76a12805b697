"""Rules that mark each result as a copy, or as a strong, fair or weak match."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.schema.query import Query
from edgel.search.fusion import Floats
from edgel.store.columns import Array


@dataclass(frozen=True)
class Matches:
    """What a rule may judge some results by. Each array has an entry for each result."""

    query: Query
    weights: Mapping[Descriptor, Floats]
    """They add up to 1, and are 0 for a descriptor that a result lacks."""
    scores: Floats
    """The final scores, which depend on the library."""
    parts: Mapping[Descriptor, Floats]
    """What each descriptor adds to the similarity, which does not."""

    @property
    def similarity(self) -> Floats:
        return np.sum([*self.parts.values()], axis=0)

    @property
    def least_cosine(self) -> Floats:
        """Only a copy is like the query by every descriptor at once."""
        parts, weights = np.array([(p, self.weights[d]) for d, p in self.parts.items()]).swapaxes(
            0, 1
        )
        return np.divide(parts, weights, out=np.ones_like(parts), where=weights > 0).min(axis=0)


Rule = Callable[[Matches], Array]
"""Gives a `Strength` for each result."""


@dataclass(frozen=True)
class Thresholds:
    """The rule of fixed cuts: `fair` and `strong` by similarity, `copy` by the least cosine."""

    fair: float
    strong: float
    copy: float = np.inf

    def __call__(self, matches: Matches) -> Array:
        similarity = matches.similarity
        # A copy of a liked picture is no copy of the query.
        is_copy = (matches.least_cosine >= self.copy) & (not matches.query.like)
        tests = [is_copy, similarity >= self.strong, similarity >= self.fair]
        return np.select(tests, ["copy", "strong", "fair"], "weak")


def by_paper_bands(matches: Matches) -> Array:
    """The orientation paper's two cuts, which a query may move."""
    return Thresholds(fair=matches.query.unlike_below, strong=matches.query.similar_from)(matches)

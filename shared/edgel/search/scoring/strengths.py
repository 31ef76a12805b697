"""Rules that mark each result as a copy, or as a strong, fair or weak match."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edgel.descriptors.meaning import MEANING
from edgel.descriptors.registry import SECOND_PASS
from edgel.search.scoring.scanner import ScoredRows, total
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot

_DENSE_CHARACTERS = 1000

Rule = Callable[[ScoredRows], Array]
"""Gives a `Strength` for each row."""


def plain_similarity(scored: ScoredRows) -> Floats:
    return total(scored.parts)


@dataclass(frozen=True)
class Thresholds:
    """`fair` and `strong` are cuts on `similarity`, and `copy` is one on `least_cosine`."""

    fair: float
    strong: float
    copy: float | None = None
    similarity: Callable[[ScoredRows], Floats] = plain_similarity
    without_siglip: Rule | None = None
    """The rule for rows that the second pass has not reached."""

    def __call__(self, scored: ScoredRows) -> Array:
        similarity = self.similarity(scored) - scored.scanner.penalty(scored.rows)
        is_copy = np.zeros(len(similarity), bool)
        # A copy of a liked picture is no copy of the query.
        if self.copy and not scored.scanner.query.like:
            is_copy = least_cosine(scored) >= self.copy
            is_copy[is_copy] = ~dense_print(scored.scanner.snapshot, scored.rows[is_copy])
        tests = [is_copy, similarity >= self.strong, similarity >= self.fair]
        strengths = np.select(tests, ["copy", "strong", "fair"], "weak")
        if self.without_siglip and not scored.weights[MEANING].all():
            return np.where(scored.weights[MEANING] > 0, strengths, self.without_siglip(scored))
        return strengths


def least_cosine(scored: ScoredRows) -> Floats:
    """The lowest cosine over the descriptors: only a copy is close in all of them.

    SigLIP is left out, since recompression moves its vector as far as a second shot does.
    """
    asked = [descriptor for descriptor in scored.parts if descriptor not in SECOND_PASS]
    parts = np.array([scored.parts[descriptor] for descriptor in asked])
    weights = np.array([scored.weights[descriptor] for descriptor in asked])
    return np.divide(parts, weights, out=np.ones_like(parts), where=weights > 0).min(axis=0)


def dense_print(snapshot: Snapshot, rows: Rows) -> Mask:
    """The full pages of text among `rows`. At a thumbnail's size they all look alike."""
    lines = map(snapshot.lines, snapshot.pictures.ids(rows))
    return np.array([sum(len(x.text) for x in each) >= _DENSE_CHARACTERS for each in lines], bool)


def all_weak(scored: ScoredRows) -> Array:
    return np.full(len(scored.rows), "weak")

"""Scoring the library against a query's examples, before any re-ranking."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Protocol

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.search import codes
from edgel.search.fusion import Floats, Space, stored_vectors
from edgel.search.query_vectors import Examples
from edgel.search.selection import best_first
from edgel.store.columns import Mask, Rows
from edgel.store.snapshot import Snapshot

_ROWS_AT_ONCE = 4096
_NEAREST_EXAMPLE = 0.5
_UNLIKE_PENALTY = 1.0
_ITSELF = 0.9999


class Scanner(Protocol):
    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        """The `count` best allowed rows and their scores, from the best down."""

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        """What each descriptor adds to the rows' likeness, on a scale that no library changes."""


class FusedScanner:
    """Scores by the weighted sum of the descriptors' cosines."""

    def __init__(
        self, snapshot: Snapshot, weights: Mapping[Descriptor, float], examples: Examples
    ) -> None:
        self._snapshot = snapshot
        self._examples = examples
        self._space = Space.of_library(snapshot, weights)
        self._prior = Space.of_prior(weights)

    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        few = exact or np.count_nonzero(allowed) <= codes.EXACT_UP_TO
        rows = np.flatnonzero(allowed) if few else self._candidates(allowed)
        terms = partial(self._terms, self._space, self._centred(self._space))
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            scores[some] = combined(np.sum([*terms(rows[some]).values()], axis=0), self._examples)
        return best_first(self._snapshot, rows, scores, count)

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        terms = self._terms(self._prior, self._centred(self._prior), rows)
        closest = np.sum([*terms.values()], axis=0)[self._examples.wanted].argmax(axis=0)
        return {d: term[closest, np.arange(len(rows))] for d, term in terms.items()}

    def _terms(
        self, space: Space, wanted: Mapping[Descriptor, Floats], rows: Rows
    ) -> dict[Descriptor, Floats]:
        stored = stored_vectors(self._snapshot, wanted, rows)
        return {d: space.weights[d] * space.cosines(d, wanted[d], stored[d]) for d in wanted}

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        examples = self._examples
        centred = space.centred(examples.vectors)
        if examples.drawn:
            for descriptor, vectors in centred.items():
                drawings = examples.vectors[descriptor][: examples.turns]
                vectors[: examples.turns] = space.centred_drawings(descriptor, drawings)
        return centred

    def _candidates(self, allowed: Mask) -> Rows:
        examples, centred = self._examples, self._centred(self._prior)
        probes = [{d: v[turn] for d, v in centred.items()} for turn in range(examples.turns)]
        if examples.liked:
            probes.append({d: v[examples.wanted].sum(axis=0) for d, v in centred.items()})
        weights = self._space.weights
        effort = codes.FOR_DRAWINGS if examples.drawn else codes.FOR_PHOTOS
        found = [codes.nearest(self._snapshot, weights, p, allowed, effort) for p in probes]
        return reduce(np.union1d, found)


def combined(scores: Floats, examples: Examples) -> Floats:
    """One score for each picture from a row of scores for each example.

    The query counts by its best turn. Liked pictures count as it does, half by their mean and half
    by the nearest. A picture loses what it is nearer to an unliked one than that, and the
    unliked ones themselves come last.
    """
    best = scores[: examples.turns].max(axis=0)
    if examples.liked:
        wanted = np.vstack([best, scores[examples.wanted][examples.turns :]])
        best = _NEAREST_EXAMPLE * wanted.max(axis=0) + (1 - _NEAREST_EXAMPLE) * wanted.mean(axis=0)
    if len(unliked := scores[examples.wanted.stop :]):
        nearest = unliked.max(axis=0)
        best -= _UNLIKE_PENALTY * np.maximum(nearest - best, 0)
        best[nearest > _ITSELF] = -1
    return best

"""Scanners: each encodes a query and scores the library by it, before any re-ranking."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property, partial, reduce

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.search import codes
from edgel.search.fusion import Floats, Space, Vectors, stored_vectors
from edgel.search.query_vectors import Examples, QueryEncoder
from edgel.search.selection import best_first
from edgel.store.columns import Mask, Rows

_ROWS_AT_ONCE = 4096  # bounds the memory of an exact scan
# Towards 1, likes of several kinds each bring their own kind; towards 0, only what they share.
_NEAREST_EXAMPLE = 0.5
_SAME_PICTURE = 0.9999


class Scanner(ABC):
    """Serves one query. Rows are those of `snapshot.pictures`.

    The constructor encodes the query, and may raise `ModelUnavailable`.
    """

    def __init__(self, encoder: QueryEncoder, weights: Mapping[Descriptor, float]) -> None:
        self.encoder = encoder
        self.snapshot = encoder.snapshot
        self.query = encoder.query
        self.weights = weights
        self.notes: list[str] = []
        """Added to the answer's notes."""

    @cached_property
    def examples(self) -> Examples:
        """The query's picture and its liked and unliked ones, as vectors."""
        return self.encoder.examples([*self.weights])

    @cached_property
    def covered(self) -> Mask:
        """The rows that can be scored. Only these are passed to the methods below."""
        return self.snapshot.pictures.having(*(descriptor.key for descriptor in self.weights))

    @abstractmethod
    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        """The `count` best allowed rows and their scores, from the best down.

        Unless `exact`, a large library may first be narrowed to candidates.
        """

    @abstractmethod
    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        """What each descriptor adds to the rows' similarity, on a scale that no library changes."""

    def boxes(self, rows: Rows, scores: Floats) -> Floats:
        """Where the match lies in each row: x, y, width and height as fractions, or NaN."""
        return np.full((len(rows), 4), np.nan, np.float32)


class FusedScanner(Scanner):
    """Scores by the weighted sum of the descriptors' cosines."""

    effort = codes.FOR_PHOTOS

    def __init__(self, encoder: QueryEncoder, weights: Mapping[Descriptor, float]) -> None:
        super().__init__(encoder, weights)
        self.space = Space.of_library(self.snapshot, weights)
        self._prior = Space.of_prior(weights)
        self._wanted = self._centred(self.space)
        self._wanted_in_prior = self._centred(self._prior)

    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        few = exact or np.count_nonzero(allowed) <= codes.EXACT_UP_TO
        rows = np.flatnonzero(allowed) if few else self._candidates(allowed)
        return best_first(self.snapshot, rows, self._exact_scores(rows), count)

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        terms = self._terms(self._prior, self._wanted_in_prior, rows)
        closest = np.sum([*terms.values()], axis=0)[self.examples.wanted].argmax(axis=0)
        return {d: term[closest, np.arange(len(rows))] for d, term in terms.items()}

    def _candidates(self, allowed: Mask) -> Rows:
        examples, centred = self.examples, self._wanted_in_prior
        probes = [{d: v[turn] for d, v in centred.items()} for turn in range(examples.turns)]
        if examples.liked:
            probes.append({d: v[examples.wanted].sum(axis=0) for d, v in centred.items()})
        weights = self.space.weights
        found = [codes.nearest(self.snapshot, weights, p, allowed, self.effort) for p in probes]
        return reduce(np.union1d, found)

    def _exact_scores(self, rows: Rows) -> Floats:
        terms = partial(self._terms, self.space, self._wanted)
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            scores[some] = combined(np.sum([*terms(rows[some]).values()], axis=0), self.examples)
        return scores

    def _terms(self, space: Space, wanted: Vectors, rows: Rows) -> dict[Descriptor, Floats]:
        """For each descriptor, its weighted cosines, of shape `(examples, rows)`."""
        stored = stored_vectors(self.snapshot, wanted, rows)
        return {d: space.weights[d] * space.cosines(d, wanted[d], stored[d]) for d in wanted}

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        return space.centred(self.examples.vectors)


class SketchScanner(FusedScanner):
    """Reads the query's picture as a drawing. Liked and unliked pictures are photos."""

    effort = codes.FOR_DRAWINGS

    @cached_property
    def examples(self) -> Examples:
        return self.encoder.examples([*self.weights], drawn=True)

    def _centred(self, space: Space) -> dict[Descriptor, Floats]:
        examples, centred = self.examples, super()._centred(space)
        if examples.drawn:
            for descriptor, vectors in centred.items():
                drawings = examples.vectors[descriptor][: examples.turns]
                vectors[: examples.turns] = space.centred_drawings(descriptor, drawings)
        return centred


def combined(scores: Floats, examples: Examples) -> Floats:
    """One score for each picture, from `scores` of shape `(examples, pictures)`.

    The query counts by its best turn. With likes, the score is half the mean and half the maximum
    over the query and the liked pictures. A picture that is nearer to an unliked one than that
    loses the difference, and the unliked ones themselves score -1.
    """
    best = scores[: examples.turns].max(axis=0)
    if examples.liked:
        wanted = np.vstack([best, scores[examples.wanted][examples.turns :]])
        best = _NEAREST_EXAMPLE * wanted.max(axis=0) + (1 - _NEAREST_EXAMPLE) * wanted.mean(axis=0)
    if len(unliked := scores[examples.wanted.stop :]):
        nearest = unliked.max(axis=0)
        best -= np.maximum(nearest - best, 0)
        best[nearest > _SAME_PICTURE] = -1
    return best

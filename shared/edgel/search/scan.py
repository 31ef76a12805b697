"""Scanners: each encodes a query and scores the library by it, before any re-ranking."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.search.fusion import Floats, lowest_ids
from edgel.search.places import part_named
from edgel.search.query_vectors import Examples, QueryEncoder
from edgel.store.columns import Mask, Rows

# Towards 1, likes of several kinds each bring their own kind; towards 0, only what they share.
_NEAREST_EXAMPLE = 0.5
_SAME_PICTURE = 0.9999


class Reason(NamedTuple):
    """What decided for one result."""

    summary: str
    outline: Floats | None = None
    """Of shape `(4, 2)`: the corners of the match, in fractions of the result."""
    example: int = 0
    """The row of `Scanner.examples` that the result is nearest to."""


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

    def reason(self, row: Rows, score: Floats) -> Reason:
        """What decided for one row, given as an array of one."""
        [(x, y, width, height)] = self.boxes(row, score)
        if np.isnan(x):
            return Reason("The picture as a whole was compared.")
        corners = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + np.array([x, y])
        return Reason(f"The best match is {part_named(corners)}.", corners)


class NullScanner(Scanner):
    """Lists the pictures that a method cannot score, with the lowest score."""

    @cached_property
    def covered(self) -> Mask:
        return np.ones(len(self.snapshot.pictures), bool)

    def best(self, allowed: Mask, count: int, exact: bool) -> tuple[Rows, Floats]:
        rows = lowest_ids(self.snapshot, allowed, count)
        return rows, np.full(len(rows), -1, np.float32)

    def parts(self, rows: Rows) -> dict[Descriptor, Floats]:
        return {descriptor: np.zeros(len(rows), np.float32) for descriptor in self.weights}

    def reason(self, row: Rows, score: Floats) -> Reason:
        return Reason("This picture is not yet described for this method, so it was not compared.")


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

"""`aeh`: the ranking of Yasmin et al., by angle edge histograms and then by color."""

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.color import COLOR, histograms
from edgel.descriptors.papers.aeh import AEH
from edgel.search.methods.base import Method
from edgel.search.methods.papers.scanner import PaperScanner, squared_lengths
from edgel.search.scoring.rerank import rescaled
from edgel.search.scoring.scanner import ScoredRows
from edgel.search.scoring.strengths import Thresholds
from edgel.search.vectors.fusion import Floats, stored_vectors
from edgel.store.segments.columns import Array, Rows
from edgel.store.tables.row_set import RowSet

_COLOR_STAGE_ROWS = 30  # the paper shows, and reorders by color, this many results
_BLOCK_ROWS = 512  # a block of counts stays in the processor's cache once it is float32
_MATCHED_AT_ONCE = 4096  # bounds the memory of `matching_triangles`


def aeh_distances(
    query: NDArray[np.uint8], counts: NDArray[np.uint8], *, squares: Floats | None = None
) -> Floats:
    """Equation 7 of Yasmin et al.: the Euclidean distance over all 128 counts.

    Every sum is a whole number below 2²⁴, so float32 holds it exactly.
    """
    squares = squared_lengths(counts) if squares is None else squares
    counts, wanted = np.asarray(counts), query.astype(np.float32)
    shared = np.empty(len(counts), np.float32)
    for start in range(0, len(counts), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        np.dot(counts[rows].astype(np.float32), wanted, out=shared[rows])
    return np.sqrt(squares + wanted @ wanted - 2 * shared)


def matching_triangles(
    query: NDArray[np.uint8], counts: NDArray[np.uint8], triangle_distance: float = 11
) -> NDArray[np.bool_]:
    """Equation 8, of shape `(N, 32)`: the triangles within `triangle_distance` of the query's."""
    gaps = (counts.astype(np.int32) - query).reshape(len(counts), len(query) // 4, 4)
    return np.einsum("ijk,ijk->ij", gaps, gaps) <= triangle_distance**2


def aeh_scores(distances: Floats) -> Floats:
    """Distances as scores: 1 for the picture itself, and a half at a distance of 32."""
    return np.divide(32, 32 + distances)


def color_stage_scores(query: NDArray[np.uint8], colors: NDArray[np.uint8]) -> Floats:
    """The last stage of AEH: the intersection of the plain color histograms, from 0 to 1."""
    return np.minimum(histograms(colors), histograms(query)).sum(axis=1)


class AehScanner(PaperScanner):
    descriptor = AEH

    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        rows, scores = super().best(among, without, count, exact)
        is_first_page = len(without) <= 1 and not exact
        if is_first_page and len(among) > len(without) and not len(rows):
            self.notes.append(
                f"No other picture matches in {self.query.min_triangles} of the 32 triangles. "
                "Ask for fewer matching triangles to see the nearest."
            )
        return rows, scores

    def _scores(self, stored: Array, **statistics: Array) -> Floats:
        examples = self.examples.vectors[AEH]
        return aeh_scores(np.array([aeh_distances(e, stored, **statistics) for e in examples]))

    def _summary(self, wanted: Array, stored: Array) -> str:
        matching = matching_triangles(wanted, stored, self.query.triangle_distance).sum()
        return (
            f"{matching} of the 32 triangles match, and {self.query.min_triangles} must. "
            f"The distance over all counts is {aeh_distances(wanted, stored)[0]:.1f}."
        )

    def _eligible(self, rows: Rows) -> Rows:
        """The paper calls two pictures similar only if enough of their triangles match."""
        passes = np.zeros(len(rows), bool)
        for start in range(0, len(rows), _MATCHED_AT_ONCE):
            some = slice(start, start + _MATCHED_AT_ONCE)
            counts = self.snapshot.pictures.take(AEH.key, rows[some])
            for example in self.examples.vectors[AEH][self.examples.wanted]:
                matches = matching_triangles(example, counts, self.query.triangle_distance)
                passes[some] |= matches.sum(axis=1) >= self.query.min_triangles
        return rows[passes]


def by_color(shortlist: ScoredRows) -> Floats:
    """The paper's last stage: each run of 30 nearest pictures is put in order of color."""
    scanner, scores = shortlist.scanner, shortlist.scores.copy()
    if scanner.query.color_stage:
        colors = stored_vectors(scanner.snapshot, [COLOR], shortlist.rows)[COLOR]
        overlaps = color_stage_scores(scanner.encoder.colors(), colors)
        for start in range(0, len(scores), _COLOR_STAGE_ROWS):
            run = slice(start, start + _COLOR_STAGE_ROWS)
            scores[run] = rescaled(scores[run], overlaps[run])
    return scores


ANGLE_EDGES = Method(
    name="aeh",
    label="Angle edges",
    description="Edges counted in 32 triangles, then color (Yasmin and others).",
    suits=(),
    weights={AEH: 1},
    scanner=AehScanner,
    reranker=by_color,
    shortlist=210,  # Must not cut a run of the color stage in two.
    reranks_every_page=True,
    strength=Thresholds(fair=0.562, strong=0.716),
)

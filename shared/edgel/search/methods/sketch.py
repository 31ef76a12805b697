"""`sketch`: photos of what a drawing shows. `query/drawing.py` cleans the drawing first."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.base import Descriptor
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.search.methods.base import Method
from edgel.search.methods.classic import CLASSIC
from edgel.search.query import drawing
from edgel.search.query.encoder import Examples
from edgel.search.scoring.fused import FusedScanner
from edgel.search.scoring.rerank import fused_vectors, rescaled
from edgel.search.scoring.scanner import ScoredRows
from edgel.search.scoring.strengths import Thresholds
from edgel.search.vectors.fusion import Floats, Space, having, stored_vectors, unit
from edgel.search.vectors.indexes import BY_FIRST_PASS, FusedIndex
from edgel.vector_index.searching import Effort

_WEIGHTS = {MEANING: 1, EMBEDDING: 0.6, EDGES: 0.35, LAYOUT: 1}
# High, since a drawing is far even from its best photos, which then stand out less from the rest.
_EFFORT = Effort(surplus=6, reach=7, breadth=700)
_RERANKED_ROWS = 100
# A lower ridge or a higher layout weight tells similar products apart better, and finds a
# drawing's class less well.
_RIDGE, _LAYOUT_WEIGHT = 30, 0.5


class SketchScanner(FusedScanner):
    """Reads the query's picture as a drawing. Liked and unliked pictures are photos."""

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


def by_whitening(shortlist: ScoredRows) -> Floats:
    """Discount what the best results have in common, so that their differences decide.

    These are the scores after whitening by the shortlist's own covariance, with a ridge.
    """
    scores = shortlist.scores.copy()
    head = scores[:_RERANKED_ROWS]
    vectors = fused_vectors(shortlist.scanner, shortlist.rows[:_RERANKED_ROWS])
    inverse = np.linalg.inv(vectors @ vectors.T + _RIDGE * np.eye(len(head)))
    head[:] = rescaled(head, inverse @ head / np.sqrt(1 - _RIDGE * inverse.diagonal()))
    return scores


def by_window_layout(shortlist: ScoredRows) -> Floats:
    """Whiten, then add the cosine between the layouts, less the shortlist's mean layout.

    A layout is a picture's windows less their mean, which leaves how its parts differ.
    """
    scores, scanner = by_whitening(shortlist), shortlist.scanner
    rows, head = shortlist.rows[:_RERANKED_ROWS], scores[:_RERANKED_ROWS]
    places = np.flatnonzero(having(scanner.snapshot, WINDOWS)[rows])
    if not (scanner.examples.drawn and len(places)) or scanner.query.any_rotation:
        return scores
    outlines = scanner.encoder.picture().view(drawing.renderings)[0]
    stored = stored_vectors(scanner.snapshot, [WINDOWS], rows[places])[WINDOWS]
    vectors = windows.vectors_of(np.vstack([WINDOWS.describe(outlines), stored]))
    layouts = (vectors - vectors.mean(axis=1, keepdims=True)).reshape(len(vectors), -1)
    lowest = head.min()
    head[places] += _LAYOUT_WEIGHT * unit(layouts[1:] - layouts[1:].mean(axis=0)) @ unit(layouts[0])
    head += lowest - head.min()  # These rows stay ahead of the rest.
    return np.minimum(scores, 1)


SKETCH = Method(
    name="sketch",
    label="Sketch",
    description="Photos of what a drawing shows.",
    suits=("drawing",),
    weights={EMBEDDING: 1.2, LAYOUT: 1, EDGES: 0.35},
    scanner=SketchScanner,
    index=BY_FIRST_PASS,
    effort=_EFFORT,
    reranker=by_whitening,
    strength=Thresholds(fair=0.207, strong=0.343),
    fallback=replace(
        CLASSIC, weights={EDGES: 1}, scanner=SketchScanner, effort=_EFFORT, reranker=by_whitening
    ),
    finds_classes=False,
).with_siglip(
    weights=_WEIGHTS,
    index=FusedIndex(_WEIGHTS, depth=448, fine=96),
    effort=Effort(surplus=6, reach=6, breadth=800),
    reranker=by_window_layout,
    strength=Thresholds(fair=0.207, strong=0.31),
)

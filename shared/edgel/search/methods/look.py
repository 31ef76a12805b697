"""`look`: the same kind of thing or the same scene. It is the default for a picture."""

from functools import partial

import numpy as np

from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.meaning import MEANING
from edgel.search.methods.base import Method
from edgel.search.methods.classic import CLASSIC
from edgel.search.scoring.rerank import by_diffusion
from edgel.search.scoring.scanner import ScoredRows
from edgel.search.scoring.strengths import Thresholds
from edgel.search.vectors import fitted
from edgel.search.vectors.fusion import Floats, Vectors, lowest_ids, stored_vectors, unit
from edgel.search.vectors.indexes import BY_FIRST_PASS, FusedIndex
from edgel.store.memo import memoized
from edgel.store.snapshot import Snapshot
from edgel.vector_index.searching import Effort

_WEIGHTS = {MEANING: 2.5, EMBEDDING: 1, COLOR: 0.175, EDGES: 0.07}
CLASS_WEIGHTS = {MEANING: 0.7, EMBEDDING: 0.3}
_BACKGROUND_SAMPLE = 256
# In a library of landscapes any landscape resembles some picture, so this fraction of the query's
# median similarity to the library is subtracted. Higher: stricter in libraries of one subject.
_BACKGROUND_SHARE = 0.6
# Bounds the median, so that a library of one kind of thing still has matches.
_BACKGROUND_RANGE = (-0.1, 0.15)


def class_similarity(scored: ScoredRows) -> Floats:
    """Whether rows show the same kind of thing as the query, which decides their strengths.

    A plain cosine also falls with a change of background, viewpoint or medium. This one damps the
    directions in which the pictures of one class differ (Hatch et al., "Within-Class Covariance
    Normalization for SVM-based Speaker Recognition", 2006).
    """
    scanner = scored.scanner
    examples, stored = scanner.examples, scanner.stored(scored.rows)
    both = {d: np.vstack([examples.vectors[d][examples.wanted], stored[d]]) for d in CLASS_WEIGHTS}
    wanted, found = np.split(_normalised(both), [examples.wanted.stop])
    background = np.median(wanted @ _sample(scanner.snapshot).T, axis=1).clip(*_BACKGROUND_RANGE)
    cosines = wanted @ found.T
    return (cosines - _BACKGROUND_SHARE * background[:, None]).max(axis=0)


def _normalised(vectors: Vectors) -> Floats:
    parts = []
    for descriptor, weight in CLASS_WEIGHTS.items():
        centred = unit(vectors[descriptor]) - fitted.centre("photo", descriptor)
        axes = fitted.nuisance_axes("within", descriptor)
        parts.append(unit(centred - centred @ axes.T @ axes) * np.float32(weight**0.5))
    return np.hstack(parts)


@memoized
def _sample(snapshot: Snapshot) -> Floats:
    rows = lowest_ids(snapshot, snapshot.one_per_file.split(MEANING.key)[0], _BACKGROUND_SAMPLE)
    return _normalised(stored_vectors(snapshot, CLASS_WEIGHTS, rows))


LOOK = Method(
    name="look",
    label="Similar",
    description="The same kind of thing, or the same scene.",
    suits=("picture", "region"),
    weights={EMBEDDING: 1, COLOR: 0.08, EDGES: 0.15},
    index=BY_FIRST_PASS,
    reranker=by_diffusion,
    strength=Thresholds(fair=0.326, strong=0.489, copy=0.928),
    fallback=CLASSIC,
).with_siglip(
    weights=_WEIGHTS,
    index=FusedIndex(_WEIGHTS, depth=320, fine=64),
    # With SigLIP, similar pictures fall into fewer of the index's lists.
    effort=Effort(surplus=3.5, reach=6.7, breadth=550),
    # SigLIP puts different scenes of one kind close together, so link only the closest pairs.
    reranker=partial(by_diffusion, neighbours=5),
    strength=Thresholds(fair=0.211, strong=0.464, copy=0.928, similarity=class_similarity),
)

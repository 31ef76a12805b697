"""The check behind the `copy` method: which pictures of a shortlist the query was made from."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from edgel.images.picture import Picture
from edgel.matching.framing import Beyond, beyond
from edgel.matching.landmarks import Floats, Landmarks
from edgel.matching.overlap import LEAST_LIKENESS, Overlap, best_overlap

CACHED_THUMBNAILS = 500
SURE = 0.75
PATIENCE = 4

_landmarks = lru_cache(CACHED_THUMBNAILS)(Landmarks.of_thumbnail)


def copy_scores(query: Picture, jpegs: Sequence[bytes | None]) -> Floats:
    """For each thumbnail, up to 1 for how well it lies over the query, and 0 if it does not.

    The shortlist comes best first. Once a sure copy is found, `PATIENCE` misses in a row end the
    search, and the rest score 0.
    """
    own = query.view(Landmarks)
    scores = np.zeros(len(jpegs), np.float32)
    for place, jpeg in enumerate(jpegs):
        if place > PATIENCE and scores.max() >= SURE and not scores[place - PATIENCE : place].any():
            break
        if jpeg and (overlap := best_overlap(own, _landmarks(jpeg))):
            query_share = overlap.shares[overlap.base is not own]
            score = overlap.likeness * (0.9 + 0.1 * min(query_share, 1))
            scores[place] = (
                LEAST_LIKENESS + score * (SURE - LEAST_LIKENESS) if _is_panned(overlap) else score
            )
    return scores


def _is_panned(overlap: Overlap) -> bool:
    """Whether each shows scenery that the other lacks, as two shots do: never a sure copy."""
    views = overlap, overlap.reversed()
    return max(overlap.shares) < 0.95 and Beyond.FILL not in map(beyond, views)

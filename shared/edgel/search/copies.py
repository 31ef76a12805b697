"""The `copy` method: geometric verification of the pictures that look most like the query."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from edgel.images.picture import Picture
from edgel.matching.framing import Beyond, beyond
from edgel.matching.landmarks import Landmarks
from edgel.matching.overlap import LEAST_LIKENESS, Overlap, best_overlap, frame
from edgel.search.fused_scan import FusedScanner
from edgel.search.fusion import Floats, unit
from edgel.search.places import part_named
from edgel.search.rerank import Shortlist
from edgel.search.scan import Reason
from edgel.search.strengths import Matches
from edgel.store.columns import Array, Rows

VERIFIED_FROM = 0.5
"""Pictures that align with the query score from here up, and all others below."""
SURE_FROM = 0.75
# More candidates find smaller crops. Each costs a few milliseconds of keypoints.
_CANDIDATES = 50
# After a sure copy, this many misses in a row end the verification.
_PATIENCE = 4
_CACHED_THUMBNAILS = 500  # about 100 kB each

_features = lru_cache(_CACHED_THUMBNAILS)(Landmarks.of_thumbnail)


class CopyScanner(FusedScanner):
    def boxes(self, rows: Rows, scores: Floats) -> Floats:
        boxes = super().boxes(rows, scores)
        verified = np.flatnonzero(scores >= VERIFIED_FROM)
        jpegs = self.snapshot.jpegs(self.snapshot.pictures.ids(rows[verified]))
        for place, jpeg in zip(verified, jpegs, strict=True):
            if overlap := overlap_with(self.encoder.picture(), jpeg):
                corners = outline(self.encoder.picture(), overlap).clip(0, 1)
                boxes[place] = *corners.min(axis=0), *np.ptp(corners, axis=0)
        return boxes

    def reason(self, row: Rows, score: Floats) -> Reason:
        query = self.encoder.picture()
        [jpeg] = self.snapshot.jpegs(self.snapshot.pictures.ids(row))
        overlap = overlap_with(query, jpeg)
        if not overlap or score[0] < VERIFIED_FROM:
            return Reason("No part of it lines up with the query, so it is no copy.")
        corners = outline(query, overlap)
        mirrored = ", mirrored," if np.linalg.det(overlap.to_moved[:, :2]) < 0 else ""
        summary = (
            f"The query{mirrored} lines up with {part_named(corners)}, "
            f"and {overlap.likeness:.0%} of the detail agrees there."
        )
        if _is_panned(overlap):
            summary += " Each shows something that the other lacks, as two shots of one scene do."
        return Reason(summary, corners)


def by_geometry(shortlist: Shortlist) -> Floats:
    """Put first, above `VERIFIED_FROM`, the pictures whose keypoints line up with the query's."""
    snapshot, encoder, rows = shortlist.scanner.snapshot, shortlist.scanner.encoder, shortlist.rows
    # A turn changes the embedding and not the colors, so candidates come from both in turn.
    by_colors = np.argsort(-unit(shortlist.colors()) @ unit(encoder.colors()), kind="stable")
    interleaved = np.column_stack([np.arange(len(rows)), by_colors]).ravel()
    places = np.array([*dict.fromkeys(interleaved.tolist())][:_CANDIDATES])
    jpegs = snapshot.jpegs(snapshot.pictures.ids(rows[places]))
    scores = np.minimum(shortlist.scores, 0.99) * VERIFIED_FROM
    fits = _copy_scores(encoder.picture(), jpegs)
    scores[places] = np.where(fits >= VERIFIED_FROM, fits, scores[places])
    return scores.astype(np.float32)


def strengths(matches: Matches) -> Array:
    tests = [matches.scores >= SURE_FROM, matches.scores >= VERIFIED_FROM]
    return np.select(tests, ["copy", "strong"], "weak")


def overlap_with(query: Picture, jpeg: bytes | None) -> Overlap | None:
    """How a thumbnail lies over the query, if it does."""
    return best_overlap(query.view(Landmarks), _features(jpeg)) if jpeg else None


def outline(query: Picture, overlap: Overlap) -> Floats:
    """The query's corners, clockwise from its top left, in fractions of the other picture."""
    view = overlap if overlap.base is query.view(Landmarks) else overlap.reversed()
    corners = frame(view.base.size) @ view.to_moved[:, :2].T + view.to_moved[:, 2]
    return ((corners + 0.5) / view.moved.size).astype(np.float32)


def _copy_scores(query: Picture, jpegs: Sequence[bytes | None]) -> Floats:
    """For each thumbnail, up to 1 for how well it lies over the query, and 0 if it does not."""
    scores = np.zeros(len(jpegs), np.float32)
    for place, jpeg in enumerate(jpegs):
        recent = scores[max(place - _PATIENCE, 0) : place]
        if place > _PATIENCE and scores.max() >= SURE_FROM and not recent.any():
            break
        if overlap := overlap_with(query, jpeg):
            scores[place] = _copy_score(query, overlap)
    return scores


def _copy_score(query: Picture, overlap: Overlap) -> float:
    # Of two good alignments, the one that accounts for more of the query comes first.
    query_share = overlap.shares[overlap.base is not query.view(Landmarks)]
    score = overlap.likeness * (0.9 + 0.1 * min(query_share, 1))
    return LEAST_LIKENESS + score * (SURE_FROM - LEAST_LIKENESS) if _is_panned(overlap) else score


def _is_panned(overlap: Overlap) -> bool:
    """Whether each shows scenery that the other lacks, as two shots do: never a sure copy."""
    views = overlap, overlap.reversed()
    return max(overlap.shares) < 0.95 and Beyond.FILL not in map(beyond, views)

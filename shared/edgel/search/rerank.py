"""Re-rankers: a closer look at the best results of a scan. Each returns every row's new score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.schema.query import Query
from edgel.search import copies, papers
from edgel.search.fusion import Floats, Space, Vectors, stored_vectors, unit
from edgel.search.query_vectors import Examples, QueryPictures
from edgel.store.columns import Array, Rows
from edgel.store.snapshot import Snapshot

SHORTLIST = 200
VERIFIED_FROM = 0.5

_NEIGHBOURS = 8
_ONE_WAY_LINK = 0.3
_SHARPNESS = 5
_LEAK = 0.01
_DAMPING = 0.99
_STEPS = 30
_CENTRALITY = 0.2
_PULL = 15

_DETAIL_ROWS = 100
_RIDGE = 30  # Less tells shoes apart better, but drives a drawn bus away from the buses.
_VERIFIED_ROWS = 50
AEH_PAGE = 30


@dataclass(frozen=True)
class Shortlist:
    snapshot: Snapshot
    query: Query
    pictures: QueryPictures
    examples: Examples
    weights: Mapping[Descriptor, float]
    rows: Rows
    scores: Floats
    """From the best down."""

    def fused(self, vectors: Vectors) -> Floats:
        return Space.of_library(self.snapshot, self.weights).fused(vectors)

    def first(self, count: int) -> Floats:
        """The fused vectors of the best rows."""
        return self.fused(stored_vectors(self.snapshot, self.weights, self.rows[:count]))


Reranker = Callable[[Shortlist], Floats]


def by_neighbours(shortlist: Shortlist) -> Floats:
    """Lift the pictures that chains of near neighbours join to the query.

    This is diffusion (Zhou et al., "Ranking on Data Manifolds", 2003) inside the shortlist. The
    lift shrinks a picture's distance by a bounded factor, so that a copy stays ahead.
    """
    scores = shortlist.scores.copy()
    head = scores[:SHORTLIST]
    vectors = shortlist.first(SHORTLIST)
    graph = np.zeros((len(head) + 1, len(head) + 1), np.float32)
    graph[1:, 1:] = vectors @ vectors.T
    graph[0, 1:] = graph[1:, 0] = head
    if shortlist.query.unlike:
        unliked = shortlist.fused(shortlist.examples.vectors)[shortlist.examples.wanted.stop :]
        shunned = 1 + np.flatnonzero((unliked @ vectors.T).max(axis=0) > head)
        graph[shunned] = graph[:, shunned] = 0
    head[:] = _spread_over(head, (head - 1) / (1 + _PULL * np.sqrt(_diffuse(graph))))
    return scores


def _diffuse(graph: Floats) -> Floats:
    """How warm each other node gets, from 0 to 1, when the first is heated."""
    np.fill_diagonal(graph, 0)
    place = max(len(graph) - _NEIGHBOURS, 0)
    near = graph >= np.partition(graph, place, axis=1)[:, place, None]
    linked = np.flatnonzero((near | near.T) & (graph > 0))
    mutual = (near & near.T).ravel()[linked]
    links = np.zeros_like(graph)
    links.ravel()[linked] = graph.ravel()[linked] ** _SHARPNESS * np.where(mutual, 1, _ONE_WAY_LINK)
    degrees = links.sum(axis=1) + _LEAK
    links *= (_DAMPING / degrees)[:, None]
    warmth = np.zeros(len(graph), np.float32)
    for _ in range(_STEPS):
        warmth = links @ warmth
        warmth[0] += 1
    return (warmth / warmth[0] * (degrees / degrees.max()) ** _CENTRALITY)[1:]


def by_details(shortlist: Shortlist) -> Floats:
    """Discount what the best results have in common, so that their differences decide.

    These are the scores after whitening by the shortlist's own covariance, with a ridge.
    """
    scores = shortlist.scores.copy()
    head = scores[:_DETAIL_ROWS]
    vectors = shortlist.first(_DETAIL_ROWS)
    inverse = np.linalg.inv(vectors @ vectors.T + _RIDGE * np.eye(len(head)))
    head[:] = _spread_over(head, inverse @ head / np.sqrt(1 - _RIDGE * inverse.diagonal()))
    return scores


def by_geometry(shortlist: Shortlist) -> Floats:
    """Put first, above `VERIFIED_FROM`, the pictures whose keypoints line up with the query's."""
    snapshot, rows = shortlist.snapshot, shortlist.rows
    # A turn leaves the colors as they were, and the embedding does not; so both nominate.
    colors = stored_vectors(snapshot, [COLOR], rows)[COLOR]
    by_colors = np.argsort(-unit(colors) @ unit(shortlist.pictures.colors()), kind="stable")
    nominated = np.column_stack([np.arange(len(rows)), by_colors]).ravel()
    places = np.array([*dict.fromkeys(nominated.tolist())][:_VERIFIED_ROWS])
    jpegs = snapshot.jpegs(snapshot.pictures.ids(rows[places]))
    scores = np.minimum(shortlist.scores, 0.99) * VERIFIED_FROM
    fits = copies.copy_scores(shortlist.pictures.main(), jpegs)
    scores[places] = np.where(fits >= VERIFIED_FROM, fits, scores[places])
    return scores.astype(np.float32)


def by_color(shortlist: Shortlist) -> Floats:
    """The AEH paper's last stage: each page of 30 nearest pictures, in order of color."""
    scores = shortlist.scores.copy()
    if not shortlist.query.color_stage:
        return scores
    wanted = shortlist.pictures.colors()
    colors = stored_vectors(shortlist.snapshot, [COLOR], shortlist.rows)[COLOR]
    overlaps = papers.color_stage_scores(wanted, colors)
    for start in range(0, len(scores), AEH_PAGE):
        page = slice(start, start + AEH_PAGE)
        scores[page] = _spread_over(scores[page], overlaps[page])
    return scores


def _spread_over(old: Floats, new: Array) -> Floats:
    """`new`, rescaled to the range of `old`, so that these rows keep their place among the rest."""
    if np.ptp(new) == 0:
        return old
    return old.min() + np.ptp(old) * (new - new.min()) / np.ptp(new)

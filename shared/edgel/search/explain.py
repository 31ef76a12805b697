"""Why a picture matches a query: what the descriptors see in each, and how far they agree."""

import base64
from collections.abc import Mapping

import cv2
import numpy as np

from edgel.descriptors import aeh, orientation
from edgel.descriptors.edge_map import edge_map
from edgel.errors import NotFound
from edgel.images.picture import Picture
from edgel.images.thumbnail import thumbnail
from edgel.schema.explanation import DescriptorView, ExplainRequest, Explanation, Triangle
from edgel.search import papers
from edgel.search.query_vectors import picture_of
from edgel.search.ranking import Ranking
from edgel.search.results import assess
from edgel.store.snapshot import Snapshot
from edgel.store.table import ABSENT


def explain(
    snapshot: Snapshot, request: ExplainRequest, uploads: Mapping[str, bytes]
) -> Explanation:
    result = picture_of(snapshot, request.result, {})
    ranking = Ranking(snapshot, request, uploads)
    query = ranking.encoder.picture()
    rows = snapshot.pictures.rows_of([request.result])
    if rows[0] == ABSENT or not ranking.scanner.covered[rows[0]]:
        raise NotFound(f"That picture is no result of this search by {ranking.method.name}.")
    return Explanation(
        method=ranking.method.name,
        query=_drawing(query),
        result=_drawing(result),
        triangles=_triangles(query, result, request.triangle_distance),
        shares=assess(ranking, rows, np.zeros(1, np.float32))[0].shares,
    )


def _drawing(picture: Picture) -> DescriptorView:
    edges = picture.view(edge_map)
    height, width = edges.shape
    segments = (orientation.segments(picture).astype(float) + 0.5) / (width, height, width, height)
    return DescriptorView(
        picture=base64.b64encode(thumbnail(picture)).decode(),
        edges=base64.b64encode(cv2.imencode(".png", edges)[1].tobytes()).decode(),
        segments=segments.clip(0, 1).round(4).tolist(),
        orientations=orientation.describe(picture).tolist(),
    )


def _triangles(query: Picture, result: Picture, limit: float) -> list[Triangle]:
    counts, its_counts = aeh.describe(query), aeh.describe(result)
    gaps = (counts.astype(float) - its_counts).reshape(aeh.TRIANGLES, -1)
    distances = np.linalg.norm(gaps, axis=1).round(2).tolist()
    matches = papers.matching_triangles(counts, its_counts[None], limit)[0].tolist()
    return [
        Triangle(corners=corners, distance=distance, matches=match)
        for corners, distance, match in zip(
            aeh.triangles().tolist(), distances, matches, strict=True
        )
    ]

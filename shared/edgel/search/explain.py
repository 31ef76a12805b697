"""Why a picture matches a query: what decided, and what the descriptors see in each."""

import base64

import cv2
import numpy as np

from edgel.descriptors.edge_map import edge_map
from edgel.descriptors.papers import aeh, orientation
from edgel.errors import BadInput, NotFound
from edgel.media.picture import Picture
from edgel.media.thumbnail import thumbnail
from edgel.schema.explanation import DescriptorView, ExplainRequest, Explanation, Triangle
from edgel.search.as_if_indexed import as_if_indexed
from edgel.search.assessment import assess
from edgel.search.methods.papers.aeh import matching_triangles
from edgel.search.plan import Plan, Tier
from edgel.search.query.encoder import QueryEncoder, Uploads, picture_of
from edgel.search.ranking import best_rows, rank_tier
from edgel.search.run import prepare
from edgel.search.scoring.boxes import corners_of
from edgel.search.scoring.scanner import Reason, total
from edgel.store.segments.columns import Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.table import ABSENT


def explain(snapshot: Snapshot, request: ExplainRequest, uploads: Uploads) -> Explanation:
    request = request.replace(result=_best_part(snapshot, request, uploads) or request.result)
    encoder = QueryEncoder(snapshot, request, uploads)
    query = encoder.picture() if request.picture else None
    result = picture_of(snapshot, request.result, uploads) if request.result else None
    if len(row := encoder.row_of(request.result)):
        found, query = _decision(prepare(snapshot, request, uploads), row)
    elif request.result and result:
        with as_if_indexed(snapshot, request.result, result, request.method) as larger:
            its_row = QueryEncoder(larger, request, uploads).row_of(request.result)
            found, query = _decision(prepare(larger, request, uploads), its_row)
    elif query is None:
        raise BadInput("Name the picture that the words found.")
    else:
        found = Explanation(method=request.method, summary="")
    part = snapshot.parts.by_id(snapshot.pictures.ids(row)).get(request.result or "")
    return found.replace(
        part=part.as_record() if part else None,
        query=query and _view(query),
        result=result and _view(result),
        triangles=_triangles(query, result, request.triangle_distance) if query and result else [],
    )


def _best_part(snapshot: Snapshot, request: ExplainRequest, uploads: Uploads) -> str | None:
    """The id of the part by which a search finds a file, if `result` names a file with parts."""
    if not (request.result and (parts := snapshot.parts.of_file(request.result))):
        return None
    rows = snapshot.pictures.rows_of({request.result, *(part.id for part in parts)})
    best, _ = best_rows(prepare(snapshot, request, uploads, rows[rows != ABSENT]), 1)
    return next(iter(snapshot.pictures.ids(best[:1])), None)


def _decision(plan: Plan, row: Rows) -> tuple[Explanation, Picture | None]:
    """Why one row matched, and the picture that it was compared with."""
    score = np.ones(1, np.float32)
    _, scored = next(plan.by_tier(row, score), (None, None))
    if not scored:
        raise NotFound(f"That picture is no result of this search by {plan.method.name}.")
    scanner, compared = scored.scanner, plan.encoder.picture() if plan.query.picture else None
    if not np.array_equal(row, plan.own):
        alone = RowSet(plan.snapshot.pictures, plan.snapshot.pictures.mask_at(row))
        scores = rank_tier(Tier(scanner, alone), row[:0], 1, exact=True)[1]
        # A paper's rule may keep it out of the results.
        score = scores if len(scores) else total(scanner.parts(row))
    [assessment] = assess(plan, row, score)
    reason = scanner.reason(row, score)
    [picture_id] = plan.snapshot.pictures.ids(row)
    if line := plan.interpretation.printed.lines_in([picture_id])[0]:
        reason = Reason("The line is outlined.", corners_of(*line.box))
    if matched := " and ".join(f"“{each}”" for each in plan.interpretation.matched(picture_id)):
        reason = reason._replace(summary=f"It matches by {matched}. {reason.summary}")
    liked = None
    if reason.example:
        liked, compared = plan.encoder.example(reason.example, scanner.examples)
    found = Explanation(
        method=scanner.method.name,
        summary=f"It is nearest to a liked picture. {reason.summary}" if liked else reason.summary,
        score=round(float(score[0]), 6),
        strength=assessment.strength,
        shares=assessment.shares,
        outline=None if reason.outline is None else reason.outline.astype(float).round(4).tolist(),
        example=liked,
        degraded=plan.degraded,
    )
    return found, compared


def _view(picture: Picture) -> DescriptorView:
    edges = picture.view(edge_map)
    height, width = edges.shape
    segments = (orientation.segments(picture).astype(float) + 0.5) / (width, height, width, height)
    return DescriptorView(
        picture=base64.b64encode(thumbnail(picture)).decode(),
        edges=base64.b64encode(cv2.imencode(".png", edges)[1].tobytes()).decode(),
        segments=segments.clip(0, 1).round(4).tolist(),
        orientations=orientation.describe(picture).tolist(),
        counts=aeh.count_edges(edges).tolist(),
    )


def _triangles(query: Picture, result: Picture, limit: float) -> list[Triangle]:
    counts, its_counts = aeh.describe(query), aeh.describe(result)
    gaps = (counts.astype(float) - its_counts).reshape(aeh.TRIANGLES, -1)
    distances = np.linalg.norm(gaps, axis=1).round(2).tolist()
    matches = matching_triangles(counts, its_counts[None], limit)[0].tolist()
    each = zip(aeh.triangles().tolist(), distances, matches, strict=True)
    return [Triangle(corners=corners, distance=gap, matches=match) for corners, gap, match in each]

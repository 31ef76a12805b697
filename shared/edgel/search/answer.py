"""Turns one page of a ranking into an answer: files, strengths, boxes and notes."""

import math
from typing import Any, Literal

import numpy as np

from edgel.media.file import Region
from edgel.schema.answer import Answer, File, Result
from edgel.schema.query import Strength
from edgel.search.assessment import assess
from edgel.search.by_file import by_file, other_parts
from edgel.search.plan import Plan
from edgel.search.ranking import Ranking
from edgel.search.vectors.fusion import Floats
from edgel.store.tables.identical import with_copies
from edgel.store.tables.parts import PartRow

_ONLY_POSSIBLE = "There is no sure match {among}. Those marked fair are possible matches."


def answer_of(plan: Plan, ranking: Ranking) -> Answer:
    query, snapshot = plan.query, plan.snapshot
    ranking, with_parts = by_file(plan, ranking)
    end = query.offset + query.top
    most = 1 if query.distinct else end + 1
    files = snapshot.files(snapshot.pictures.ids(ranking.rows[: end + 1]), query, most)
    # Identical files share one picture, and so one place in the ranking.
    listed = [(place, file) for place, same in enumerate(files.values()) for file in same]
    page = listed[query.offset : end]
    first, last = (page[0][0], page[-1][0]) if page else (0, -1)
    rows, scores = ranking.rows[first : last + 1], ranking.scores[first : last + 1]
    assessed = assess(plan, rows, scores)
    boxes = np.empty((len(rows), 4), np.float32)
    for places, scored in plan.by_tier(rows, scores):
        boxes[places] = scored.scanner.boxes(scored.rows, scored.scores)
    ids = snapshot.pictures.ids(rows)
    parts = snapshot.parts.by_id(ids)
    others = other_parts(plan, with_parts, [*parts.values()])
    results = [
        Result(
            **vars(file) | _where(file, parts.get(ids[place - first]), boxes[place - first]),
            **assessed[place - first]._asdict(),
            score=round(float(scores[place - first]), 6),
            other_parts=others.get(file.id, []),
        )
        for place, file in page
    ]
    if query.distinct:
        results = with_copies(snapshot.catalogue, results, snapshot.passing(query))
    count = len(ranking.head[0])
    head_is_shown = np.array_equal(rows[:count], ranking.head[0])
    head = assessed[:count] if head_is_shown else assess(plan, *ranking.head)
    match = _match({each.strength for each in head})
    notes = plan.notes
    # A scanner that finds nothing may have said why itself.
    if match != "sure" and (head or not plan.scanner.notes):
        notes.append(_note_on(match, plan, found=bool(head), shown=bool(listed)))
    return Answer(
        query=query.picture or query.text or "",
        method=plan.method.name,
        match=match,
        good_match=match != "none",
        more=len(listed) > end,
        revision=snapshot.version,
        degraded=plan.degraded,
        notes=notes,
        results=results,
    )


def _where(file: File, part: PartRow | None, box: Floats) -> dict[str, Any]:
    """The fields of a result that say where in the file the match lies."""
    if not part:
        return {"box": _in_pixels(box, (0, 0, file.width, file.height))}
    return {
        "part": part.id,
        "time": part.time,
        "page": part.page,
        "width": part.width,
        "height": part.height,
        "box": _in_pixels(box, part.region or (0, 0, part.width, part.height)) or part.region,
    }


def _in_pixels(box: Floats, region: Region) -> Region | None:
    """`box` is in fractions of the region."""
    if math.isnan(box[0]):
        return None
    x, width = _span(box[0], box[0] + box[2], region[2])
    y, height = _span(box[1], box[1] + box[3], region[3])
    return region[0] + x, region[1] + y, width, height


def _span(start: float, stop: float, size: int) -> tuple[int, int]:
    """The first pixel and the length, which is at least 1."""
    first = min(max(round(float(start) * size), 0), size - 1)
    return first, min(max(round(float(stop) * size), first + 1), size) - first


def _match(strengths: set[Strength]) -> Literal["sure", "possible", "none"]:
    if strengths & {"copy", "strong"}:
        return "sure"
    return "possible" if "fair" in strengths else "none"


def _note_on(match: str, plan: Plan, found: bool, shown: bool) -> str:
    query = plan.query
    if not plan.snapshot.allowed_set(query):
        return "No picture passes the filters."
    among = (
        "among the pictures that pass the filters" if query.given_filters() else "in the library"
    )
    if not found:
        return f"There is nothing else {among}."
    note = (_ONLY_POSSIBLE if match == "possible" else plan.method.no_match).format(among=among)
    return note if shown else f"{note.partition('.')[0]}."

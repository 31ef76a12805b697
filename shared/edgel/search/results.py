"""A page of a ranking as an answer: its files, how strong each match is, and why."""

from collections.abc import Mapping

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.schema.answer import Answer, Result, Strength
from edgel.search import fitted
from edgel.search.copies import SURE
from edgel.search.fusion import Floats
from edgel.search.ranking import Ranking
from edgel.search.rerank import VERIFIED_FROM
from edgel.store.columns import Array, Rows

_JUDGED_ROWS = 10
_NO_FILES = "No picture passes the filters."
_NO_MATCH = "Nothing in the library is much like this. These are only the nearest pictures."
_NO_COPY = "The library holds no copy of this picture. These only look most like it."
_NO_TRIANGLES = "No picture has enough matching triangles. Lower min_triangles to see the nearest."


def answer_of(ranking: Ranking) -> Answer:
    query, snapshot = ranking.query, ranking.snapshot
    end = query.offset + query.top
    rows, scores = ranking.first(end + 1)
    rows, scores = rows[: max(end + 1, _JUDGED_ROWS)], scores[: max(end + 1, _JUDGED_ROWS)]
    files = snapshot.files(snapshot.pictures.ids(rows), query).values()
    listed = [(place, file) for place, same in enumerate(files) for file in same]
    page = listed[query.offset : end]
    judged = np.array(sorted({*range(min(_JUDGED_ROWS, len(rows))), *dict(page)}), np.intp)
    verdicts = dict(zip(judged.tolist(), judge(ranking, rows[judged], scores[judged]), strict=True))
    good_match = any(verdicts[place][0] != "weak" for place in judged[judged < _JUDGED_ROWS])
    results = [
        Result(
            **vars(file),
            score=round(float(scores[place]), 6),
            strength=verdicts[place][0],
            shares=verdicts[place][1],
        )
        for place, file in page
    ]
    return Answer(
        query=query.picture,
        method=ranking.method.name,
        good_match=good_match,
        more=len(listed) > end,
        notes=ranking.notes + ([] if good_match else [_why_no_match(ranking, len(rows))]),
        results=results,
    )


def judge(ranking: Ranking, rows: Rows, scores: Floats) -> list[tuple[Strength, dict[str, float]]]:
    if not len(rows):
        return []
    parts = ranking.scanner.parts(rows)
    own = np.isin(rows, ranking.own)
    strengths = np.where(own, "copy", _strengths(ranking, parts, scores))
    weights = np.array([*ranking.method.weights.values()])
    # Where no descriptor speaks for a picture, each is as much to blame as it weighs.
    shares = np.maximum([*parts.values()], 0).T + 1e-6 * weights
    shares[own] = weights
    shares /= shares.sum(axis=1, keepdims=True)
    names = [descriptor.name for descriptor in parts]
    named = [dict(zip(names, row, strict=True)) for row in shares.round(4).tolist()]
    return list(zip(strengths.tolist(), named, strict=True))


def _strengths(ranking: Ranking, parts: dict[Descriptor, Floats], scores: Floats) -> Array:
    query, method = ranking.query, ranking.method
    if method.name == "copy":
        return np.select([scores >= SURE, scores >= VERIFIED_FROM], ["copy", "strong"], "weak")
    likeness = np.sum([*parts.values()], axis=0)
    if method.name == "orientation":
        least = {"strong": query.similar_from, "fair": query.unlike_below}
    else:
        least = fitted.thresholds(method.name)
    # A copy of a liked picture is no copy of the query.
    copy_from = np.inf if query.like else least.get("copy", np.inf)
    tests = [
        least_cosines(parts, method.weights) >= copy_from,
        likeness >= least["strong"],
        likeness >= least["fair"],
    ]
    return np.select(tests, ["copy", "strong", "fair"], "weak")


def least_cosines(parts: dict[Descriptor, Floats], weights: Mapping[Descriptor, float]) -> Floats:
    """Only a copy is like the query by every descriptor at once."""
    return np.min([parts[d] / weights[d] for d in parts], axis=0) * sum(weights.values())


def _why_no_match(ranking: Ranking, found: int) -> str:
    if not found:
        gated = ranking.method.name == "aeh" and ranking.snapshot.allowed(ranking.query).any()
        return _NO_TRIANGLES if gated else _NO_FILES
    return _NO_COPY if ranking.method.name == "copy" else _NO_MATCH

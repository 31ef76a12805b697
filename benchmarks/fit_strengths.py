"""Fit the thresholds between copy, strong, fair and weak, and report them on held-out classes.

    python -m benchmarks.fit_strengths DATA STORES

Each query is asked twice: of a library with its class, and of the same library without it.
STORES is a folder in which the sets are indexed, once.
"""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.labelled import PHOTO_SETS, folders, indexed, split
from edgel.schema.query import Query
from edgel.search import fitted
from edgel.search.ranking import Ranking
from edgel.search.results import least_cosines

METHODS = ("look", "pose", "sketch", "classic", "color", "aeh")
FINDS_COPIES = ("look", "pose", "classic")
QUERIES_PER_SET, TOP = 120, 10
STRONG_PRECISION = 0.97
# Denying a match that is there is the worse mistake, so of the good cuts the lowest is taken.
NEARLY_BEST = 0.98
NOT_COPIES = 0.999


class Trial(NamedTuple):
    """One search, with an entry for each of its first results."""

    has_class: bool
    likeness: np.ndarray
    least_cosine: np.ndarray
    right: np.ndarray


def trials(data: Path, stores: Path, method: str, half: int) -> list[Trial]:
    found = []
    for name in ("sketchy/photos",) if method == "sketch" else PHOTO_SETS:
        snapshot = indexed(data, stores, name).store.snapshot()
        classes = {str(path.parent) for path in split(data / name)[half]}
        queries = split(data / ("sketchy/sketches" if method == "sketch" else name))[half]
        count = QUERIES_PER_SET * (3 if method == "sketch" else 1)
        for path in queries[:: max(1, len(queries) // count)]:
            own, content = str(data / name / path.parent.name), path.read_bytes()
            picture = hashlib.sha256(content).hexdigest()
            for among in (classes, classes - {own}):
                query = Query(picture=picture, method=method, folders=tuple(among))
                ranking = Ranking(snapshot, query, {picture: content})
                rows = ranking.first(TOP + 1)[0][len(ranking.own) :][:TOP]
                files = snapshot.files(snapshot.pictures.ids(rows), query).values()
                right = np.array([str(Path(same[0].path).parent) == own for same in files])
                parts = ranking.scanner.parts(rows)
                least = least_cosines(parts, ranking.method.weights)
                found.append(Trial(own in among, sum(parts.values()), least, right))
    return [trial for trial in found if len(trial.right)]


def pooled(found: list[Trial], field: str) -> np.ndarray:
    return np.concatenate([getattr(trial, field) for trial in found])


def match_rates(found: list[Trial], fair: float) -> list[float]:
    """How often a search has a good match: with its class in the library, and without."""
    return [
        np.mean([t.likeness.max() >= fair for t in found if t.has_class == has_class])
        for has_class in (True, False)
    ]


def fit(found: list[Trial], method: str) -> dict[str, float]:
    likeness, right = pooled(found, "likeness"), pooled(found, "right")
    candidates = np.quantile(likeness, np.linspace(0, 0.99, 200))
    gaps = np.array([np.subtract(*match_rates(found, value)) for value in candidates])
    fair = candidates[gaps >= NEARLY_BEST * gaps.max()][0]
    sure = [c for c in candidates if c > fair and right[likeness >= c].mean() >= STRONG_PRECISION]
    thresholds = {"fair": fair, "strong": min(sure, default=candidates[-1])}
    if method in FINDS_COPIES:
        thresholds["copy"] = (1 + np.quantile(pooled(found, "least_cosine"), NOT_COPIES)) / 2
    return {name: round(float(value), 3) for name, value in thresholds.items()}


def report(found: list[Trial], method: str, thresholds: dict[str, float]) -> None:
    bands = np.digitize(pooled(found, "likeness"), [thresholds["fair"], thresholds["strong"]])
    figures = [pooled(found, "right")[bands == band].mean() for band in (2, 1, 0)]
    figures += match_rates(found, thresholds["fair"])
    print(f"| `{method}` | {' | '.join(f'{figure:.0%}' for figure in figures)} |", flush=True)


def main() -> None:
    data, stores = folders(__doc__)
    print("| Method | Strong | Fair | Weak | Good match, class present | Class absent |")
    everything = {}
    for method in METHODS:
        everything[method] = fit(trials(data, stores, method, 0), method)
        report(trials(data, stores, method, 1), method, everything[method])
    fitted.STRENGTHS_FILE.write_text(json.dumps(everything, indent=2) + "\n")


if __name__ == "__main__":
    main()

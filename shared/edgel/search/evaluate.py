"""How well each method finds a picture's own class, on a folder whose subfolders are classes."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from edgel.errors import BadInput, EmptyLibrary
from edgel.paths import PathLike
from edgel.schema.evaluation import Cut, Evaluation, Figures, MethodFigures
from edgel.search.labelled import DEEPEST, Labelled, Searchable
from edgel.search.methods import METHODS, Method, method_named
from edgel.search.misfits import misfits


def methods_named(names: Sequence[str] | None) -> list[Method]:
    """With no names, those that rank a picture's whole class high."""
    chosen = [*map(method_named, dict.fromkeys(names or ()))]
    return chosen or [method for method in METHODS.values() if method.finds_classes]


def evaluate(
    library: Searchable,
    folder: PathLike,
    methods: Sequence[str] | None = None,
    top: int | Sequence[int] = 30,
    progress: Callable[[int, int], None] | None = None,
    *,
    queries: int | PathLike | Sequence[PathLike] = 300,
    **options: Any,
) -> Evaluation:
    """Search an indexed folder with up to `queries` of its own pictures, by each method.

    `queries` may instead name the pictures, or folders of them. A method that reads words searches
    with the subfolders' names. `progress` gets the number of queries done and in all. The other
    options are those of `Library.search`.
    """
    chosen, tops = methods_named(methods), [*top] if isinstance(top, Sequence) else [top]
    if min(tops, default=0) < 1 or not queries or (isinstance(queries, int) and queries < 1):
        raise BadInput("top and queries must be at least 1.")
    labelled = Labelled(library, folder)
    if isinstance(queries, int):
        files, most = labelled.files, queries
    else:
        paths = [queries] if isinstance(queries, str | os.PathLike) else queries
        files, most = labelled.chosen(paths), None
    largest = max(labelled.sizes.values())
    depth = max(*tops, min(DEEPEST, max(100, 3 * largest), len(labelled.files)))
    trials = [labelled.trials(method, files, most) for method in chosen]
    measured, notes, done, total = [], [], 0, sum(map(len, trials))
    report = progress or (lambda done, total: None)
    for method, its_trials in zip(chosen, trials, strict=True):
        answers = library.search_many(
            [trial.query for trial in its_trials],
            method=method.name,
            top=min(depth, len(labelled.files)) + labelled.most_left_out,
            folders=[labelled.folder],
            exclude_self=True,
            literal=True,  # Or each class would be found by its folder's name.
            **options,
        )
        by_class = defaultdict(list)
        by_query: dict[str, Figures] = {}
        try:
            for number, (trial, answer) in enumerate(zip(its_trials, answers, strict=True), 1):
                if answer.method != method.name:
                    raise EmptyLibrary(answer.notes[0])
                figures = labelled.figures(trial, answer, tops, depth)
                by_class[trial.label].append(figures)
                by_query |= {} if most else {trial.name: _mean([figures])}
                report(done + number, total)
        except EmptyLibrary as error:
            notes.append(f"{method.name} is left out. {error}")
        else:
            overall = _mean([figures for each in by_class.values() for figures in each])
            classes = {label: _mean(by_class[label]) for label in sorted(by_class)}
            measured.append(
                MethodFigures(
                    method=method.name, overall=overall, classes=classes, queries=by_query
                )
            )
        done += len(its_trials)
        report(done, total)
    if labelled.unlabelled:
        notes.append(f"{labelled.unlabelled:,} pictures lie in no subfolder, and are left out.")
    if max(map(len, trials)) == most != len(labelled.files):
        notes.append(f"The queries are a sample of {most:,}.")
    if largest > depth:
        notes.append(
            f"Only {depth:,} results were judged, which caps the figures of larger classes."
        )
    return Evaluation(
        folder=labelled.folder,
        pictures=len(labelled.files),
        top=tops[0],
        depth=depth,
        methods=sorted(measured, key=lambda each: -each.overall.mean_average_precision),
        misfits=misfits(library, labelled),
        notes=notes,
    )


def _mean(each: Sequence[Figures]) -> Figures:
    def means(records: Sequence[Figures | Cut], *names: str) -> dict[str, Any]:
        return {n: np.mean([getattr(r, n) for r in records], 0).round(4).tolist() for n in names}

    by_top = zip(*(figures.cuts for figures in each), strict=True)
    cuts = [Cut(top=same[0].top, **means(same, "precision", "recall")) for same in by_top]
    overall = means(each, "precision", "recall", "mean_average_precision", "curve")
    return Figures(queries=len(each), cuts=cuts, **overall)

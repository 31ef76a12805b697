"""How well each method finds a picture's own class, on a folder whose subfolders are classes."""

import os
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from edgel.errors import BadInput
from edgel.paths import PathLike
from edgel.schema.answer import Answer, File
from edgel.schema.query import MethodName
from edgel.schema.record import Record
from edgel.search.methods import METHODS, method_named

if TYPE_CHECKING:
    from edgel.library import Library

MOST_QUERIES = 300
DEEPEST = 1000
RECALLS = np.linspace(0, 1, 21)
_PAGE = 10_000
_BATCH = 50  # bounds the answers in memory


class Figures(Record):
    """Means over queries. A query's own file, and files identical to it, are left out."""

    queries: int
    precision: float
    """The share of the first `top` results that are of the query's class."""
    recall: float
    """The share of the query's class that is among the first `top` results."""
    mean_average_precision: float
    curve: list[float]
    """The interpolated precision at a recall of 0, 0.05, ... 1."""


class MethodFigures(Record):
    method: MethodName
    overall: Figures
    classes: dict[str, Figures]


class Evaluation(Record):
    folder: str
    pictures: int
    top: int
    depth: int
    """How many results of each query were judged."""
    methods: list[MethodFigures]
    """The highest mean average precision comes first."""
    notes: list[str] = []


def evaluate(
    library: "Library",
    folder: PathLike,
    methods: Sequence[str] | None = None,
    top: int = 30,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Search an indexed folder with its own pictures. `progress` gets queries done and in all."""
    chosen = [*map(method_named, methods or ())] or [m for m in METHODS.values() if m.finds_classes]
    names = list(dict.fromkeys(method.name for method in chosen))
    if top < 1:
        raise BadInput("top must be at least 1.")
    labelled = _Labelled(library, folder)
    queries, notes = labelled.queries(), []
    depth = max(top, min(DEEPEST, max(100, 3 * max(labelled.sizes.values())), len(labelled.files)))
    measured, report = [], progress or (lambda done, total: None)
    for number, name in enumerate(names):
        by_class = defaultdict(list)
        # One more for each file that is left out of the ranking.
        asked = min(depth, len(labelled.files)) + labelled.most_left_out
        options: dict[str, Any] = {"method": name, "top": asked, "folders": [labelled.folder]}
        if (ranked_by := library.search(queries[0], **options).method) != name:
            notes.append(f"{name} is left out: it needs the model, and {ranked_by} stood in.")
            report((number + 1) * len(queries), len(names) * len(queries))
            continue
        batches = (queries[start : start + _BATCH] for start in range(0, len(queries), _BATCH))
        answers = (answer for batch in batches for answer in library.search_many(batch, **options))
        for done, (query, answer) in enumerate(zip(queries, answers, strict=True), 1):
            by_class[labelled.label(query)].append(labelled.judge(query, answer, top, depth))
            report(number * len(queries) + done, len(names) * len(queries))
        overall = _mean([figures for each in by_class.values() for figures in each])
        classes = {label: _mean(by_class[label]) for label in sorted(by_class)}
        measured.append(MethodFigures(method=name, overall=overall, classes=classes))
    if labelled.unlabelled:
        notes.append(f"{labelled.unlabelled:,} pictures lie in no subfolder, and are left out.")
    if len(queries) == MOST_QUERIES < len(labelled.files):
        notes.append(f"The queries are a sample of {MOST_QUERIES} pictures.")
    if max(labelled.sizes.values()) > depth:
        notes.append(
            f"Only {depth:,} results were judged, which caps the figures of larger classes."
        )
    return Evaluation(
        folder=labelled.folder,
        pictures=len(labelled.files),
        top=top,
        depth=depth,
        methods=sorted(measured, key=lambda each: -each.overall.mean_average_precision),
        notes=notes,
    )


class _Labelled:
    """The indexed files of a folder, each labelled with the subfolder that it lies under."""

    def __init__(self, library: "Library", folder: PathLike) -> None:
        first = library.browse(folder, limit=_PAGE)
        self.folder = str(first.folder)
        later = (library.browse(folder, start, _PAGE) for start in range(_PAGE, first.total, _PAGE))
        self.files = [file for page in (first, *later) for file in page.files if self.label(file)]
        self.unlabelled = first.total - len(self.files)
        self.sizes = Counter(map(self.label, self.files))
        self._twins = Counter((file.id, self.label(file)) for file in self.files)
        twins = Counter(file.id for file in self.files)
        self.most_left_out = min(self.unlabelled + max(twins.values(), default=0), DEEPEST)
        if not first.total:
            raise BadInput(f"The library has no pictures in {self.folder}. Index it first.")
        if len(self.sizes) < 2 or not any(map(self._relevant, self.files)):
            raise BadInput(
                f"{self.folder} needs at least two subfolders, one for each class, "
                "and a class with at least two different pictures."
            )

    def label(self, file: File) -> str:
        subfolder, _, rest = file.path[len(self.folder) :].lstrip(os.sep).partition(os.sep)
        return subfolder if rest else ""

    def queries(self) -> list[File]:
        usable = [file for file in self.files if self._relevant(file)]
        return random.Random(0).sample(usable, min(len(usable), MOST_QUERIES))

    def judge(self, query: File, answer: Answer, top: int, depth: int) -> Figures:
        labels = [self.label(result) for result in answer.results if result.id != query.id]
        hits = np.array([label == self.label(query) for label in labels if label], bool)[:depth]
        relevant, found = self._relevant(query), np.arange(1, hits.sum() + 1)
        precisions = found / (np.flatnonzero(hits) + 1)
        reached = found / relevant >= RECALLS[:, None] - 1e-9
        return Figures(
            queries=1,
            precision=hits[:top].sum() / min(top, len(self.files) - 1),
            recall=hits[:top].sum() / relevant,
            mean_average_precision=precisions.sum() / relevant,
            curve=(reached * precisions).max(axis=1, initial=0).tolist(),
        )

    def _relevant(self, query: File) -> int:
        return self.sizes[self.label(query)] - self._twins[query.id, self.label(query)]


def _mean(each: Sequence[Figures]) -> Figures:
    names = Figures.model_fields.keys() - {"queries"}
    means = {n: np.mean([getattr(f, n) for f in each], axis=0).round(4).tolist() for n in names}
    return Figures(queries=len(each), **means)

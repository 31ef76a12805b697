"""A folder whose subfolders are classes: its queries, and the figures of their answers."""

import os
import random
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from edgel.errors import BadInput
from edgel.paths import PathLike, absolute, is_within
from edgel.schema.answer import Answer, File
from edgel.schema.evaluation import Cut, Figures
from edgel.schema.page import Page
from edgel.search.methods import Method

DEEPEST = 1000
RECALLS = np.linspace(0, 1, 21)
_PAGE = 10_000


class Searchable(Protocol):
    """What an evaluation needs of a `Library`."""

    def browse(self, *args: Any, **options: Any) -> Page: ...
    def search_many(self, *args: Any, **options: Any) -> Iterator[Answer]: ...
    def vectors(self, *args: Any, **options: Any) -> Any: ...


class Trial(NamedTuple):
    query: File | str
    label: str
    relevant: int
    """How many files are right answers."""

    @property
    def name(self) -> str:
        return self.query if isinstance(self.query, str) else self.query.path


class Labelled:
    """The indexed files of a folder, each labelled with the subfolder that it lies under."""

    def __init__(self, library: Searchable, folder: PathLike) -> None:
        first = library.browse(folder, limit=_PAGE)
        self.folder = str(first.folder)
        later = (library.browse(folder, start, _PAGE) for start in range(_PAGE, first.total, _PAGE))
        self.files = [file for page in (first, *later) for file in page.files if self.label(file)]
        self.unlabelled = first.total - len(self.files)
        self.most_left_out = min(self.unlabelled, DEEPEST)
        self.sizes = Counter(map(self.label, self.files))
        self._twins = Counter((file.id, self.label(file)) for file in self.files)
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

    def chosen(self, paths: Sequence[PathLike]) -> list[File]:
        """The files at or under these paths, which may also be relative to the labelled folder."""
        files: dict[str, File] = {}
        for path in paths:
            found = path if os.path.lexists(os.path.expanduser(path)) else f"{self.folder}/{path}"
            # A file's own name stays, since it may be a link.
            folder, name = os.path.split(os.path.abspath(os.path.expanduser(found)))
            places = os.path.join(absolute(folder), name), os.path.join(folder, name)
            if not (named := [f for f in self.files if is_within(f.path, places)]):
                raise BadInput(f"The query {path} is no picture of a class in {self.folder}.")
            if not any(map(self._relevant, named)):
                raise BadInput(f"The query {path} has no other picture in its class to find.")
            files |= {file.path: file for file in named}
        return [*files.values()]

    def trials(self, method: Method, files: Sequence[File], most: int | None) -> list[Trial]:
        if "text" in method.suits:
            labels = dict.fromkeys(map(self.label, files))
            every = [Trial(_as_words(label), label, self.sizes[label]) for label in labels]
        else:
            every = [Trial(file, self.label(file), self._relevant(file)) for file in files]
        usable = [trial for trial in every if trial.relevant]
        return random.Random(0).sample(usable, min(len(usable), most)) if most else usable

    def figures(self, trial: Trial, answer: Answer, tops: Sequence[int], depth: int) -> Figures:
        labels = map(self.label, answer.results)
        hits = np.array([label == trial.label for label in labels if label], bool)[:depth]
        found = np.arange(1, hits.sum() + 1)
        precisions = found / (np.flatnonzero(hits) + 1)
        reached = found / trial.relevant >= RECALLS[:, None] - 1e-9
        possible = len(self.files) - isinstance(trial.query, File)
        right = {top: hits[:top].sum() for top in tops}
        cuts = [
            Cut(top=top, precision=count / min(top, possible), recall=count / trial.relevant)
            for top, count in right.items()
        ]
        return Figures(
            queries=1,
            precision=cuts[0].precision,
            recall=cuts[0].recall,
            cuts=cuts,
            mean_average_precision=precisions.sum() / trial.relevant,
            curve=(reached * precisions).max(axis=1, initial=0).tolist(),
        )

    def _relevant(self, query: File) -> int:
        return self.sizes[self.label(query)] - self._twins[query.id, self.label(query)]


def _as_words(label: str) -> str:
    """`sea_turtle` and `sea-turtle` are "sea turtle". Letters, accents and digits are kept."""
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in label)
    return " ".join(spaced.split()) or ascii(label)

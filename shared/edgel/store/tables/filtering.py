"""Which files of the catalogue pass a search's filters."""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from edgel.errors import BadInput
from edgel.paths import SEPARATOR, folded, is_within
from edgel.schema.facts import KINDS
from edgel.schema.filters import Filters
from edgel.store.log.state import State
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask
from edgel.store.segments.segment import Segment
from edgel.store.tables import text_search
from edgel.store.tables.catalogue import Catalogue, seconds
from edgel.text_index.index import Label, every
from edgel.text_index.tokens import key_of, quoted_and_rest, words_of

if TYPE_CHECKING:
    from edgel.store.snapshot import Snapshot

Rule = Callable[["Snapshot", Any], Mask]


def _by_row(test: Callable[[Segment, Any], Mask]) -> Rule:
    return lambda snapshot, value: snapshot.catalogue.where(lambda segment: test(segment, value))


def in_place(snapshot: "Snapshot", place: str) -> Mask:
    """Commas narrow it down: "Paris, Texas"."""
    named = text_search.labels_named(snapshot, map(key_of, place.split(",")))
    return _in_each(snapshot, ([x for x in each if x.field == "place"] for each in named.values()))


def by_camera(snapshot: "Snapshot", camera: str) -> Mask:
    query = every(words_of(camera) or [""])
    return _in_each(snapshot, [text_search.labels_matching(snapshot, query, ["camera"])])


def with_keywords(snapshot: "Snapshot", keywords: Sequence[str]) -> Mask:
    def spelling(text: str) -> str:
        """An emoji has no words, so it counts as it is, with or without its variation selector."""
        return key_of(text) or text.replace("\ufe0f", "")

    def exactly(keyword: str) -> list[Label]:
        tags = (each for each in named[key_of(keyword)] if each.field in ("keyword", "person"))
        return [each for each in tags if spelling(each.text) == spelling(keyword)]

    named = text_search.labels_named(snapshot, map(key_of, keywords))
    return _in_each(snapshot, map(exactly, keywords))


def with_text(snapshot: "Snapshot", text: str) -> Mask:
    """The words may stand on different pages of a document."""
    held = [snapshot.held_in(snapshot.text, rows) for rows in _printing_each(snapshot, text)]
    return np.logical_and.reduce(held)


def parts_with_text(snapshot: "Snapshot", text: str) -> Mask:
    """Rows of `pictures`: a file's parts that hold all the words, or failing those, any."""
    each = _printing_each(snapshot, text)
    with_all = np.logical_and.reduce(each)
    bettered = snapshot.shown_by(snapshot.held_in(snapshot.text, with_all), snapshot.text)
    kept = with_all | (np.logical_or.reduce(each) & ~bettered)
    return snapshot.pictures.among(snapshot.text, kept)


def _printing_each(snapshot: "Snapshot", text: str) -> list[Mask]:
    """For each word or phrase in quotes, rows of `text`."""
    quoted, rest = quoted_and_rest(text)
    terms = [*quoted, *filter(None, map(words_of, rest.split()))] or [[]]
    return [snapshot.text.mask_at(text_search.rows_printing(snapshot.text, t)) for t in terms]


def _in_each(snapshot: "Snapshot", choices: Iterable[list[Label]]) -> Mask:
    masks = [snapshot.catalogue.mask_at(*(each.rows for each in labels)) for labels in choices]
    return np.logical_and.reduce(masks)


# For each field of `Filters`, the files that pass it, given its value.
RULES: dict[str, Rule] = {
    "folders": lambda snapshot, folders: snapshot.catalogue.under(folders),
    "after": _by_row(lambda rows, day: rows["date"] >= _at(day, datetime.time.min)),
    "before": _by_row(lambda rows, day: rows["date"] <= _at(day, datetime.time.max)),
    "place": in_place,
    "kind": _by_row(lambda rows, kind: rows["kind"] == KINDS.index(kind)),
    "camera": by_camera,
    "keyword": with_keywords,
    "min_rating": _by_row(lambda rows, stars: rows["rating"] >= stars),
    "has_text": with_text,
    "name": _by_row(lambda rows, pattern: _named(rows, pattern)),
    "min_bytes": _by_row(lambda rows, size: rows["size"] >= size),
    "max_bytes": _by_row(lambda rows, size: rows["size"] <= size),
    "min_pixels": _by_row(lambda rows, side: np.minimum(rows["width"], rows["height"]) >= side),
}


def passing(snapshot: "Snapshot", filters: Filters) -> Mask:
    passes = snapshot.catalogue.indexed
    for name, value in filters.given_filters().items():
        passes = passes & RULES[name](snapshot, value)
    return passes


def require_in_library(folder: str, state: State, catalogue: Catalogue) -> None:
    """A mistyped folder must not pass for one in which nothing was found."""
    holds_a_root = any(is_within(root, [folder]) for root in state.roots)
    if holds_a_root or (state.covers(folder) and os.path.isdir(folder)):
        return
    if not catalogue.under([folder]).any():
        raise BadInput(
            f"The folder {folder} is not in the library. Index it first, or check its name."
        )


def _at(day: datetime.date, time: datetime.time) -> int:
    return seconds(datetime.datetime.combine(day, time))


def _named(segment: Segment, pattern: str) -> Mask:
    names, starts = _joined_names(segment)
    found = np.fromiter(map(re.Match.start, _expression(pattern).finditer(names)), np.intp)
    named = np.zeros(len(segment), bool)
    named[np.searchsorted(starts, found, "right") - 1] = True
    return named


def folded_names(segment: Segment) -> str:
    """All file names with slashes between them, which is much quicker to fold than each alone."""
    paths = segment.take_bytes("path", np.arange(len(segment)))
    return folded(os.fsdecode(b"/".join([path.rpartition(SEPARATOR)[2] for path in paths])))


@memoized
def _joined_names(segment: Segment) -> tuple[str, Array]:
    """All file names in one text, each after a slash, so that one pass searches them."""
    names = folded_names(segment)
    lengths = np.fromiter(map(len, names.split("/")), np.intp, len(segment)) + 1
    return f"/{names}/", np.cumsum(lengths) - lengths


def _expression(pattern: str) -> re.Pattern[str]:
    if "/" in pattern:
        return re.compile("(?!)")
    parts = [re.escape(part).replace(r"\?", "[^/]") for part in folded(pattern).split("*")]
    if "*" not in pattern:
        return re.compile(parts[0])
    # Atomic groups keep a pattern with many stars from backtracking for ever.
    middle = "".join(f"(?>[^/]*?{part})" for part in parts[1:-1])
    return re.compile(f"/{parts[0]}{middle}[^/]*{parts[-1]}(?=/)")

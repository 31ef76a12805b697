"""What goes into the text index of a segment of `files` or of `text`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import numpy as np

from edgel.store.memo import memoized
from edgel.store.segments.columns import Array
from edgel.store.segments.segment import Segment
from edgel.store.tables.catalogue import folders_of
from edgel.text_index.index import FILE_NAME, Field, Label, LabelEntry, TextIndex, build
from edgel.text_index.tokens import key_of, words_of

# Each process indexes a smaller segment for itself, in a few milliseconds.
_MOST_BYTES_WITHOUT_A_FILE = 64 << 10
_COLUMNS: dict[Field, str] = {
    "place": "place",
    "camera": "camera",
    "keyword": "keywords",
    "person": "people",
    "description": "description",
}


@memoized
def text_index_of(segment: Segment) -> TextIndex:
    if not _is_worth_a_file(segment):
        return TextIndex(_built(segment))
    return TextIndex(segment.derived_file(FILE_NAME, lambda: _built(segment)))


def build_missing_text_indexes(segments: Iterable[Segment]) -> None:
    """So that no search has to."""
    for segment in segments:
        if _is_worth_a_file(segment) and not segment.has_derived(FILE_NAME):
            text_index_of(segment)


def _is_worth_a_file(segment: Segment) -> bool:
    return segment.entry.size > _MOST_BYTES_WITHOUT_A_FILE


def _built(segment: Segment) -> bytes:
    if segment.entry.table == "text":
        return build([], _texts(segment, "lines"), with_trigrams=True)
    names = [(row, os.path.basename(path)) for row, path in _texts(segment, "path")]
    return build(_labels(segment), names, with_trigrams=False)


def _texts(segment: Segment, column: str) -> list[tuple[int, str]]:
    rows = np.flatnonzero(np.diff(segment[f"{column}_offsets"]))
    texts = (each.decode(errors="replace") for each in segment.take_bytes(column, rows))
    return list(zip(rows.tolist(), texts, strict=True))


def _labels(segment: Segment) -> Iterator[LabelEntry]:
    runs: dict[tuple[Field, str], list[Array]] = defaultdict(list)
    for field, value, rows in _distinct_values(segment):
        for text in set(_texts_in(field, value)):
            runs[field, text].append(rows)
    for (field, text), its_runs in runs.items():
        name = name_of(field, text)
        label = Label(field, text, np.sort(np.concatenate(its_runs)))
        yield LabelEntry(label, name, _keys(field, name))


def _distinct_values(segment: Segment) -> Iterator[tuple[Field, str, Array]]:
    for field, column in _COLUMNS.items():
        rows_by_value = defaultdict(list)
        for row, value in _texts(segment, column):
            rows_by_value[value].append(row)
        yield from ((field, value, np.array(rows)) for value, rows in rows_by_value.items())
    folders, folder_of_row = folders_of(segment)
    runs = np.split(np.argsort(folder_of_row), np.cumsum(np.bincount(folder_of_row))[:-1])
    yield from (("folder", folder, rows) for folder, rows in zip(folders, runs, strict=True))


def _texts_in(field: Field, value: str) -> list[str]:
    """A file has the label of its town, its region and its country, and of each outer folder."""
    if field == "place":
        names = value.split(", ")
        return [", ".join(names[start:]) for start in range(len(names))]
    if field == "folder":
        return [value, *map(str, PurePath(value).parents)]
    return [value] if field == "description" else value.splitlines()


def name_of(field: Field, text: str) -> str:
    """A label's own name: that of a place without its country, or of a folder without its path."""
    if field == "place":
        return text.partition(", ")[0]
    return os.path.basename(text) if field == "folder" else text


def _keys(field: Field, name: str) -> Iterator[str]:
    words = words_of(name)
    if field == "person":
        yield from words
    elif field == "folder":  # "2016-08 Harbour festival"
        yield " ".join(word for word in words if not word.isdigit()) or key_of(name)
    elif field == "camera":  # "canon", "canon eos", "eos 5d", "5d"
        starts = [0, 1, *(at for at, w in enumerate(words) if not (w.isalpha() or w.isdigit()))]
        runs = (" ".join(words[a:b]) for a in starts for b in range(a + 1, len(words) + 1))
        # Nobody calls an iPhone an apple, and nearly every library has one.
        yield from (run for run in runs if len(run) > 1 and not run.isdigit() and run != "apple")
    if field != "description":
        yield key_of(name)

"""Looking words up in the text indexes of all the segments of `files` or of `text`."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, get_args

from edgel.paths import is_within
from edgel.places import english_names
from edgel.store.segments.columns import Rows
from edgel.store.tables.table import Table
from edgel.store.tables.text_indexes import text_index_of
from edgel.text_index.index import Field, Label, TextIndex, phrase
from edgel.text_index.tokens import as_written, key_of

if TYPE_CHECKING:
    from edgel.store.snapshot import Snapshot

# Shorter runs of letters stand inside too many other words: "red car" in "red card".
_SHORTEST_FRAGMENT, _SHORTEST_CODE = 8, 3


def labels_named(snapshot: "Snapshot", keys: Iterable[str]) -> dict[str, list[Label]]:
    """The labels that each key names as a whole. A place also answers to its other names."""
    found: dict[str, list[Label]] = {key: [] for key in keys}
    asked_as = {key: {key} for key in found}
    for key in found:
        for english in english_names(as_written(key)):
            asked_as.setdefault(key_of(english), set()).add(key)
    for segment, span in snapshot.catalogue.spans() if found else ():
        for own, label in text_index_of(segment).labels_named(asked_as):
            for key in asked_as[own] if label.field == "place" else asked_as[own] & {own}:
                found[key] += _in_library(snapshot, [label], span)
    return found


def labels_matching(
    snapshot: "Snapshot", query: str, fields: Sequence[Field] = get_args(Field)
) -> list[Label]:
    """By an FTS5 query. A label comes once for each segment that has it."""
    return _labels(snapshot, lambda index: index.labels_matching(query, fields))


def labels_in(snapshot: "Snapshot", field: Field) -> list[Label]:
    return _labels(snapshot, lambda index: index.labels_in(field))


def _labels(snapshot: "Snapshot", ask: Callable[[TextIndex], list[Label]]) -> list[Label]:
    return [
        label
        for segment, span in snapshot.catalogue.spans()
        for label in _in_library(snapshot, ask(text_index_of(segment)), span)
    ]


def _in_library(snapshot: "Snapshot", labels: Iterable[Label], span: slice) -> list[Label]:
    """With the catalogue's rows of the indexed files. Folders around the library tell nothing."""
    found, roots = [], snapshot.roots
    for field, text, own_rows in labels:
        if field != "folder" or (is_within(text, roots) and (text,) != roots):
            rows = own_rows[snapshot.catalogue.indexed[span][own_rows]] + span.start
            found += [Label(field, text, rows)] if len(rows) else []
    return found


def rows_matching(table: Table, query: str) -> Rows:
    """The files whose name, or the rows of `text` whose lines, match an FTS5 query."""
    return _rows(table, lambda index: index.rows_matching(query))


def rows_containing(text: Table, fragment: str) -> Rows:
    return _rows(text, lambda index: index.rows_containing(fragment))


def rows_printing(text: Table, words: Sequence[str]) -> Rows:
    """The rows of `text` that hold these words in this order, but for a reader's slips."""
    joined = "".join(words)
    if len(joined) < (_SHORTEST_FRAGMENT if joined.isalpha() else _SHORTEST_CODE):
        return rows_matching(text, phrase(words))
    return rows_containing(text, joined)


def _rows(table: Table, ask: Callable[[TextIndex], Rows]) -> Rows:
    rows = table.rows_from(lambda segment: ask(text_index_of(segment)))
    return rows[table.current[rows]] if len(rows) else rows

"""CSV that a spreadsheet opens as it is meant: UTF-8 with a mark, and no cell a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence

from edgel.schema.answer import Answer, File
from edgel.schema.collection import Duplicates, Groups
from edgel.schema.evaluation import Evaluation
from edgel.text import printable

Row = Sequence[str | int | float]
_FILE_COLUMNS = "path", "size", "width", "height", "date", "id"
_FACTS = (name for name in File.model_fields if name not in (*_FILE_COLUMNS, "copies"))
_LIST_COLUMNS = *_FILE_COLUMNS, *_FACTS
_RESULT_COLUMNS = *_LIST_COLUMNS, "time", "page"


def answers_csv(answers: Sequence[Answer], offset: int = 0) -> bytes:
    rows = (
        (answer.query, answer.method, rank, r.score, r.strength, *_cells(r, _RESULT_COLUMNS))
        for answer in answers
        for rank, r in enumerate(answer.results, offset + 1)
    )
    return _table(("query", "method", "rank", "score", "strength", *_RESULT_COLUMNS), rows)


def duplicates_csv(duplicates: Duplicates) -> bytes:
    """With every file marked `no` deleted, nothing is lost."""
    spare, columns = duplicates.spare(), (*_FILE_COLUMNS, "reason", "frees")
    rows: list[Row] = []
    for number, group in enumerate(duplicates.groups, 1):
        for f in group.files + ([] if group.kind == "version" else group.also_kept):
            keep = "no" if f.path in spare else "yes"
            rows.append((number, group.kind, keep, *_cells(f, columns)))
    return _table(("group", "kind", "keep", *columns), rows)


def groups_csv(groups: Groups) -> bytes:
    rows = (
        (number, rank, path)
        for number, group in enumerate(groups.groups, 1)
        for rank, path in enumerate(group.paths, 1)
    )
    return _table(("group", "rank", "path"), rows)


def files_csv(files: Iterable[File]) -> bytes:
    return _table(_LIST_COLUMNS, (_cells(file, _LIST_COLUMNS) for file in files))


def evaluation_csv(evaluation: Evaluation) -> bytes:
    """A row for each method, class and `top`. An empty class stands for all queries.

    Chosen queries get rows too, with their paths in place of a class.
    """
    rows = (
        (each.method, name, f.queries, cut.top, cut.precision, cut.recall, f.mean_average_precision)
        for each in evaluation.methods
        for name, f in [("", each.overall), *each.classes.items(), *each.queries.items()]
        for cut in f.cuts
    )
    measures = "precision", "recall", "mean_average_precision"
    return _table(("method", "class", "queries", "top", *measures), rows)


def _cells(file: File, columns: Sequence[str]) -> Row:
    values = vars(file) | {"keywords": "; ".join(file.keywords or ())}
    return ["" if values[column] is None else values[column] for column in columns]


def _table(header: Row, rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_inert(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """Text on one line that cannot start a formula, even in a cell split at a semicolon."""
    return ";".join(
        f"'{part}" if _starts_formula(part) else part for part in printable(text).split(";")
    )


def _starts_formula(text: str) -> bool:
    return unicodedata.normalize("NFKC", text).lstrip(' "').startswith(("=", "+", "-", "@"))

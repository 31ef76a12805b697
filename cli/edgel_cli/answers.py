"""Writing the answers of the `search` command."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from edgel import system
from edgel.errors import EdgelError, NotFound
from edgel.text import counted, say
from edgel_cli.options import Output
from edgel_cli.output import show_table

if TYPE_CHECKING:
    from edgel import Library
    from edgel.schema.answer import Answer, Result

# A note that more queries than this share is said once.
_MOST_NAMED = 3


@dataclass
class AnswerWriter:
    library: "Library"
    queries: Sequence[str]
    options: Mapping[str, Any]
    output: Output
    failures: int = 0
    not_found: list[str] = field(default_factory=list)
    """The arguments that name no file."""

    def __post_init__(self) -> None:
        self._several = len(self.queries) > 1 or any(map(os.path.isdir, self.queries))

    def results(self) -> Iterator["Result"]:
        """Runs the queries. Each answer is written before its results are given."""
        reported, counts, queries_by_note = [], [], defaultdict(list)
        for answer in self._answers():
            for note in _notes_of(answer):
                queries_by_note[note].append(answer.query)
            self.output.show(answer, partial(self._show, answer))
            if self.output.html or self.output.csv:
                reported.append(answer)
            counts.append(len(answer.results))
            yield from answer.results
        for note, queries in queries_by_note.items():
            names = queries if len(queries) <= _MOST_NAMED else [f"{len(queries):,} queries"]
            say(*(f"{name}: {note}" if self._several else note for name in names))
        if reported:
            self._write_reports(reported)
        if (total := len(counts) + self.failures) > 1:
            answered = f"{sum(map(bool, counts)):,} of {total:,} queries"
            failed = f" {self.failures:,} failed." if self.failures else ""
            say(f"Found {counted(sum(counts), 'result')}, for {answered}.{failed}")

    def remedies(self) -> Iterator[str]:
        """What to type instead, when the arguments may have been meant as words."""
        from edgel.operations.query_input import looks_like_a_path

        queries, method = self.queries, self.options["method"]
        if self.options["text"] is not None or method not in (None, "words"):
            return
        plain = [query for query in queries if not looks_like_a_path(query)]
        folders = [*filter(os.path.isdir, plain)]
        if len(plain) == len(queries) > max(1, len(folders)) and " " not in "".join(queries):
            command = f"edgel search {system.quoted(' '.join(queries))}"
            yield f"Each word was a search of its own. For one search, use quotes: {command}"
        elif not method:
            for path in folders:
                yield f"{path} is a folder, so its pictures were the queries. {_as_words(path)}"
        for query in self.not_found:
            yield f"{query} was taken for a file's name. {_as_words(query)}"

    def _answers(self) -> Iterator["Answer"]:
        if self.queries:
            return self.library.search_many(self.queries, self._report_failure, **self.options)
        return iter([self.library.search(**self.options)])

    def _report_failure(self, query: object, error: EdgelError) -> None:
        from edgel.picture_input import is_id

        self.failures += 1
        if isinstance(error, NotFound) and query in self.queries and not is_id(str(query)):
            self.not_found.append(str(query))
        say(error if str(query) in str(error) else f"{query}: {error}")
        if self.output.as_json and self._several:  # Keeps a line for each query.
            label = os.path.abspath(query) if isinstance(query, str) else str(query)
            line = {"query": label, "method": self.options["method"] or "look", "cached": False}
            print(json.dumps(line | {"results": [], "error": str(error)}))

    def _show(self, answer: "Answer") -> None:
        results, first = answer.results, self.options["offset"] + 1
        columns: dict[str, Sequence[object]] = {
            "": range(first, first + len(results)),
            "Score": [f"{result.score:.3f}" for result in results],
            "Match": [result.strength for result in results],
            "Path": [result.path for result in results],
        }
        # In a pipe the path stays last, so that a script may take the rest of the line for it.
        if sys.stdout.isatty():
            details: dict[str, Sequence[object]] = {
                "At": [result.position for result in results],
                "Copies": [each.copies if (each.copies or 0) > 1 else "" for each in results],
                "Matched": ["; ".join(result.matched) for result in results],
            }
            columns |= {heading: cells for heading, cells in details.items() if any(cells)}
        title, label = f"{answer.query}, by {answer.method}", answer.query
        rows = zip(*columns.values(), strict=True)
        show_table([*columns], rows, title, piped_label=label if self._several else None)

    def _write_reports(self, answers: Sequence["Answer"]) -> None:
        from edgel.reports import sheets, tables

        self.output.write_reports(
            partial(sheets.answers_html, answers, self.library.thumbnail),
            partial(tables.answers_csv, answers, self.options["offset"]),
        )


def _notes_of(answer: "Answer") -> list[str]:
    facts = [f'"{each.words}" as the {each.fact} {each.value}' for each in answer.understood]
    understood = f"Understood {' and '.join(facts)}. --literal turns that off."
    return [understood, *answer.notes] if facts else answer.notes


def _as_words(query: str) -> str:
    return f"To search for it as words: edgel search --text {system.quoted(query)}"

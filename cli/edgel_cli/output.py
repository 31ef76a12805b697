"""Results on stdout, and reports in files. Names are always written as plain text."""

import codecs
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from edgel.errors import BadInput
from edgel.runners.exiting import clean_up
from edgel.text import printable, say

STDOUT = Path("-")
"""As a report's name. The report then takes the place of the usual output."""


def show_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str = "",
    piped_label: str | None = None,
) -> None:
    """Aligned in a terminal. Through a pipe, tab-separated rows alone, each after the label."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        label = [] if piped_label is None else [printable(piped_label)]
        sys.stdout.writelines("\t".join(label + row) + "\n" for row in cells)
        return
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    table = Table(*(Column(h, overflow="fold") for h in headings), box=None, header_style="dim")
    for row in cells:
        table.add_row(*row)
    if title:
        console.print(printable(title), style="bold")
    console.print(table, "")


def check_report_paths(*paths: Path | None, as_json: bool = False) -> None:
    """Refuse before the work is done. A slip in the arguments must not overwrite a picture."""
    from edgel.media.formats import is_media_name

    if paths.count(STDOUT) + as_json > 1:
        raise BadInput("Only one of --json, --csv - and --html - can write to stdout.")
    for path in filter(None, paths):
        if is_media_name(os.fsencode(path.resolve().name)):
            raise BadInput(f"{path} is a picture's name. Name the report like results.html.")
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise BadInput(f"Cannot write {path}: give a file's name, in a folder that exists.")


def write_report(path: Path, report: bytes) -> None:
    if path == STDOUT:
        # The mark is for spreadsheets; in a pipe it would be part of the first column's name.
        sys.stdout.buffer.write(report.removeprefix(codecs.BOM_UTF8))
        return
    path.write_bytes(report)
    say(f"Wrote {path}.")


def exit_at_once(code: int) -> NoReturn:
    """Python's own exit can hang while a job's thread is in a C library. A job survives a kill."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(BrokenPipeError):  # Its reader has left, as `head` does.
            stream.flush()
    clean_up()
    os._exit(code)

"""The command's entry point, and the one place where errors become messages."""

import gc
import os
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from edgel import system
from edgel.errors import EdgelError
from edgel.text import say
from edgel_cli import collection, indexing, inspecting, listing, searching, serving, uploads
from edgel_cli.commands import add_command
from edgel_cli.evaluating import evaluate
from edgel_cli.explaining import explain
from edgel_cli.output import exit_at_once

INTERRUPTED = 130
_TAGLINE = (
    "Find photos, videos and PDFs by words, dates, places and printed text, by example or by "
    "sketch, and find duplicates.\n\nIt also implements two papers: Di Sciascio and Celentano's "
    "Hough orientations, and the Angle Edge Histogram of Yasmin, Sharif, Irum and Mohsin."
)

app = Typer(name="edgel", no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    *(serving.serve, indexing.index, searching.search, inspecting.status),
    *(collection.duplicates, collection.dismiss, collection.groups, evaluate, explain),
    *(uploads.add, uploads.delete, indexing.forget),
    *(indexing.cancel, indexing.resume, inspecting.verify, serving.worker),
    *(listing.list_files, listing.export, listing.describe, listing.text),
):
    add_command(app, "list" if command is listing.list_files else command.__name__, command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"edgel {version('edgel')}")
        raise Exit


@app.callback(help=_TAGLINE)
def edgel(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Options of the command as a whole."""


def main() -> None:
    # Edgel spreads its work over processes and queries; idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would look for plugins in the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    system.prepare_command(pattern_options={"--exclude", "--name"})
    gc.disable()  # Imports leave no garbage. `Location.open` turns it on again.
    try:
        _run()
    except (EdgelError, OSError) as error:
        say(error)
        sys.exit(1)


def _run() -> None:
    try:
        app(windows_expand_args=False)
    except SystemExit as ending:
        # After a success, Python would take a tenth of a second to free its modules.
        if ending.code in (0, None, INTERRUPTED):
            exit_at_once(INTERRUPTED if ending.code else 0)
        raise

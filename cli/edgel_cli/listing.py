"""The commands that give the library's files, text and vectors to other programs."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from edgel.text import counted, printable, say
from edgel_cli import options as shared
from edgel_cli.gathering import gather
from edgel_cli.output import check_report_paths, write_report

if TYPE_CHECKING:
    from edgel.schema.answer import File

_TEXT_REMARKS = {
    "skipped": "This photo was not read, since it did not look as if it held text.",
    "unread": "Not all of this file has been read yet. Run `edgel index --words --ocr`.",
    "failed": "Not all of this file could be read. `edgel index --retry-failed` tries again.",
}


def list_files(
    location: shared.StoreLocation,
    order: Annotated[
        Literal["path", "name", "date"], Option("--order", "--sort", help="How to order them.")
    ] = "path",
    reverse: Annotated[bool, Option("--reverse", help="The last, or newest, first.")] = False,
    distinct: shared.Distinct = False,
    copy_to: shared.CopyTo = None,
    link_to: shared.LinkTo = None,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
    **filters: shared.Filters,
) -> None:
    """List the files that pass the filters. Through a pipe, their paths alone."""
    check_report_paths(csv, as_json=as_json)
    library = location.open()
    files = library.list_files(order=order, reverse=reverse, distinct=distinct, **filters)
    gather(library, _written(files, csv, as_json), copy_to, link_to)


def _written(files: Iterable["File"], csv: Path | None, as_json: bool) -> Iterator["File"]:
    if csv:
        from edgel.reports.tables import files_csv

        write_report(csv, files_csv(files := list(files)))
        if not as_json:
            yield from files
            return
    count, in_terminal = 0, sys.stdout.isatty()
    for file in files:
        count += 1
        if as_json:
            print(file.to_json())
        elif in_terminal:
            pixels = f"{file.width}x{file.height}"
            print(f"{file.date.replace('T', ' ')}  {pixels:>11}  {printable(file.path)}")
        else:
            print(printable(file.path))
        yield file
    say(f"Listed {counted(count, 'file')}.")


def describe(
    location: shared.Location,
    queries: Annotated[
        list[str], Argument(metavar="QUERY", help="Picture files, library ids, or words.")
    ],
    descriptor: Annotated[
        list[str] | None, Option(metavar="NAME", help="As for export. Words have only meaning.")
    ] = None,
) -> None:
    """Write each QUERY's vectors as a line of JSON, to compare with exported ones."""
    library = location.open()
    for query in queries:
        vectors = library.describe(query, *descriptor or ())
        print(json.dumps({"query": query, "vectors": {n: v.tolist() for n, v in vectors.items()}}))


def export(
    location: shared.StoreLocation,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write the files.")],
    descriptor: Annotated[
        str,
        Option(
            help="embedding (DINOv2), meaning (SigLIP), layout, color, edges, orientation or aeh."
        ),
    ] = "embedding",
    **filters: shared.Filters,
) -> None:
    """Write vectors.npy, with each row's id and path in files.csv and files.jsonl."""
    from edgel.reports.export import export_vectors

    vectors = location.open().vectors(descriptor, **filters)
    export_vectors(vectors, folder)
    count, size = vectors.shape
    say(f"Wrote {counted(count, 'vector')} of {size:,} numbers to {folder / 'vectors.npy'}.")
    if vectors.missing:
        say(f"Left out {counted(vectors.missing, 'file')} without `{descriptor}`.")


def text(
    location: shared.StoreLocation,
    picture: Annotated[str, Argument(help="The path or the id of one of the library's files.")],
    page: Annotated[int | None, Option(min=1, help="Only this page.")] = None,
    as_json: shared.Json = False,
) -> None:
    """Show the text that indexing found in a picture."""
    found = location.open().text(picture, page)
    if as_json:
        print(found.to_json())
    elif found.lines:
        print("\n".join(printable(line.text) for line in found.lines))
    if found.state in _TEXT_REMARKS:
        say(_TEXT_REMARKS[found.state])
    elif not found.lines:
        say("No text was found in it.")
    if found.state in ("unread", "failed"):
        raise Exit(1)

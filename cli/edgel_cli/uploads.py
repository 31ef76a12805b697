"""The commands that copy pictures into the store, and delete them there."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgel.errors import BadInput
from edgel.runners.spawning import start_early
from edgel.text import printable, say
from edgel.times import utc_time_at
from edgel_cli import options as shared
from edgel_cli.output import show_table
from edgel_cli.progress import JobProgress


def add(
    location: shared.Location,
    files: Annotated[list[Path], Argument(metavar="FILE", help="Pictures to copy.")],
    folder: Annotated[
        str | None, Option(metavar="NAME", help="A folder inside the uploads, such as shoes.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace an upload that has the same name.")
    ] = False,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="Add the rest if some files are no pictures.")
    ] = False,
    *,
    passes: shared.Passes,
    as_json: shared.Json = False,
) -> None:
    """Copy pictures into the store's uploads, and index them."""
    if not location.redis:
        start_early("index")
    library = location.open()
    options = passes.keywords()
    job = library.add(
        _contents(files), folder=folder, replace=replace, skip_unreadable=skip_unreadable, **options
    )
    say(*(f"Passed over {each.name}: {each.reason}" for each in job.refused))
    with JobProgress() as progress:
        library.wait(job.id, progress)
    if as_json:
        print("\n".join(picture.to_json() for picture in job.pictures))
    else:
        show_table(("Id", "Kept as"), ((picture.id, picture.path) for picture in job.pictures))


def _contents(files: list[Path]) -> Iterator[tuple[str, bytes, datetime]]:
    for path in files:
        if path.is_dir():
            raise BadInput(f"{path} is a folder. Name its pictures, or use `edgel index`.")
        yield str(path), path.read_bytes(), utc_time_at(path.stat().st_mtime)


def delete(
    location: shared.StoreLocation,
    pictures: Annotated[list[str], Argument(metavar="PICTURE", help="An upload's id or path.")],
    as_json: shared.Json = False,
) -> None:
    """Delete uploads, with their features and thumbnails. No other file is ever deleted."""
    for path in location.open().delete(*pictures):
        print(json.dumps({"deleted": path}) if as_json else printable(f"Deleted {path}"))

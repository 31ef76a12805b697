"""The commands that change what the library holds, and that stop and resume that work."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from edgel import system
from edgel.errors import BadInput, EdgelError
from edgel.runners.spawning import start_early
from edgel.text import counted, say
from edgel_cli import options as shared
from edgel_cli.progress import JobProgress

if TYPE_CHECKING:
    from edgel.schema.job import Counts, Job


def index(
    location: shared.Location,
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="FOLDER", readable=False, help="With none, rescan all that it has."),
    ] = None,
    *,
    passes: shared.Passes,
    videos: Annotated[
        bool | None, Option(help="Index videos, or leave them out. Remembered.")
    ] = None,
    documents: Annotated[
        bool | None, Option(help="Index PDFs, or leave them out. Remembered.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Then keep the folders current.")] = False,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Pass over such names in FOLDER. Remembered; '' clears it."),
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Read broken files again.")
    ] = False,
    confirm_empty: Annotated[
        bool, Option("--confirm-empty", help="FOLDER is empty, not offline: remove its pictures.")
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Add folders to the library, or bring it up to date with them."""
    from edgel.settings import default_store

    paths = folders or []
    if paths and not (location.redis or (location.store_path or default_store()).exists()):
        start_early("index")  # Only a first run is sure to have files to read.
    library = location.open()
    if exclude and not paths:
        raise BadInput("Name the folder that --exclude is for.")
    if confirm_empty and (len(paths) != 1 or exclude):
        raise BadInput("Give --confirm-empty one folder, and no --exclude.")
    options = passes.keywords()
    options.update(videos=videos, documents=documents, retry_failed=retry_failed)
    if confirm_empty:
        job = library.confirm_empty(paths[0])
    elif paths:
        job = library.start_index(*paths, exclude=exclude or None, **options)
    else:
        job = library.start_rescan(**options)
    with JobProgress() as progress:
        job = library.wait(job.id, progress)
    _show_counts(job.counts, as_json)
    say_how_to_confirm(path for root in job.roots for path in root.empty)
    if passes.no_model:
        say("Indexed without the model. Pictures that lack it are ranked by edges and color.")
    if not watch:
        return

    def report(outcome: "Job | EdgelError") -> None:
        if isinstance(outcome, EdgelError):
            say(outcome)
        elif outcome.error:
            say(outcome.error)
        elif outcome.files > outcome.postponed or outcome.counts.removed:
            _show_counts(outcome.counts, as_json)

    say("Watching for changes. Ctrl-C stops.")
    library.watch(*paths, report=report)


def say_how_to_confirm(empty_folders: Iterable[str]) -> None:
    for folder in empty_folders:
        say(f"If its pictures are gone, run: edgel index --confirm-empty {system.quoted(folder)}")


def _show_counts(counts: "Counts", as_json: bool) -> None:
    conditions = counts.model_dump(exclude={"described"})
    words = ", ".join(f"{count:,} {condition}" for condition, count in conditions.items() if count)
    print(counts.to_json() if as_json else words or "No pictures found.", flush=True)
    if counts.failed:
        say(f"{counted(counts.failed, 'file')} could not be read. `edgel status` says why.")


def forget(
    location: shared.StoreLocation,
    folder: Annotated[Path, Argument(readable=False, help="A library folder, or one inside it.")],
    yes: Annotated[
        bool, Option("--yes", help="In a terminal, do not ask before deleting uploads.")
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Take a folder out of the library. Your files are not touched, but uploads are deleted."""
    library = location.open()
    if uploads := library.forgetting(folder).uploads:
        say(f"This deletes {counted(uploads, 'uploaded file')} for good.")
        if sys.stdin.isatty() and not yes:
            confirm("Go on?", abort=True, err=True)
    removed = library.forget(folder, most_uploads=uploads)
    print(json.dumps({"removed": removed}) if as_json else f"Forgot {counted(removed, 'picture')}.")


def cancel(
    location: shared.StoreLocation,
    job: Annotated[int | None, Argument(help="A job's number. With none, every job.")] = None,
    as_json: shared.Json = False,
) -> None:
    """Stop a job until you resume it. What it has done is kept."""
    library = location.open()
    numbers = [each.id for each in library.jobs() if each.active] if job is None else [job]
    for number in numbers:
        _show_job(library.cancel(number), as_json)
    if not numbers:
        say("No job is running.")


def resume(
    location: shared.Location,
    job: Annotated[int, Argument(help="A job's number, as `edgel status` lists it.")],
    as_json: shared.Json = False,
) -> None:
    """Take up a job that was cancelled, failed or interrupted, and wait for it."""
    library = location.open()
    with JobProgress() as progress:
        ended = library.wait(library.resume(job).id, progress)
    _show_job(ended, as_json)


def _show_job(job: "Job", as_json: bool) -> None:
    print(job.to_json() if as_json else f"Job {job.id} is {job.state}.")

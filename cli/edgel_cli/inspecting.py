"""The commands that report on the store."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from edgel.text import counted, printable, say
from edgel_cli import options as shared
from edgel_cli.indexing import say_how_to_confirm
from edgel_cli.output import show_table
from edgel_cli.progress import JobProgress

if TYPE_CHECKING:
    from edgel.schema.job import Job
    from edgel.schema.skipped import Skipped
    from edgel.schema.status import Folder, Status

FAILURES_SHOWN = 50
SKIPPED_SHOWN = 3
JOBS_SHOWN = 3


def status(location: shared.Location, as_json: shared.Json = False) -> None:
    """Show the library's folders, what was left out, jobs and workers."""
    found = location.open().status(None if as_json else FAILURES_SHOWN)
    if as_json:
        print(found.to_json())
    else:
        _show(found)
    if found.problem:
        say(found.problem)
        raise Exit(1)


def _show(status: "Status") -> None:
    print(printable(f"{counted(status.images, 'picture')} in {status.store}"))
    jobs = [job for place, job in enumerate(status.jobs) if job.active or place < JOBS_SHOWN]
    workers = status.workers if status.runner == "celery" else ()
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Folder", "Pictures", ""): [(f.path, f.images, _remarks(f)) for f in status.folders],
        ("Failed", "Reason"): [(group.count, group.reason) for group in status.failed_groups],
        ("Failed file", "Reason"): [(failure.path, failure.reason) for failure in status.failed],
        ("Incomplete file", "Reason"): [(file.path, file.reason) for file in status.incomplete],
        ("Passed over", "What", "Such as"): [_skipped_row(each) for each in status.skipped],
        ("Job", "Kind", "State", "Done", "Folders"): [_job_row(job, status) for job in jobs],
        ("Worker", "Queues", "Processes"): [
            (w.name, ", ".join(w.queues), w.processes) for w in workers
        ],
    }
    for headings, rows in tables.items():
        if rows:
            show_table(headings, rows, piped_label=headings[0].lower())
    if not status.folders:
        say("The library is empty. Add pictures with `edgel index FOLDER`.")
    if status.failed_count > len(status.failed):
        say(f"{status.failed_count:,} files failed in all. --json lists every one.")
    if status.purge_due:
        say("The store still holds features and thumbnails of forgotten pictures.")
    for folder in status.needs_rescan:
        say(f"{folder} may lack pictures since the store was damaged. Run `edgel index`.")
    if status.incomplete_count > len(status.incomplete):
        say(f"{status.incomplete_count:,} files are incomplete in all. --json lists every one.")
    say_how_to_confirm(path for folder in status.folders for path in folder.empty)
    if status.without_model:
        say(f"{counted(status.without_model, 'picture')} without the model: run `edgel index`.")
    if status.without_text and all(folder.ocr for folder in status.folders):
        say(f"The text of {counted(status.without_text, 'picture')} has not been read yet.")
    if status.text_failed:
        failed = counted(status.text_failed, "picture")
        say(f"The text of {failed} could not be read. `edgel index --retry-failed` tries again.")
    if status.runner == "celery" and not (workers or status.problem):
        say("No worker is alive. Start one with `edgel worker`.")
    elif status.interrupted:
        say("A job was interrupted. `edgel resume JOB` or `edgel serve` takes it up.")


def _remarks(folder: "Folder") -> str:
    offline = []
    for path in folder.offline:
        state = "empty, so offline" if path in folder.empty else "offline"
        offline.append(state if path == folder.path else f"{path} {state}")
    paused = ["cancelled until you index it"] if folder.paused else []
    return ", ".join(offline + paused + [f"without {pattern}" for pattern in folder.exclude])


def _skipped_row(skipped: "Skipped") -> tuple[object, ...]:
    return skipped.count, skipped.description, ", ".join(skipped.paths[:SKIPPED_SHOWN])


def _job_row(job: "Job", status: "Status") -> tuple[object, ...]:
    state = "interrupted" if job.id in status.interrupted else job.state
    outcome = f"{state}: {job.error}" if job.error else state
    return job.id, job.kind, outcome, f"{job.files_done} of {job.files}", ", ".join(job.paths)


def verify(
    location: shared.Location,
    repair: Annotated[bool, Option("--repair", help="Recompute what is damaged.")] = False,
    as_json: shared.Json = False,
) -> None:
    """Check the store's checksums and references. Exits with 1 if it is damaged or absent."""
    with JobProgress() as progress:
        report = location.open().verify(repair, progress)
    if as_json:
        print(report.to_json())
    else:
        lines = [
            *(f"Repaired: {problem}" for problem in report.repaired),
            *(f"Lost: {loss}" for loss in report.lost),
            *(report.problems or ["The store is sound."]),
        ]
        print(*map(printable, lines), sep="\n")
    if report.repairable and not (report.ok or repair):
        say("Run `edgel verify --repair`.")
    if not report.ok:
        raise Exit(1)

"""The commands that stop and resume jobs."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from edgel_cli.options import Json, Redis, Store, UnusedRedis, open_library
from edgel_cli.output import say
from edgel_cli.progress import job_progress

if TYPE_CHECKING:
    from edgel.schema.job import Job


def cancel(
    job: Annotated[int | None, Argument(help="A job's number. With none, every job.")] = None,
    as_json: Json = False,
    store: Store = None,
    redis: UnusedRedis = None,
) -> None:
    """Stop a job until you resume it. What it has done is kept."""
    library = open_library(store)
    numbers = [each.id for each in library.jobs() if each.active] if job is None else [job]
    for number in numbers:
        _show(library.cancel(number), as_json)
    if not numbers:
        say("No job is running.")


def resume(
    job: Annotated[int, Argument(help="A job's number, as `edgel status` lists it.")],
    as_json: Json = False,
    store: Store = None,
    redis: Redis = None,
) -> None:
    """Take up a job that was cancelled, failed or interrupted, and wait for it."""
    library = open_library(store, redis)
    with job_progress() as progress:
        ended = library.wait(library.resume(job).id, progress)
    _show(ended, as_json)


def _show(job: "Job", as_json: bool) -> None:
    print(job.to_json() if as_json else f"Job {job.id} is {job.state}.")

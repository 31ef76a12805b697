"""Work that outlasts a request."""

import time

from pydantic import Field

from edgel.errors import Busy
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Jobs")

# Jobs that index are not counted.
MOST_UNFINISHED_JOBS = 8
POLL_SECONDS = 0.05


class Patience(Record):
    wait: float = Field(0, ge=0, le=2)
    """How many seconds to wait for the end before answering."""


def require_room_for_a_job() -> None:
    jobs = site().library.jobs()
    if sum(job.active and not job.roots for job in jobs) >= MOST_UNFINISHED_JOBS:
        raise Busy("Too many long jobs are waiting. Try again when one has ended.")


@routes.get("/jobs/<int:id>")
def job(id: int, asked: Patience) -> Job:
    """Get a job's progress."""
    deadline = time.monotonic() + asked.wait
    while (found := site().library.job(id)).active and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return found


@routes.post("/jobs/<int:id>/cancel")
def cancel(id: int) -> Job:
    """Stop a job. What it has done is kept."""
    return site().library.cancel(id)


@routes.post("/jobs/<int:id>/resume", starts_job=True)
def resume(id: int) -> Job:
    """Take up a job that was cancelled, failed or interrupted."""
    return site().library.resume(id)

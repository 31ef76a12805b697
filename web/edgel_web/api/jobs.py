"""Work that outlasts a request: indexing jobs, and tasks."""

from flask import url_for
from pydantic import Field

from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel_web.routes import api_routes
from edgel_web.site import site
from edgel_web.tasks import Task

routes = api_routes("Jobs")

Accepted = tuple[Job | Task, dict[str, str]]


class Patience(Record):
    wait: float = Field(0, ge=0, le=2)
    """How many seconds to wait for the task's end before answering."""


def accepted(work: Job | Task) -> Accepted:
    """The body and the headers of a 202."""
    if isinstance(work, Job):
        return work, {"Location": url_for("jobs.job", id=work.id)}
    return work, {"Location": url_for("jobs.task", ticket=work.ticket)}


@routes.get("/jobs/<int:id>")
@routes.output(Job)
def job(id: int) -> Job:
    """Get an indexing job's progress."""
    return site().library.job(id)


@routes.post("/jobs/<int:id>/cancel")
@routes.output(Job)
def cancel(id: int) -> Job:
    """Stop an indexing job. What it has indexed is kept."""
    return site().library.cancel(id)


@routes.get("/tasks/<ticket>")
@routes.input(Patience, location="query", arg_name="asked")
@routes.output(Task)
def task(ticket: str, asked: Patience) -> Task:
    """Get a task's state."""
    return site().tasks.get(ticket, asked.wait)

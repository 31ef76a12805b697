"""Work that outlasts a request. A task is a job in brief, and its ticket is the job's id."""

import time
from typing import Literal

from flask import url_for
from pydantic import Field

from edgel.errors import Busy, NotFound
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel_web.errors import Problem, problem_of
from edgel_web.routes import api_routes
from edgel_web.site import site

routes = api_routes("Jobs")

MOST_UNFINISHED_TASKS = 8
POLL_SECONDS = 0.05


class Task(Record):
    ticket: str
    """The id of its job, which has the progress and can be cancelled."""
    state: Literal["running", "done", "failed"]
    problem: Problem | None = None
    """Why it failed."""


class Patience(Record):
    wait: float = Field(0, ge=0, le=2)
    """How many seconds to wait for the end before answering."""


Accepted = tuple[Job | Task, dict[str, str]]


def accepted(job: Job) -> Accepted:
    """The body and the headers of a 202."""
    return job, {"Location": url_for("jobs.job", id=job.id)}


def accepted_task(job: Job) -> Accepted:
    return _task_of(job), {"Location": url_for("jobs.task", ticket=job.id)}


def require_room_for_a_task() -> None:
    jobs = site().library.jobs()
    if sum(job.active and not job.roots for job in jobs) >= MOST_UNFINISHED_TASKS:
        raise Busy("Too many long tasks are waiting. Try again when one has ended.")


def job_number(ticket: str) -> int:
    if not (ticket.isascii() and ticket.isdecimal() and len(ticket) < 20):
        raise NotFound(f"There is no task {ticket}.")
    return int(ticket)


@routes.get("/jobs/<int:id>")
@routes.input(Patience, location="query", arg_name="asked")
@routes.output(Job)
def job(id: int, asked: Patience) -> Job:
    """Get a job's progress."""
    return _awaited(id, asked.wait)


@routes.post("/jobs/<int:id>/cancel")
@routes.output(Job)
def cancel(id: int) -> Job:
    """Stop a job. What it has done is kept."""
    return site().library.cancel(id)


@routes.post("/jobs/<int:id>/resume")
@routes.output(Job, status_code=202)
def resume(id: int) -> Accepted:
    """Take up a job that was cancelled, failed or interrupted."""
    return accepted(site().library.resume(id))


@routes.get("/tasks/<ticket>")
@routes.input(Patience, location="query", arg_name="asked")
@routes.output(Task)
def task(ticket: str, asked: Patience) -> Task:
    """Get a task's state."""
    return _task_of(_awaited(job_number(ticket), asked.wait))


def _awaited(number: int, seconds: float) -> Job:
    deadline = time.monotonic() + seconds
    while (found := site().library.job(number)).active and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return found


def _task_of(job: Job) -> Task:
    if job.active or job.state == "done":
        return Task(ticket=str(job.id), state="running" if job.active else "done")
    return Task(ticket=str(job.id), state="failed", problem=problem_of(job.failure()))

"""Long work that is not indexing: it runs behind the request, which gets a ticket to poll."""

import hashlib
import threading
from collections.abc import Callable
from typing import Literal, TypeVar

from edgel.errors import NotFound
from edgel.schema.record import Record
from edgel_web.errors import Busy, Problem, problem_of

RUNNING_AT_ONCE = 3
MOST_UNFINISHED = 8
RESULTS_KEPT = 6

Found = TypeVar("Found", bound=Record)


class Task(Record):
    ticket: str
    state: Literal["running", "done", "failed"] = "running"
    problem: Problem | None = None
    """Why it failed."""


class Tasks:
    def __init__(self) -> None:
        self._tasks: dict[str, tuple[Task, Record | None]] = {}
        self._turns = threading.Semaphore(RUNNING_AT_ONCE)
        self._changed = threading.Condition()

    def start(self, key: object, work: Callable[[], Record]) -> Task:
        """Begin the work, unless that of an equal key is running or done."""
        ticket = hashlib.sha256(ascii(key).encode()).hexdigest()[:24]
        with self._changed:
            if ticket in self._tasks and self._tasks[ticket][0].state != "failed":
                self._tasks[ticket] = self._tasks.pop(ticket)  # It is now the last to be dropped.
                return self._tasks[ticket][0]
            ended = [task.ticket for task, _ in self._tasks.values() if task.state != "running"]
            if len(self._tasks) - len(ended) >= MOST_UNFINISHED:
                raise Busy("Too many long tasks are waiting. Try again when one has ended.")
            for old in ended[:-RESULTS_KEPT]:
                del self._tasks[old]
            task = Task(ticket=ticket)
            self._tasks[ticket] = task, None
        # Not a ThreadPoolExecutor, whose threads would hold up the server's exit.
        threading.Thread(target=self._run, args=(task, work), daemon=True).start()
        return task

    def get(self, ticket: str, wait: float = 0) -> Task:
        with self._changed:
            self._changed.wait_for(lambda: self._entry(ticket)[0].state != "running", wait)
            return self._entry(ticket)[0]

    def result(self, ticket: str, kind: type[Found]) -> Found:
        result = self._entry(ticket)[1]
        if not isinstance(result, kind):
            raise NotFound(f"The task {ticket} has no such result. Poll it until it is done.")
        return result

    def _entry(self, ticket: str) -> tuple[Task, Record | None]:
        if entry := self._tasks.get(ticket):
            return entry
        raise NotFound(f"There is no task {ticket}. Only the last few are kept: start it again.")

    def _run(self, task: Task, work: Callable[[], Record]) -> None:
        entry: tuple[Task, Record | None]
        try:
            with self._turns:
                entry = task.replace(state="done"), work()
        except Exception as error:
            entry = task.replace(state="failed", problem=problem_of(error)), None
        with self._changed:
            self._tasks[task.ticket] = entry
            self._changed.notify_all()

"""What the library needs of whatever runs its jobs."""

from typing import Literal, Protocol

from edgel.questions import Question, Reply, Request, Uploads
from edgel.record import Record
from edgel.store.store import Store

Queue = Literal["index", "query"]
QUEUES: tuple[Queue, ...] = ("index", "query")


class Worker(Record):
    name: str
    queues: tuple[Queue, ...]
    processes: int


class Crew(Record):
    """Who is there to do the work."""

    runner: Literal["local", "celery"]
    workers: tuple[Worker, ...]
    waiting: dict[Queue, int] = {}
    """How many tasks wait in each queue."""
    interrupted: tuple[int, ...] = ()
    """Unfinished jobs that nobody is working on."""


class Runner(Protocol):
    def ask(
        self, store: Store, question: Question[Request, Reply], request: Request, uploads: Uploads
    ) -> Reply:
        """The reply, from a cache if the store has not changed since it was last given."""

    def require(self, store: Store, queue: Queue) -> None:
        """Raise Unavailable unless this kind of work can be done now."""

    def start(self, store: Store, job: int) -> None:
        """Set to work on a job of the log, unless that is happening already. Returns at once."""

    def wait(self, store: Store, job: int, seconds: float) -> bool:
        """Whether the job has ended, after a wait of at most `seconds`. Raises if it cannot end."""

    def crew(self, store: Store) -> Crew: ...

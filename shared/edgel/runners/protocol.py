"""What the library needs of whatever runs its jobs."""

from typing import Protocol

from edgel.runners.read_tasks import ReadTask, Reply, Request, Uploads
from edgel.schema.status import Queue, RunnerStatus
from edgel.store.store import Store


class Runner(Protocol):
    def ask(
        self, store: Store, task: ReadTask[Request, Reply], request: Request, uploads: Uploads
    ) -> Reply:
        """The reply, from a cache if the store has not changed since it was last given."""

    def require(self, store: Store, queue: Queue) -> None:
        """Raise Unavailable unless this kind of work can be done now."""

    def start(self, store: Store, job: int) -> None:
        """Set to work on a job of the log, unless that is happening already. Returns at once."""

    def wait(self, store: Store, job: int, seconds: float) -> bool:
        """Whether the job has ended, after a wait of at most `seconds`. Raises if it cannot end."""

    def status(self, store: Store) -> RunnerStatus: ...

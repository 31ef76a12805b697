"""One store's keys in Redis. Everything under them may be lost at any moment."""

import hashlib

import redis

from edgel.schema.status import Queue
from edgel.store.store import Store
from edgel_workers.broker import KEY_PREFIX, Broker

TASKS: dict[Queue, str] = {"index": "edgel.step", "query": "edgel.answer"}
# Frees a process whose decoder hangs. The first query may have to download the model.
STUCK_QUERY_SECONDS = 600


class RedisKeys:
    """Names are made from the store's identity and place, so stores may share a Redis."""

    def __init__(self, broker: Broker, store: Store) -> None:
        self.broker, self.redis, self.store = broker, broker.redis, store
        self._prefix = hashlib.sha256(ascii((store.identity, store.path)).encode()).hexdigest()[:16]

    def key(self, *parts: object) -> str:
        return KEY_PREFIX + ":".join(map(str, (self._prefix, *parts)))

    def queue_name(self, queue: Queue) -> str:
        """As Celery knows it, which adds the prefix itself."""
        return self.key("queue", queue).removeprefix(KEY_PREFIX)

    def waiting(self, queue: Queue) -> int:
        return self.redis.llen(self.key("queue", queue))

    def send(self, queue: Queue, *arguments: str) -> None:
        from kombu.exceptions import OperationalError

        try:
            self.broker.celery.send_task(
                TASKS[queue],
                arguments,
                queue=self.queue_name(queue),
                ignore_result=True,
                time_limit=STUCK_QUERY_SECONDS if queue == "query" else None,
            )
        except OperationalError as error:
            if isinstance(error.__cause__, redis.RedisError):
                raise error.__cause__ from None
            raise redis.ConnectionError(str(error)) from error

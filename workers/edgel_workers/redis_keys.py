"""One store's corner of Redis. Everything in it may be lost at any moment."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from edgel.errors import BadInput, Unavailable
from edgel.schema.status import Queue
from edgel.store.store import Store

if TYPE_CHECKING:
    from celery import Celery

STEP_TASK = "edgel.step"
ANSWER_TASK = "edgel.answer"
# Frees a process whose decoder hangs. The first query may have to download the model.
STUCK_QUERY_SECONDS = 600


class Broker:
    """The connections to one Redis."""

    def __init__(self, url: str) -> None:
        self.url = url
        try:
            if urlsplit(url).scheme not in ("redis", "rediss"):
                raise ValueError("its scheme is wrong")
            # The client's types cover its asynchronous twin too, which hides every reply's type.
            self.redis: Any = redis.Redis.from_url(
                url, socket_connect_timeout=2, socket_timeout=4, retry=Retry(NoBackoff(), 0)
            )
        except ValueError:
            raise BadInput("The Redis URL must look like redis://:PASSWORD@HOST:6379/0.") from None

    @cached_property
    def celery(self) -> "Celery":
        from edgel_workers.app import celery_app

        return celery_app(self.url)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            address = urlsplit(self.url).netloc.rpartition("@")[2]  # Never the password.
            raise Unavailable(
                f"Cannot use Redis at {address}: {str(error).rstrip('.')}. Start Redis or correct "
                "--redis (EDGEL_REDIS_URL); without either, Edgel works on this machine alone."
            ) from None


class RedisKeys:
    """Names are made from the store's identity and place, so stores may share a Redis."""

    def __init__(self, broker: Broker, store: Store) -> None:
        self.broker, self.redis, self.store = broker, broker.redis, store
        self._prefix = hashlib.sha256(ascii((store.identity, store.path)).encode()).hexdigest()[:16]

    def key(self, *parts: object) -> str:
        return ":".join(map(str, ("edgel", self._prefix, *parts)))

    def queue_name(self, queue: Queue) -> str:
        return self.key("queue", queue)

    def waiting(self, queue: Queue) -> int:
        return self.redis.llen(self.queue_name(queue))

    def send(self, queue: Queue, task: str, *arguments: str) -> None:
        from kombu.exceptions import OperationalError

        try:
            self.broker.celery.send_task(
                task,
                arguments,
                queue=self.queue_name(queue),
                ignore_result=True,
                time_limit=STUCK_QUERY_SECONDS if queue == "query" else None,
            )
        except OperationalError as error:
            raise redis.ConnectionError(str(error)) from error

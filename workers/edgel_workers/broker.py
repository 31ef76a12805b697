"""The connections to one Redis, and what its errors mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import NoPermissionError, OutOfMemoryError
from redis.retry import Retry

from edgel import system
from edgel.errors import BadInput, Busy, Unavailable

if TYPE_CHECKING:
    from celery import Celery

KEY_PREFIX = "edgel:"
"""Of every key, Celery's included, so that a Redis user may be limited to `edgel:*`."""
# Edgel needs bytes and a connection for each thread, whatever other users of the URL need.
_IGNORED_OPTIONS = ("decode_responses", "legacy_responses", "max_connections")
# Longer than the one second for which a read of a queue or of a reply blocks.
_LEAST_TIMEOUT_SECONDS = 4


def refuse_windows() -> None:
    """Every node of a cluster must know the store and the pictures by the same paths."""
    if system.WINDOWS:
        raise BadInput(
            "Workers and --redis (EDGEL_REDIS_URL) need Linux. Without them, Edgel uses all the "
            "cores of this machine."
        )


class Broker:
    def __init__(self, url: str) -> None:
        refuse_windows()
        self.url = url
        try:
            self._options = _connection_options(url)
            self._address = urlsplit(url).netloc.rpartition("@")[2]  # Without the password.
            pool = redis.ConnectionPool(**self._options, retry=Retry(NoBackoff(), 0))
            pool.make_connection()  # Refuses an unknown option.
        except (TypeError, ValueError, redis.RedisError):
            raise BadInput(
                "The Redis URL must look like redis://:PASSWORD@HOST:6379/0, "
                "with no options but those of redis-py."
            ) from None
        # The client's types cover its asynchronous twin too, which hides every reply's type.
        self.redis: Any = redis.Redis.from_pool(pool)

    @cached_property
    def celery(self) -> "Celery":
        from edgel_workers.app import celery_app

        return celery_app(self._address, self._options, KEY_PREFIX)

    def time(self) -> float:
        """Used because the nodes' clocks may differ."""
        seconds, microseconds = self.redis.time()
        return seconds + microseconds / 1e6

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except OutOfMemoryError:
            raise Busy("Redis is full. Try again in a moment, or raise its maxmemory.") from None
        except redis.RedisError as error:
            remedy = (
                f"Its user needs the keys {KEY_PREFIX}* and all commands but the dangerous ones."
                if isinstance(error, NoPermissionError)
                else "Start Redis or correct --redis (EDGEL_REDIS_URL); without either, Edgel "
                "works on this machine alone."
            )
            cause = str(error).rstrip(".")
            raise Unavailable(f"Cannot use Redis at {self._address}: {cause}. {remedy}") from None


def _connection_options(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    if parts.scheme not in ("redis", "rediss"):
        raise ValueError("its scheme is wrong")
    # The client takes a path that is no number for database 0.
    options = {"db": int(parts.path.strip("/") or 0), "socket_connect_timeout": 2}
    options |= parse_url(url)  # type: ignore[no-untyped-call]
    options["socket_timeout"] = max(options.get("socket_timeout", 0), _LEAST_TIMEOUT_SECONDS)
    return {name: value for name, value in options.items() if name not in _IGNORED_OPTIONS}

"""The connections to one Redis, and what its errors mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.exceptions import NoPermissionError, OutOfMemoryError
from redis.retry import Retry

from edgel.errors import BadInput, Busy, Unavailable

if TYPE_CHECKING:
    from celery import Celery

KEY_PREFIX = "edgel:"
"""Of every key, Celery's included, so that a Redis user may be limited to `edgel:*`."""


class Broker:
    def __init__(self, url: str) -> None:
        try:
            self.url = _with_database_in_path(url)
            # The client's types cover its asynchronous twin too, which hides every reply's type.
            self.redis: Any = redis.Redis.from_url(
                self.url, socket_connect_timeout=2, socket_timeout=4, retry=Retry(NoBackoff(), 0)
            )
            self.redis.connection_pool.make_connection()  # Refuses an unknown option.
        except (TypeError, ValueError):
            raise BadInput("The Redis URL must look like redis://:PASSWORD@HOST:6379/0.") from None

    @cached_property
    def celery(self) -> "Celery":
        from edgel_workers.app import celery_app

        return celery_app(self.url, KEY_PREFIX)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except OutOfMemoryError:
            raise Busy("Redis is full. Try again in a moment, or raise its maxmemory.") from None
        except redis.RedisError as error:
            address = urlsplit(self.url).netloc.rpartition("@")[2]  # Never the password.
            remedy = (
                f"Its user needs the keys {KEY_PREFIX}* and all commands but the dangerous ones."
                if isinstance(error, NoPermissionError)
                else "Start Redis or correct --redis (EDGEL_REDIS_URL); without either, Edgel "
                "works on this machine alone."
            )
            cause = str(error).rstrip(".")
            raise Unavailable(f"Cannot use Redis at {address}: {cause}. {remedy}") from None


def _with_database_in_path(url: str) -> str:
    """The Redis client also takes `?db=3`, which Celery refuses."""
    parts = urlsplit(url)
    if parts.scheme not in ("redis", "rediss"):
        raise ValueError("its scheme is wrong")
    options = dict(parse_qsl(parts.query))
    database = int(options.pop("db", parts.path.strip("/") or 0))
    return parts._replace(path=f"/{database}", query=urlencode(options)).geturl()

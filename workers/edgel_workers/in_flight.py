"""A bound on the bytes of query pictures in Redis, shared by all who send them.

A Redis that is full evicts leases and tickets, and then no worker can work.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from edgel.errors import Busy, TooLarge
from edgel_workers.broker import KEY_PREFIX, Broker

# A picture is in Redis up to three times: on its way in, as a value, and on its way out.
MOST_BYTES = 256_000_000
# Smaller pictures are not counted, which saves them two round trips.
COUNTED_FROM_BYTES = 1 << 20
WAIT_SECONDS = 10
_RESERVATIONS = f"{KEY_PREFIX}in-flight"


@contextmanager
def room_for(broker: Broker, size: int, seconds: int) -> Iterator[None]:
    """Reserve `size` bytes, for at most `seconds` in case this process dies."""
    if size > MOST_BYTES:
        raise TooLarge(f"Workers take queries of at most {MOST_BYTES // 10**6} MB. Reduce it.")
    if size < COUNTED_FROM_BYTES:
        yield
        return
    reservation, deadline = f"{size} {uuid.uuid4().hex}", time.monotonic() + WAIT_SECONDS
    while not _reserve(broker, reservation, size, seconds):
        if time.monotonic() > deadline:
            raise Busy("Too many large searches are under way. Try again in a moment.")
        time.sleep(0.1)
    try:
        yield
    finally:
        with suppress(RedisError):
            broker.redis.zrem(_RESERVATIONS, reservation)


def _reserve(broker: Broker, reservation: str, size: int, seconds: int) -> bool:
    now = broker.time()
    with broker.redis.pipeline() as pipeline:
        pipeline.zremrangebyscore(_RESERVATIONS, 0, now).zrange(_RESERVATIONS, 0, -1)
        pipeline.zadd(_RESERVATIONS, {reservation: now + seconds}).expire(_RESERVATIONS, seconds)
        _, others, *_ = pipeline.execute()
    fits = size + sum(int(other.split()[0]) for other in others) <= MOST_BYTES
    if not fits:
        broker.redis.zrem(_RESERVATIONS, reservation)
    return fits

"""Which workers are alive, by the heartbeats that they leave in Redis."""

from edgel.schema.status import Queue, Worker
from edgel_workers.redis_keys import RedisKeys

HEARTBEAT_SECONDS = 0.5
PRESUMED_DEAD_SECONDS = 5


def announce(keys: RedisKeys, worker: Worker) -> None:
    now, key = keys.broker.time(), keys.key("workers")
    with keys.redis.pipeline(transaction=False) as pipeline:
        pipeline.zadd(key, {worker.to_json(): now})
        pipeline.zremrangebyscore(key, 0, now - PRESUMED_DEAD_SECONDS)
        pipeline.expire(key, PRESUMED_DEAD_SECONDS)
        pipeline.execute()


def withdraw(keys: RedisKeys, worker: Worker) -> None:
    keys.redis.zrem(keys.key("workers"), worker.to_json())


def live_workers(keys: RedisKeys, queue: Queue | None = None) -> list[Worker]:
    """Live workers clear away the dead, and the list itself expires after the last of them."""
    workers = map(Worker.from_json, sorted(keys.redis.zrange(keys.key("workers"), 0, -1)))
    return [worker for worker in workers if queue is None or queue in worker.queues]


def note_consuming(keys: RedisKeys, worker: str, queue: Queue) -> None:
    """A consumer's own heartbeat, which shows that it can take tasks."""
    keys.redis.set(keys.key("consuming", worker, queue), 1, ex=PRESUMED_DEAD_SECONDS)


def is_consuming(keys: RedisKeys, worker: str, queue: Queue) -> bool:
    return bool(keys.redis.exists(keys.key("consuming", worker, queue)))

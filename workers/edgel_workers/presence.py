"""Which workers are alive, by the heartbeats that they leave in Redis."""

from edgel.runners.protocol import Queue, Worker
from edgel_workers.exchange import Exchange

HEARTBEAT_SECONDS = 0.5
PRESUMED_DEAD_SECONDS = 5


def announce(exchange: Exchange, worker: Worker) -> None:
    now, key = _now(exchange), exchange.key("workers")
    with exchange.redis.pipeline(transaction=False) as pipeline:
        pipeline.zadd(key, {worker.to_json(): now})
        pipeline.zremrangebyscore(key, 0, now - PRESUMED_DEAD_SECONDS)
        pipeline.expire(key, PRESUMED_DEAD_SECONDS)
        pipeline.execute()


def withdraw(exchange: Exchange, worker: Worker) -> None:
    exchange.redis.zrem(exchange.key("workers"), worker.to_json())


def live_workers(exchange: Exchange, queue: Queue | None = None) -> list[Worker]:
    """Live workers clear away the dead, and the list itself expires after the last of them."""
    workers = map(Worker.from_json, sorted(exchange.redis.zrange(exchange.key("workers"), 0, -1)))
    return [worker for worker in workers if queue is None or queue in worker.queues]


def _now(exchange: Exchange) -> float:
    """By Redis's clock, because the nodes' clocks may differ."""
    seconds, microseconds = exchange.redis.time()
    return seconds + microseconds / 1e6

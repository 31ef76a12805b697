"""A Celery worker on one queue. `edgel worker` starts one of these for each queue it serves."""

import os
import sys
import warnings
from contextlib import suppress

from celery.exceptions import SecurityWarning
from celery.platforms import set_pdeathsig
from celery.signals import worker_process_init, worker_ready
from celery.worker.consumer import Consumer
from redis import RedisError

from edgel.schema.status import Worker
from edgel.store.store import Store
from edgel_workers.broker import Broker
from edgel_workers.presence import HEARTBEAT_SECONDS, note_consuming
from edgel_workers.redis_keys import TASKS, RedisKeys
from edgel_workers.tasks import do_answer, do_step


class _ConsumerThatExits(Consumer):  # type: ignore[misc]
    """After Celery's own reconnection it may receive no task, so `edgel worker` restarts it."""

    def on_connection_error_after_connected(self, error: Exception) -> None:
        os._exit(1)


def consume(url: str, store: str, worker: Worker) -> None:
    set_pdeathsig("SIGKILL")
    # Celery's warning about root is for pickled messages, and these are JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    [queue] = worker.queues
    keys = RedisKeys(Broker(url), Store(store))
    app = keys.broker.celery

    def step(message: str) -> None:
        do_step(keys, worker.name, message)

    def answer(task: str, ticket: str) -> None:
        do_answer(keys, task, ticket)

    def warm_up(**_: object) -> None:
        # OpenCV and ONNX Runtime hang in a child that is forked after their use.
        from edgel_workers.warm_up import warm_up_for_jobs, warm_up_for_queries

        (warm_up_for_jobs if queue == "index" else warm_up_for_queries)(keys.store)

    def beat() -> None:
        with suppress(RedisError):
            note_consuming(keys, worker.name, queue)

    def start_heartbeat(sender: Consumer, **_: object) -> None:
        # The timer runs in the loop that reads the queue, and stops if that does.
        sender.timer.call_repeatedly(2 * HEARTBEAT_SECONDS, beat)

    app.task(name=TASKS[queue])(step if queue == "index" else answer)
    worker_process_init.connect(warm_up, weak=False)
    worker_ready.connect(start_heartbeat, weak=False)
    app.set_current()
    app.Worker(
        hostname=f"{queue}@{worker.name}",
        queues=[keys.queue_name(queue)],
        consumer_cls=_ConsumerThatExits,
        concurrency=worker.processes,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


if __name__ == "__main__":
    # The URL comes through the environment, where other users cannot read its password.
    consume(os.environ["EDGEL_REDIS_URL"], sys.argv[1], Worker.from_json(sys.argv[2]))

"""`edgel worker`: keeps a consumer running on each queue, and sends the steps that are due."""

import logging
import os
import platform
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from edgel.errors import EdgelError, Unavailable
from edgel.runners.child import child_environment
from edgel.schema.status import Queue, Worker
from edgel.store.store import Store
from edgel.text import printable
from edgel_workers.dispatch import dispatch
from edgel_workers.presence import HEARTBEAT_SECONDS, announce, live_workers, withdraw
from edgel_workers.redis_keys import Broker, RedisKeys

SECONDS_TO_FINISH = 5

log = logging.getLogger("edgel")


def run_worker(url: str, store: Store, queues: Sequence[Queue], processes: int) -> None:
    """Serve until SIGTERM, which lets tasks finish, or Ctrl-C, which does not wait."""
    broker = Broker(url)
    with broker.reaching():
        broker.redis.ping()
    store.create()
    name = f"{platform.node()}-{os.getpid()}"
    node = _Node(
        RedisKeys(broker, store), Worker(name=name, queues=tuple(queues), processes=processes)
    )
    signal.signal(signal.SIGTERM, node.stop_soon)
    log.info("Worker %s serves %s for %s.", name, " and ".join(queues), printable(str(store.path)))
    node.run()


def require_worker_here(url: str, store: Store) -> None:
    """For health checks: raise unless a worker of this host is alive."""
    broker = Broker(url)
    with broker.reaching():
        hosts = {w.name.rpartition("-")[0] for w in live_workers(RedisKeys(broker, store))}
    if platform.node() not in hosts:
        raise Unavailable("No worker of this store is alive on this host.")


class _Node:
    def __init__(self, keys: RedisKeys, worker: Worker) -> None:
        self._keys, self._worker = keys, worker
        self._consumers: dict[Queue, subprocess.Popen[bytes]] = {}
        self._stopping = False
        self._last_trouble: EdgelError | None = None

    def stop_soon(self, *_: object) -> None:
        self._stopping = True

    def run(self) -> None:
        try:
            while not self._stopping:
                self._beat()
                time.sleep(HEARTBEAT_SECONDS)
            self._let_tasks_finish()
        finally:
            self._kill_consumers()
            with suppress(Unavailable), self._keys.broker.reaching():
                withdraw(self._keys, self._worker)

    def _beat(self) -> None:
        trouble: EdgelError | None = None
        try:
            with self._keys.broker.reaching():
                announce(self._keys, self._worker)
                self._keep_consumers()
                if "index" in self._worker.queues:
                    dispatch(self._keys)
        except EdgelError as error:
            trouble = error
            if isinstance(error, Unavailable):
                self._kill_consumers()  # They may be waiting on a connection that is dead.
        if type(trouble) is not type(self._last_trouble):  # An outage is worded in many ways.
            log.warning("%s", printable(str(trouble or "Working again.")))
        self._last_trouble = trouble

    def _keep_consumers(self) -> None:
        for queue in self._worker.queues:
            if queue not in self._consumers or self._consumers[queue].poll() is not None:
                arguments = self._keys.store.path, self._worker.replace(queues=(queue,)).to_json()
                self._consumers[queue] = subprocess.Popen(
                    [sys.executable, "-P", "-m", "edgel_workers.consumer", *arguments],
                    env=child_environment() | {"EDGEL_REDIS_URL": self._keys.broker.url},
                )

    def _let_tasks_finish(self) -> None:
        for consumer in self._consumers.values():
            consumer.terminate()
        deadline = time.monotonic() + SECONDS_TO_FINISH
        with suppress(subprocess.TimeoutExpired):
            for consumer in self._consumers.values():
                consumer.wait(deadline - time.monotonic())

    def _kill_consumers(self) -> None:
        for consumer in self._consumers.values():
            consumer.kill()
            consumer.wait()

"""The runner that only enqueues: workers compute."""

import time
import uuid
from contextlib import suppress

from redis import RedisError

from edgel.errors import JobFailed, Unavailable, UnreadablePicture
from edgel.runners.driver import is_driven
from edgel.runners.read_tasks import ReadTask, Reply, Request, Uploads, from_cache
from edgel.schema.status import QUEUES, Queue, RunnerStatus
from edgel.store.store import Store
from edgel_workers.broker import Broker
from edgel_workers.dispatch import dispatch, refusal_by_all
from edgel_workers.in_flight import room_for
from edgel_workers.leases import claim_to_send
from edgel_workers.presence import HEARTBEAT_SECONDS, live_workers
from edgel_workers.redis_keys import RedisKeys
from edgel_workers.tickets import Ticket

TRIES_PER_TASK = 3
SEARCH_SECONDS = 120
# How long `wait` tolerates an absence of Redis or of all workers.
OUTAGE_SECONDS = 60


class CeleryRunner:
    def __init__(self, url: str) -> None:
        self._broker = Broker(url)
        self._outage_since: dict[int, float] = {}

    def ask(
        self, store: Store, task: ReadTask[Request, Reply], request: Request, uploads: Uploads
    ) -> Reply:
        with self._broker.reaching():
            keys = RedisKeys(self._broker, store)
            if cached := keys.redis.get(keys.key("cache", task.key(store, request))):
                return from_cache(task.reply.from_json(cached))
            self.require(store, "query")
            with room_for(self._broker, sum(map(len, uploads.values())), SEARCH_SECONDS):
                return task.reply.from_json(self._ask_a_worker(keys, task, request, uploads))

    def require(self, store: Store, queue: Queue) -> None:
        # A Redis that was just restarted hears of its workers at their next heartbeat.
        deadline = time.monotonic() + 3 * HEARTBEAT_SECONDS
        with self._broker.reaching():
            while not live_workers(RedisKeys(self._broker, store), queue):
                if time.monotonic() > deadline:
                    raise Unavailable(
                        f"No live worker serves the {queue} queue of the store {store.path}. "
                        "Start one with `edgel worker`, on the same --store and --redis."
                    )
                time.sleep(0.1)

    def start(self, store: Store, job: int) -> None:
        with suppress(RedisError):  # The workers also find the job in the log by themselves.
            dispatch(RedisKeys(self._broker, store))

    def wait(self, store: Store, job: int, seconds: float) -> bool:
        if all(active.id != job for active in store.state().active_jobs):
            return True
        try:
            self.require(store, "index")
            with self._broker.reaching():
                if reason := refusal_by_all(RedisKeys(self._broker, store), job):
                    raise JobFailed(reason)
            self._outage_since.pop(job, None)
        except Unavailable as error:
            since = self._outage_since.setdefault(job, time.monotonic())
            if time.monotonic() - since > OUTAGE_SECONDS:
                self._outage_since.pop(job, None)
                raise Unavailable(f"{error} Job {job} will then go on by itself.") from None
        time.sleep(seconds)
        return False

    def status(self, store: Store) -> RunnerStatus:
        keys = RedisKeys(self._broker, store)
        with self._broker.reaching():
            workers = tuple(live_workers(keys))
            waiting = {queue: keys.waiting(queue) for queue in QUEUES}
        can_index = any("index" in worker.queues for worker in workers)
        jobs = [] if can_index else [job.id for job in store.state().active_jobs]
        interrupted = tuple(job for job in jobs if not is_driven(store, job))
        return RunnerStatus(
            runner="celery", workers=workers, waiting=waiting, interrupted=interrupted
        )

    def _ask_a_worker(
        self, keys: RedisKeys, task: ReadTask[Request, Reply], request: Request, uploads: Uploads
    ) -> str:
        queue: Queue = "query"
        name = uuid.uuid4().hex
        ticket, deadline, tries = Ticket(keys, name), time.monotonic() + SEARCH_SECONDS, 0
        try:
            while time.monotonic() < deadline:
                if claim_to_send(keys, queue, name) and not (tries and ticket.is_answered()):
                    if tries < TRIES_PER_TASK:
                        ticket.open(request.to_json(), uploads)
                        keys.send(queue, task.name, name)
                        tries += 1
                    elif not keys.waiting(queue):  # A queued task may still be run.
                        raise UnreadablePicture("This request crashes every worker that takes it.")
                if reply := ticket.await_reply(1):
                    return reply
                self.require(keys.store, queue)
            raise Unavailable(
                "The workers are too busy to answer. Try again, or add query workers."
            )
        except BaseException:
            with suppress(RedisError):
                ticket.abandon()
            raise

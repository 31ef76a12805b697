"""Sending the steps that the log says are due, a bounded number at a time.

Any process may do this at any moment, so no job depends on one process staying alive.
"""

from itertools import islice

from edgel.errors import JobFailed
from edgel.jobs.lifecycle import fail
from edgel.jobs.steps import Step, due_steps
from edgel.runners.driver import is_driven
from edgel.text import printable
from edgel_workers.leases import claim_to_send
from edgel_workers.presence import live_workers
from edgel_workers.redis_keys import RedisKeys

STEPS_IN_FLIGHT_PER_PROCESS = 2
REFUSAL_SECONDS = 24 * 3600


def lease_name(step: Step) -> str:
    return f"{step.job}-{step.name}"


def dispatch(keys: RedisKeys) -> None:
    store, state = keys.store, keys.store.state()
    jobs = [job for job in state.active_jobs if not is_driven(store, job.id)]
    if not jobs:
        return
    processes = sum(worker.processes for worker in live_workers(keys, "index"))
    window = STEPS_IN_FLIGHT_PER_PROCESS * processes
    room = window * len(jobs) - keys.waiting("index")
    for job in jobs:
        if reason := refusal_by_all(keys, job.id):
            fail(store, job.id, JobFailed(reason))
            continue
        for step in islice(due_steps(job, state), window):
            if room > 0 and claim_to_send(keys, "index", lease_name(step)):
                keys.send("index", step.to_json())
                room -= 1


def decline(keys: RedisKeys, job: int, worker: str, reason: str) -> None:
    """Leave a job to the other workers. It is noted in Redis, as the store may be at fault."""
    key = keys.key("declined", job)
    with keys.redis.pipeline() as pipeline:
        pipeline.hset(key, worker, printable(reason)).expire(key, REFUSAL_SECONDS).execute()


def has_declined(keys: RedisKeys, job: int, worker: str) -> bool:
    return keys.redis.hexists(keys.key("declined", job), worker)


def refusal_by_all(keys: RedisKeys, job: int) -> str | None:
    """Why the job cannot go on, if every live worker has declined it."""
    reasons = keys.redis.hgetall(keys.key("declined", job))
    names = [worker.name for worker in live_workers(keys, "index")] if reasons else []
    if not names or any(name.encode() not in reasons for name in names):
        return None
    return f"No worker can do this job. On {names[0]}: {reasons[names[0].encode()].decode()}"

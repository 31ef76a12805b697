"""A job's files in the store: its plan while it runs, and its result afterwards."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
from xxhash import xxh3_64_hexdigest

from edgel import system
from edgel.errors import NotFound, StoreError
from edgel.jobs.kind import Columns, JobPlan
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel.store.disk import (
    RESERVED_FROM_JOBS_BYTES,
    checksum,
    draft_in,
    publish,
    publish_over,
    reading,
    require_room,
)
from edgel.store.segments.columns import map_columns, map_file, write_columns
from edgel.store.store import Store

Result = TypeVar("Result", bound=Record)

BATCH_BOUNDS = "batch_bounds"
_HOME = "store_path"
# A result is kept while its job is listed, and for at least this long.
RESULT_SECONDS = 2 * 24 * 3600


def folder_of(store: Store, job: int) -> Path:
    """Where a job keeps its working files until it ends."""
    return store.path / "jobs" / str(job)


def write_plan(store: Store, job: Job, plan: JobPlan) -> str:
    """Returns the file's name, which holds its hash."""
    with draft_in(store.path) as draft:
        home = np.frombuffer(bytes(store.path), np.uint8)
        write_columns(draft, {**plan.columns, BATCH_BOUNDS: plan.bounds, _HOME: home})
        name = _plan_name(map_file(draft))
        publish_over(draft, folder_of(store, job.id) / name)
    return name


def read_plan(store: Store, job: Job) -> Columns:
    if not job.plan:
        return {}
    path = folder_of(store, job.id) / job.plan
    with suppress(FileNotFoundError), reading(path):
        if _plan_name(data := map_file(path)) == job.plan:
            return map_columns(path, data)
    raise StoreError(f"The plan {path} is missing or damaged. Start the job again.")


def was_planned_elsewhere(store: Store, plan: Columns) -> bool:
    """True in a store that has since moved, where the plan's paths of uploads are wrong."""
    return bool(plan) and plan[_HOME].tobytes() != bytes(store.path)


def _plan_name(data: memoryview) -> str:
    return f"plan-{xxh3_64_hexdigest(data)}.h5"  # Every batch checks it, so SHA-256 is too slow.


def write_result(store: Store, job: Job, result: Record) -> str:
    """Returns the file's checksum, which is also its name."""
    with draft_in(store.path) as draft:
        require_room(store.path, len(text := result.to_json()) + RESERVED_FROM_JOBS_BYTES)
        draft.write_text(text, encoding="ascii")
        name = checksum(draft)
        publish(draft, result_path(store, job.id, name))
    return name


def read_result(store: Store, job: Job, record: type[Result]) -> Result:
    """What a job that is done left as `Ending.result`."""
    if not job.result:
        raise NotFound(f"Job {job.id} has no result: it is {job.state}.")
    path = result_path(store, job.id, job.result)
    try:
        if checksum(path) != job.result:
            raise StoreError(f"The result {path} is damaged. Search again.")
        return record.from_json(path.read_bytes())
    except FileNotFoundError:
        raise NotFound(f"The result of job {job.id} is no longer kept. Search again.") from None


def has_result(store: Store, job: Job) -> bool:
    with suppress(FileNotFoundError):
        return checksum(result_path(store, job.id, str(job.result))) == job.result
    return False


def sweep_job_files(store: Store) -> None:
    """Delete the working files of jobs that have ended, and old results."""
    folders, results = list(store.path.glob("jobs/*")), list(store.path.glob("results/*"))
    state = store.state()
    active = {str(job.id) for job in state.active_jobs}
    for folder in folders:
        if folder.name not in active:
            shutil.rmtree(folder, ignore_errors=True)
    listed = set(map(str, state.jobs))
    for path in results:
        with suppress(FileNotFoundError):
            old = path.stat().st_mtime < time.time() - RESULT_SECONDS
            if old and path.name.partition("-")[0] not in listed:
                system.delete_unless_open(path)


def result_path(store: Store, job: int, name: str) -> Path:
    return store.path / "results" / f"{job}-{name}.json"

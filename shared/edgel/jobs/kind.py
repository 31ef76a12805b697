"""What a kind of job supplies: `plan`, `batch` and `finish`.

They compute and write segments, and say what to commit. `steps.py` makes the commit, and only if
the step is still due. So any process may run any of them, any number of times.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from edgel.indexing.attempt import Attempt
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel.store.log.state import Commit, SegmentEntry, State
from edgel.store.segments.columns import Array, Rows
from edgel.store.store import Store

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class Work:
    """The context of one attempt at a step."""

    store: Store
    job: Job
    columns: Columns
    """Those of the job's plan, once it has one."""
    attempt: Attempt
    """Records the current item, so that a crash can be traced to it."""
    show_download: Callable[[int, int], None]
    """Reports a model's download: bytes so far, and total bytes."""
    processes: int | None
    """How many will run the job's batches, if that is known."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a step commits together with the job's progress."""

    added: Sequence[SegmentEntry] = ()
    notes: Sequence[str] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    """Added to the job's, as is `postponed`."""
    postponed: int = 0
    is_valid: Callable[[], bool] = lambda: True
    """False repeats the step: a forget has removed what it worked on, which must not come back."""
    commit: Callable[[Job, State], Commit] = lambda job, _: Commit(jobs=(job,))
    """Builds the commit from the updated job and the newest state. It is called again if another
    writer commits first."""


@dataclass(frozen=True, kw_only=True)
class JobPlan(Outcome):
    columns: Columns = field(default_factory=dict)
    """Kept in the store for the batches and the finish."""
    bounds: Array = field(default_factory=lambda: np.zeros(1, np.intp))
    """Batch `n` has the items from `bounds[n]` up to `bounds[n + 1]`."""
    working_in: tuple[str, ...] | None = None
    """The roots in which it has work, if it knows."""


@dataclass(frozen=True, kw_only=True)
class Ending(Outcome):
    result: Record | None = None
    """Kept in the store; see `storage.read_result`."""
    another_round: bool = False
    """Plan again instead of ending, with `Job.round` one higher."""


class Kind(Protocol):
    """A module. `BadInput`, `NotFound` and `EmptyLibrary` fail the job and reach its caller. Any
    other error means that this process cannot do the job, which is then left to other workers."""

    def plan(self, work: Work) -> JobPlan: ...

    def batch(self, work: Work, items: Rows) -> Outcome:
        """Only for a kind whose plans have items."""

    def finish(self, work: Work) -> Ending: ...


def even_bounds(items: int, most: int) -> Array:
    """Batches of `most` items, which shrink towards the end so that all workers finish together."""
    bounds = [0]
    while left := items - bounds[-1]:
        bounds.append(bounds[-1] + min(left, most, max(left // 4, most // 4, 1)))
    return np.array(bounds)

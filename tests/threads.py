"""Runs the local runner's steps in the tests' own process, where the models are loaded already."""

import threading

from edgel.errors import JobFailed
from edgel.jobs.steps import run_step
from edgel.runners.child import reason_for
from edgel.runners.driver import Driver
from edgel.store.store import Store

# A step is written to have a process to itself. A test may hold this to pause every job.
one_step_at_a_time = threading.Lock()
_test_has_ended = threading.Event()


class ChildInThisProcess:
    """Stands in for `Child`, whose start takes longer than the rest of most tests."""

    def __init__(self, store, kind):
        self._store = Store(store.path)

    def run(self, step):
        try:
            with one_step_at_a_time:
                if _test_has_ended.is_set():
                    raise JobFailed("The test has ended.")
                run_step(self._store, step)
        except Exception as error:
            raise JobFailed(reason_for(error)) from None

    def prepare(self):
        pass

    kill = close = prepare


def end_leftover_jobs():
    """Their steps would slow the next test, and run into what it patches."""
    _test_has_ended.set()
    for thread in threading.enumerate():
        if isinstance(thread, Driver):
            thread.join(10)
    _test_has_ended.clear()

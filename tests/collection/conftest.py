import pytest

from edgel import Library
from edgel.jobs.steps import due_steps, run_step
from edgel.runners.local import LocalRunner


class InlineRunner(LocalRunner):
    """Does one step at each wait, in this process. Starting a process would take most of a test."""

    def start(self, store, job):
        pass

    def wait(self, store, job, seconds):
        state = store.state()
        if step := next(due_steps(state.jobs[job], state), None):
            run_step(store, step)
        return not store.state().jobs[job].active


@pytest.fixture
def inline(store):
    return Library(store, runner=InlineRunner())

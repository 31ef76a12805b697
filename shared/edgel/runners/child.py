"""A process that runs steps for its parent, and whose death costs nothing but one try.

The standard pools will not do: one death breaks all their children, forking hangs OpenCV and ONNX
Runtime, and spawning runs the user's script again.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import traceback
from contextlib import suppress

from edgel.errors import EdgelError, JobFailed
from edgel.jobs.steps import Step, run_step
from edgel.store.store import Store

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# glibc otherwise hands each picture's buffers back to the system, and faults them in again.
REUSED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}
INDEXING_NICENESS = 10
FAILED_STARTS_TO_GIVE_UP = 5


class Child:
    def __init__(self, store: Store) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(store.path)]
        self._process: subprocess.Popen[bytes] | None = None
        self._failed_starts = 0

    def run(self, step: Step) -> None:
        """Try a step once. If the process dies, the step stays due."""
        process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(step.to_json().encode() + b"\n")
        if not (reply := process.stdout.readline()):
            self.close()
        elif error := json.loads(reply):
            raise JobFailed(error)

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            with process:
                process.kill()
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        self._process = process = subprocess.Popen(
            self._command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_environment(),
            process_group=0,  # Ctrl-C is for the parent.
        )
        assert process.stdout
        self._failed_starts = 0 if process.stdout.readline() else self._failed_starts + 1
        if self._failed_starts >= FAILED_STARTS_TO_GIVE_UP:
            raise JobFailed("The job's process dies as it starts. It may be short of memory.")
        return process


def child_environment() -> dict[str, str]:
    """For a process that imports what this one does, and computes on one thread."""
    imports = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return os.environ | ONE_THREAD | REUSED_MEMORY | imports


def reason_for(error: Exception) -> str:
    """What to tell the user of an error. An unforeseen one is also printed whole."""
    if isinstance(error, EdgelError):
        return str(error)
    traceback.print_exception(error)
    return f"Unexpected error: {error!r}"


def _serve(store: Store) -> None:
    os.nice(INDEXING_NICENESS)
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # What libraries print must not mix with the replies.
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[lines], daemon=True).start()
    print("ready", file=replies)
    while True:
        error = None
        try:
            run_step(store, Step.from_json(lines.get()))
        except Exception as raised:
            error = reason_for(raised)
        print(json.dumps(error), file=replies)


def _listen(lines: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        lines.put(line)
    os._exit(0)  # The parent is gone.


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        _serve(Store(sys.argv[1]))
    os._exit(0)  # The parent is gone, and closing the pipe would only fail again.

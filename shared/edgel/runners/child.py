"""A subprocess that runs steps. If it crashes, only its current step is repeated.

Python's process pools do not fit: one crash breaks the whole pool, forking hangs OpenCV and ONNX
Runtime, and spawning runs the user's script again.
"""

import gc
import json
import os
import queue
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from typing import TextIO, cast

from edgel import system
from edgel.errors import EdgelError, JobFailed
from edgel.jobs.steps import Step, preload, run_step
from edgel.models import cache
from edgel.runners.spawning import process_for
from edgel.schema.job import JobKind
from edgel.store.store import Store

FAILED_STARTS_TO_GIVE_UP = 5


class Child:
    def __init__(self, store: Store, kind: JobKind) -> None:
        self._store, self._kind = store, kind
        self._process: subprocess.Popen[bytes] | None = None
        self._ready = False
        self._failed_starts = 0

    def prepare(self) -> None:
        """Let the process load now, so that its first step need not wait."""
        self._process = self._process or process_for(self._kind)

    def run(self, step: Step) -> None:
        """Try a step once. If the process dies, the step stays due."""
        if not self._ready:
            self._ready = bool(self._reply_to(json.dumps(str(self._store.path))))
            self._failed_starts = 0 if self._ready else self._failed_starts + 1
        if self._failed_starts >= FAILED_STARTS_TO_GIVE_UP:
            raise JobFailed("The job's process dies as it starts. It may be short of memory.")
        if not (reply := self._reply_to(step.to_json())):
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
            self._process, self._ready = None, False

    def _reply_to(self, line: str) -> bytes:
        """Empty if the process has died."""
        process = self._process = self._process or process_for(self._kind)
        assert process.stdin
        assert process.stdout
        with suppress(OSError):  # A broken pipe, which on Windows has no error of its own.
            process.stdin.write(line.encode() + b"\n")
        return process.stdout.readline()


def reason_for(error: Exception) -> str:
    """What to tell the user of an error. An unforeseen one is also printed whole."""
    if isinstance(error, EdgelError):
        return str(error)
    traceback.print_exception(error)
    return f"Unexpected error: {error!r}"


def _serve(kind: JobKind) -> None:
    system.prepare_process()
    system.run_in_background()
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # What libraries print must not mix with the replies.
    # On Windows, loading a library can hang while another thread waits on the standard input.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests, lines], daemon=True).start()
    with suppress(Exception):  # An import error recurs in the first step, which reports it.
        preload(kind)
    gc.freeze()  # Collections then skip the modules' objects, which are never garbage.
    store = Store(json.loads(lines.get()))
    print("ready", file=replies)
    job = None
    while True:
        error = None
        try:
            step = Step.from_json(lines.get())
            if step.job != job:  # The next pass of indexing, which has other networks.
                job = step.job
                cache.unload()
            run_step(store, step)
        except Exception as raised:
            error = reason_for(raised)
        print(json.dumps(error), file=replies)


def _listen(requests: TextIO, lines: queue.SimpleQueue[str]) -> None:
    for line in requests:
        lines.put(line)
    os._exit(0)  # The parent is gone.


if __name__ == "__main__":
    with suppress(OSError):
        _serve(cast(JobKind, sys.argv[1]))
    os._exit(0)  # The parent is gone, and closing the pipe would only fail again.

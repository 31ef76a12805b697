"""Faults for real Edgel processes. Python loads this at start when PYTHONPATH names its folder."""

import ctypes
import errno
import faulthandler
import os
import signal
import sys
import time
import traceback
from functools import partial
from pathlib import Path

CORE = Path(__file__).parents[2] / "shared/edgel"


def once(name):
    """True for the first process to ask, among all that share FAULT_MARKS."""
    try:
        os.mkdir(os.path.join(os.environ["FAULT_MARKS"], name))
    except FileExistsError:
        return False
    return True


def die_at_each_write():
    """Die once at every place in the code that names or deletes a file of the store."""

    def hook(event, arguments):
        if event in ("os.rename" if os.name == "nt" else "os.link", "os.remove"):
            stack = traceback.extract_stack()
            frames = [f for f in stack if Path(f.filename).is_relative_to(CORE)]
            frames = [f for f in frames if not Path(f.filename).is_relative_to(CORE / "system")]
            # A commit's second copy is written in the same way, whoever commits.
            depth = 3 if any(frame.name == "_mirror" for frame in frames) else 10
            # Windows allows no angle brackets in a name, and "<lambda>" has them.
            place = "-".join(f"{f.name.strip('<>')}{f.lineno}" for f in frames[-depth:])
            if frames and once(place):
                os.kill(os.getpid(), getattr(signal, "SIGKILL", 9))  # On Windows any number kills.

    sys.addaudithook(hook)


def fail_reads_once():
    def hook(event, arguments):
        if event == "open" and "flaky" in str(arguments[0]) and once("flaky"):
            raise OSError(errno.EIO, os.strerror(errno.EIO))

    sys.addaudithook(hook)


def break_the_decoder(pause):
    from edgel.media.file import MediaFile, read_at

    decode, watch, watchdogs = MediaFile.decode, faulthandler.dump_traceback_later, [lambda: None]
    # Only a faulty file is timed. On a busy machine any file may overrun a test's short limit.
    faulthandler.dump_traceback_later = lambda *a, **k: watchdogs.append(partial(watch, *a, **k))

    def faulty(file, *arguments, **options):
        data = read_at(file.stream)
        if (2, None, None) in arguments:
            data = data.removesuffix(b" ON PAGE 2")
        if data.endswith(b"CRASH"):
            ctypes.string_at(0)
        if data.endswith(b"SUSPEND") and once("suspend"):
            watchdogs[-1]()
            os.kill(os.getpid(), signal.SIGSTOP)
            time.sleep(1000)  # The watchdog wakes with this thread, and must be the first.
        if data.endswith(b"HANG"):
            watchdogs[-1]()
            ctypes.PyDLL(None).sleep(1000)  # Holds the interpreter's lock, as a C decoder may.
        if data.startswith(b"\xff\xd8"):  # Not the picture with which a worker warms up.
            time.sleep(pause)
        return decode(file, *arguments, **options)

    MediaFile.decode = faulty


def raise_a_version():
    from edgel.descriptors.color import COLOR

    object.__setattr__(COLOR, "version", COLOR.version + 1)


if "FAULT_DIE_AT_WRITES" in os.environ:
    die_at_each_write()
if "FAULT_FLAKY_READ" in os.environ:
    fail_reads_once()
if "FAULT_DECODER" in os.environ:
    break_the_decoder(float(os.environ["FAULT_DECODER"]))
if "FAULT_NEWER_DESCRIPTOR" in os.environ:
    raise_a_version()

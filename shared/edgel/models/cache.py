"""Converted models: prepared once for a machine, loaded once for a process."""

import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from edgel.errors import ModelUnavailable
from edgel.models import sources
from edgel.models.spec import Model, Progress
from edgel.settings import settings

Loaded = TypeVar("Loaded")

# How often a process that waits for another's download reports its progress.
_POLL_SECONDS = 0.5
_loading = threading.Lock()


def is_prepared(model: Model) -> bool:
    return os.path.exists(settings().cache_dir / model.cache_name)


def prepare(model: Model, progress: Progress = lambda done, total: None) -> Path:
    """The converted model, downloaded and converted now if need be. Raises `ModelUnavailable`.

    Processes that call this together do the work once, and all see its progress. `progress` may
    raise to stop the download, which the next call resumes.
    """
    path = settings().cache_dir / model.cache_name
    if is_prepared(model):
        return path
    from filelock import FileLock, Timeout

    scratch = path.with_suffix(".partial")
    lock = FileLock(path.with_suffix(".lock"), timeout=_POLL_SECONDS)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while not path.exists():
            try:
                with lock:
                    if not path.exists():
                        _convert(model, scratch, path, progress)
            except Timeout:
                progress(sources.downloaded_bytes(model, scratch), model.download_size)
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot keep the model in {path.parent}: {error.strerror}. "
            "Set EDGEL_CACHE_DIR to a folder that can be written."
        ) from error
    return path


def load(model: Model, reader: Callable[[Path], Loaded], part: str = "") -> Loaded:
    """What `reader` makes of the converted model, or of its file `part`, kept for the process."""
    path = prepare(model, _logged_by_tenths(model))
    with _loading, _naming_damage(path):
        return _read(reader, path / part)


def onnx_session(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The graphs are fused already, and looking for more only slows the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _logged_by_tenths(model: Model) -> Progress:
    """A search has no progress bar, and must not seem to hang on a machine without the model."""
    logged: set[int] = set()

    def log(done: int, total: int) -> None:
        if (tenth := 10 * done // total) not in logged:
            logged.add(tenth)
            logging.getLogger(__name__).warning(
                "Downloading %s: %d of %d MB", model.repository, done // 10**6, total // 10**6
            )

    return log


@lru_cache(maxsize=8)
def _read(reader: Callable[[Path], Any], path: Path) -> Any:
    return reader(path)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The errors of ONNX Runtime and SentencePiece share no base class.
        raise ModelUnavailable(
            f"Cannot load the model in {path.parent}. Delete {path.name}, and it is made again."
        ) from error


def _convert(model: Model, scratch: Path, path: Path, progress: Progress) -> None:
    """`scratch` outlasts a failure, so that the download can be resumed."""
    scratch.mkdir(exist_ok=True)
    converted = scratch / path.name
    model.convert(sources.fetch(model, scratch, progress), converted)
    for written in converted.iterdir() if converted.is_dir() else [converted]:
        with written.open("rb") as file:
            os.fsync(file.fileno())
    converted.replace(path)
    shutil.rmtree(scratch)

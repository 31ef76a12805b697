"""The cached network: prepared once for a machine, loaded once for a process."""

import os
import shutil
import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.errors import ModelUnavailable
from edgel.images.picture import Picture
from edgel.models import weights
from edgel.models.shape import GRID, PATCH, VERSION
from edgel.settings import settings

_loading = threading.Lock()


class Tokens(NamedTuple):
    whole: NDArray[np.float32]
    """The class token, of shape `(WIDTH,)`."""
    patches: NDArray[np.float32]
    """The patch tokens of a middle block, row by row, of shape `(GRID², WIDTH)`."""


def prepare() -> Path:
    """The cached graph, made now if need be. Raises `ModelUnavailable`."""
    path = settings().cache_dir / f"dinov2-small-{VERSION}.onnx"
    try:
        if not path.exists():
            _convert(path)
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot keep the model in {path.parent}: {error.strerror}. "
            "Set EDGEL_CACHE_DIR to a folder that can be written."
        ) from error
    return path


def tokens(picture: Picture) -> Tokens:
    """The network's output for one picture, squeezed to a square.

    Never a batch: activations are rounded over all of one, so its pictures would affect each other.
    """
    # The quicker `resized` costs a point of precision here.
    square = cv2.resize(picture.pixels, (GRID * PATCH,) * 2, interpolation=cv2.INTER_AREA)
    patches = square.reshape(GRID, PATCH, GRID, PATCH * 3).swapaxes(1, 2)
    with _loading:
        session = _session(settings().cache_dir)
    whole, midway = session.run(None, {"patches": patches.reshape(1, GRID * GRID, -1)})
    return Tokens(whole.ravel(), midway[0, 1:])


def as_bytes(vector: NDArray[np.float32]) -> NDArray[np.int8]:
    """A vector of which only the direction matters, scaled to fill one byte an entry."""
    return np.rint(vector.ravel() * (127 / np.abs(vector).max())).astype(np.int8)


def _convert(path: Path) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        scratch = path.with_suffix(".partial")
        scratch.mkdir(exist_ok=True)
        try:
            source = weights.fetch(scratch)
            from edgel.models.graph import build

            with (scratch / path.name).open("wb") as file:
                file.write(build(source))
                file.flush()
                os.fsync(file.fileno())
            (scratch / path.name).replace(path)
        finally:
            shutil.rmtree(scratch)


@cache
def _session(cache_dir: Path) -> Any:
    path = prepare()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The graph is fused already, and looking for more only slows the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise ModelUnavailable(
            f"Cannot load the model in {cache_dir} ({error}). "
            f"Delete {path.name}, and it is made again."
        ) from error

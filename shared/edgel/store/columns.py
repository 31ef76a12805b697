"""Columns in an HDF5 file: contiguous, aligned datasets that readers map into memory."""

import errno
import math
import mmap
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

ALIGNMENT = 64
# Leaves room for the commit that records why a job stopped.
RESERVED_BYTES = 1 << 20


@dataclass(frozen=True)
class Stream:
    """A column that is too large to hold, as consecutive chunks of rows."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: Iterable[Array]


def ragged(name: str, values: Sequence[bytes]) -> dict[str, Array]:
    """Byte strings as two columns: all their bytes, and where each starts."""
    return {
        name: np.frombuffer(b"".join(values), np.uint8),
        f"{name}_offsets": np.cumsum([0, *map(len, values)], dtype=np.int64),
    }


def unragged(columns: Mapping[str, Array], name: str, rows: Rows) -> list[bytes]:
    data, offsets = columns[name].data, columns[f"{name}_offsets"]
    spans = zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True)
    return [data[start:end].tobytes() for start, end in spans]


def write_columns(path: Path, columns: Mapping[str, Array | Stream]) -> None:
    # HDF5 recovers badly from a write that fails, so a full disk is best found beforehand.
    size = sum(math.prod(column.shape) * column.dtype.itemsize for column in columns.values())
    if shutil.disk_usage(path.parent).free < size + RESERVED_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    aligned = {"alignment_threshold": 1, "alignment_interval": ALIGNMENT}
    try:
        with h5py.File(path, "x", locking=False, **aligned) as file:
            for name, column in columns.items():
                if not isinstance(column, Stream):
                    file.create_dataset(name, data=column)
                    continue
                dataset, start = file.create_dataset(name, column.shape, column.dtype), 0
                for chunk in column.chunks:
                    dataset[start : start + len(chunk)] = chunk
                    start += len(chunk)
    except RuntimeError as error:
        raise OSError(errno.EIO, str(error)) from error


def map_columns(path: Path) -> dict[str, Array]:
    """Read-only views of every dataset. Processes that map one file share its pages."""
    with path.open("rb") as raw, h5py.File(path, "r", locking=False) as file:
        pages = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ)
        return {
            name: np.ndarray(dataset.shape, dataset.dtype, pages, dataset.id.get_offset() or 0)
            for name, dataset in file.items()
        }

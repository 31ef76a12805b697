"""Columns in an HDF5 file: contiguous, aligned datasets that readers map into memory."""

import errno
import math
import mmap
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from edgel import system
from edgel.store.disk import RESERVED_FROM_JOBS_BYTES, require_room

Array = NDArray[Any]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Values = Array | list[bytes]
"""A column before it is laid out: numbers, or a byte string for each row."""

ALIGNMENT = 64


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
    offsets = columns[f"{name}_offsets"]
    return slices_of(columns[name], offsets[rows], offsets[rows + 1])


def slices_of(column: Array, starts: Rows, stops: Rows) -> list[bytes]:
    data, spans = column.data, zip(starts.tolist(), stops.tolist(), strict=True)
    return [data[start:stop].tobytes() for start, stop in spans]


def write_columns(
    path: Path, columns: Mapping[str, Array | Stream], leave_free: int = RESERVED_FROM_JOBS_BYTES
) -> None:
    # HDF5 recovers badly from a write that fails, so a full disk is best found beforehand.
    size = sum(math.prod(column.shape) * column.dtype.itemsize for column in columns.values())
    require_room(path.parent, size + leave_free)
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


def map_file(path: Path) -> memoryview:
    """A file's bytes, read-only. Processes that map one file share its pages."""
    with system.open_file(path) as file:
        if not os.fstat(file.fileno()).st_size:
            return memoryview(b"")
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def map_columns(path: Path, mapped: memoryview | None = None) -> dict[str, Array]:
    """Read-only views of every dataset."""
    data = mapped or map_file(path)
    with h5py.File(path, "r", locking=False) as file:
        # h5py's low-level handles take a third less time than its datasets.
        return {
            name.decode(): np.ndarray(each.shape, each.dtype, data, each.get_offset() or 0)
            for name in file.id
            for each in [h5py.h5d.open(file.id, name)]
        }

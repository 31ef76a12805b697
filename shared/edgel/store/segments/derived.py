"""Files that follow from one segment alone. One that is missing or damaged is made again.

Each is an `.npy` array or an SQLite database, and ends with the XXH3 hash of all its other bytes.
"""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_digest

from edgel import system
from edgel.errors import StoreError
from edgel.store.disk import RESERVED_BYTES, draft_in, publish_over, reading, require_room
from edgel.store.segments.columns import Array, map_file

HASH_BYTES = 8
_LONGEST_HEADER_BYTES = 10_000


def derived_path(store: Path, segment: str, name: str) -> Path:
    suffix = "" if name.endswith(".sqlite") else ".npy"
    return store / "derived" / f"{Path(segment).stem}.{name}{suffix}"


def derived_stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does; None if the file is missing."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def sound_content(path: Path) -> memoryview | None:
    """The file without its hash, mapped into memory, if it is there and intact."""
    with suppress(FileNotFoundError), reading(path):
        data = map_file(path)
        if xxh3_64_digest(data[:-HASH_BYTES]) == data[-HASH_BYTES:]:
            return data[:-HASH_BYTES]
    return None


def read_derived(path: Path) -> Array | None:
    if (data := sound_content(path)) is None:
        return None
    # `np.load` would open the file again, and on Windows keep it from being replaced.
    header = io.BytesIO(data[:_LONGEST_HEADER_BYTES])
    np.lib.format.read_magic(header)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(header)
    return np.ndarray(shape, dtype, data, header.tell(), order="F" if by_columns else "C")


def write_derived(store: Path, path: Path, values: Array | bytes) -> None:
    """Keep a file if that is possible: a store that is read-only or full is still searched."""
    with suppress(StoreError), draft_in(store) as draft:
        size = len(values) if isinstance(values, bytes) else values.nbytes
        require_room(store, size + RESERVED_BYTES)
        with draft.open("ab") as file:
            if isinstance(values, bytes):
                file.write(values)
            else:
                np.save(file, values)
            file.flush()
            file.write(xxh3_64_digest(map_file(draft)))
        system.free_name(path)
        publish_over(draft, path)

"""What the tests read back from a store."""

import hashlib
import os
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np

from edgel import Library, system
from edgel.descriptors.registry import ALL, SECOND_PASS
from edgel.jobs.requests import request_index
from edgel.schema.root import Root


def begun(library, folder):
    """A job that nobody works on, as a killed command leaves one. It waits for no other."""
    root, others = Root(path=str(folder), model=False), [job.id for job in library.jobs()]
    return request_index(library.store, lambda _: [root], adds_roots=True, unattended=others)


def all_bytes(store):
    """Of every file of the store, to look for traces in."""
    return b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())


def catalogue(library):
    """Each indexed path's id. No path may be listed twice."""
    files = library.browse(limit=10**6).files
    assert len({file.path for file in files}) == len(files)
    return {file.path: file.id for file in files}


def relative(path, folder):
    """With forward slashes on every system."""
    return os.path.relpath(path, folder).replace(os.sep, "/")


def ids_of(paths):
    return {str(path): hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths}


def vectors(library):
    """The bytes of each live picture's descriptors, of both passes."""
    snapshot, found = library.store.snapshot(), {}
    for descriptor in (*ALL, *SECOND_PASS):
        rows = np.flatnonzero(snapshot.live & snapshot.pictures.having(descriptor.key))
        values = snapshot.pictures.take(descriptor.key, rows) if len(rows) else ()
        for picture_id, vector in zip(snapshot.pictures.ids(rows), values, strict=True):
            found[picture_id, descriptor.key] = vector.tobytes()
    return found


def assert_holds(store, paths):
    """The store is sound, and holds these files as they are now, once each."""
    library = Library(store)
    assert catalogue(library) == ids_of(paths)
    assert library.verify().problems == []


def changes(counts):
    return {name: count for name, count in counts.model_dump().items() if count}


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def flip_a_bit(path, random=None):
    """By default one near the end, which in a segment is a value and not HDF5's own."""
    data = bytearray(path.read_bytes())
    place = random.randrange(8 * len(data)) if random else 8 * len(data) - 99
    data[place // 8] ^= 1 << place % 8
    with path.open("r+b") as file:  # Windows lets nobody truncate a file that is mapped.
        file.write(data)


class Killed(BaseException):
    pass


@contextmanager
def killed_at_write(number):
    """Stop this process's work before it gives a file its name, after it has so many times."""
    writes, kills = count(), []

    def dying(function):
        def write(*arguments):
            if next(writes) >= number:
                kills.append(arguments)
                raise Killed
            function(*arguments)

        return write

    naming = patch("edgel.system.give_name", dying(system.give_name))
    with naming, patch("os.replace", dying(os.replace)):
        yield kills

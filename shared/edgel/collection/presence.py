"""What is on the disk now. No file may be called spare for the sake of one that is not."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from edgel.indexing.walk import stamp_of
from edgel.schema.answer import File
from edgel.store.catalogue import Catalogue
from edgel.store.disk import checksum
from edgel.store.keys import path_keys


def intact_paths(catalogue: Catalogue, files: Sequence[File]) -> set[str]:
    """The files that still hold what was indexed."""
    rows = catalogue.find(path_keys(os.fsencode(file.path) for file in files))
    columns = (catalogue.take(name, rows).tolist() for name in ("size", "mtime", "ctime"))
    intact = set()
    for file, stamp in zip(files, zip(*columns, strict=True), strict=True):
        with suppress(OSError):
            now = stamp_of(os.stat(file.path))[:3]
            if now == stamp or (now[0] == file.size and checksum(Path(file.path)) == file.id):
                intact.add(file.path)
    return intact


def once_each(files: Iterable[File]) -> list[File]:
    """Links to folders and bind mounts give one file several paths; the first stands for all."""
    by_entry: dict[tuple[int, int, str], File] = {}
    for file in files:
        folder, name = os.path.split(file.path)
        with suppress(OSError):
            place = os.stat(folder)
            by_entry.setdefault((place.st_dev, place.st_ino, name), file)
    return [*by_entry.values()]

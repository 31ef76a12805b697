"""What is on the disk now. No file may be called spare for the sake of one that is not."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from edgel.schema.answer import File
from edgel.store.catalogue import Catalogue
from edgel.store.unchanged import unchanged_files


def intact_paths(catalogue: Catalogue, files: Sequence[File]) -> set[str]:
    """The files that still hold what was indexed."""
    return {file.path for file in unchanged_files(catalogue, files)}


def once_each(files: Iterable[File]) -> list[File]:
    """Links to folders and bind mounts give one file several paths; the first stands for all."""
    by_entry: dict[tuple[int, int, str], File] = {}
    for file in files:
        folder, name = os.path.split(file.path)
        with suppress(OSError):
            place = os.stat(folder)
            by_entry.setdefault((place.st_dev, place.st_ino, name), file)
    return [*by_entry.values()]

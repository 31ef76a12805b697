"""Gathering into a folder, as copies or as links. Nothing in it is ever replaced."""

import errno
import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from edgel.errors import BadInput
from edgel.gathering.naming import Names
from edgel.gathering.sources import Source, Sources, is_local_file
from edgel.paths import PathLike, absolute, is_within, spelled_as_in
from edgel.schema.gathered import Gathered
from edgel.store.disk import checksum
from edgel.store.store import Store

_ERROR_PRIVILEGE_NOT_HELD = 1314


class TargetFolder:
    def __init__(self, store: Store, folder: PathLike, link: bool) -> None:
        self._path, self._link = _checked(store, folder), link
        self._names, self._unhashed_by_size = Names(), defaultdict(list)
        self._name_by_id: dict[str, str] = {}
        try:
            held = sorted(self._path.iterdir()) if self._path.exists() else []
        except OSError as error:
            raise BadInput(f"Cannot list {self._path}: {error.strerror}.") from error
        for path in held:
            self._names.take(path.name, str(path))
            # A link from an earlier run is no copy.
            if is_local_file(path) and (link or not path.is_symlink()):
                self._unhashed_by_size[path.stat().st_size].append(path)

    def add(self, sources: Sources) -> Gathered:
        added, companions, present, missing = [], [], [], list(sources.missing)
        for source in sources.found:
            if name := self._name_of_content(source):
                present.append(str(self._path / name))
            elif self._put(source.file.path, name := self._names.new(source)):
                added.append(str(self._path / name))
                self._name_by_id[source.file.id] = name
            else:
                missing.append(source.file.path)
                continue
            for its_name, path in self._names.for_companions(source, name).items():
                if self._put(path, its_name):
                    companions.append(str(self._path / its_name))
                else:
                    missing.append(path)
        return Gathered(added=added, companions=companions, present=present, missing=missing)

    def _name_of_content(self, source: Source) -> str | None:
        """A file counts as gathered under whatever name it has here."""
        for path in self._unhashed_by_size.pop(source.file.size, ()):
            with suppress(OSError):
                self._name_by_id.setdefault(checksum(path), path.name)
        return self._name_by_id.get(source.file.id)

    def _put(self, path: str, name: str) -> bool:
        """False if the file cannot be read. A failure to write ends the run."""
        if not os.access(path, os.R_OK):
            return False
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            (_link if self._link else _copy)(path, self._path / name)
        except OSError as error:
            verb = "link" if self._link else "copy"
            cause = error.strerror or error
            raise BadInput(f"Cannot {verb} {path} to {self._path}: {cause}.") from error
        return True


def _checked(store: Store, folder: PathLike) -> Path:
    if not os.fspath(folder):
        raise BadInput("The name of the folder to gather the files in is empty.")
    roots = store.state().roots
    mounts = [mount for root in roots.values() for mount in root.mounts]
    path = absolute(folder)
    for own in (*roots, *mounts, str(store.path)):
        if is_within(path, [absolute(own)]) or is_within(spelled_as_in(roots, folder), [own]):
            raise BadInput(
                f"{folder} lies in {own}, which is part of the library. Choose a folder outside it."
            )
    if os.path.lexists(path) and not os.path.isdir(path):
        raise BadInput(f"{folder} is a file. Name a folder to gather the files in.")
    return Path(path)


def _copy(path: str, target: Path) -> None:
    """The copy gets its name only once it is whole and on disk."""
    with tempfile.TemporaryDirectory(prefix=".edgel-", dir=target.parent) as drafts:
        draft, stat = shutil.copyfile(path, Path(drafts, "draft")), os.stat(path)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        os.utime(draft, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        with suppress(OSError):  # FAT has no permissions.
            shutil.copymode(path, draft)
        # Not a hard link, which would refuse by itself: FAT has none of those either.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, f"another program has just written {target.name}")
        draft.rename(target)


def _link(path: str, target: Path) -> None:
    try:
        target.symlink_to(path)
    except OSError as error:
        # Windows keeps symbolic links for administrators and Developer Mode.
        if getattr(error, "winerror", None) != _ERROR_PRIVILEGE_NOT_HELD:
            raise
        if os.stat(path).st_dev != target.parent.stat().st_dev:
            cause = "a link to another drive needs Developer Mode. Turn that on, or copy the files"
            raise OSError(errno.EXDEV, cause) from error
        target.hardlink_to(path)

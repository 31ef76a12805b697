"""Writes that survive a crash, messages for those that fail, and checksums."""

import errno
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgel.errors import StoreError

_NO_ROOM = "its disk is full. Free some space, and run the command again"
_NO_RIGHT = "it is read-only for this user. Searches still work"
_CAUSES = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EROFS: _NO_RIGHT,
    errno.EACCES: _NO_RIGHT,
}


@contextmanager
def writing_to(store: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise StoreError(f"Cannot write to the store at {store}: {cause}.") from error


@contextmanager
def draft_in(store: Path) -> Iterator[Path]:
    """A temporary name on the store's file system, which is gone afterwards."""
    draft = store / "drafts" / uuid.uuid4().hex
    with writing_to(store):
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path) -> bool:
    """Durably give a finished draft its name. False if that name is taken."""
    _sync(draft)
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        _sync(target.parent.parent)
    try:
        os.link(draft, target)
    except FileExistsError:
        # NFS reports this for a link that it made itself, when its first reply was lost.
        if draft.stat().st_nlink == 1:
            return False
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise
        raise StoreError(
            f"The file system of {target.parent} has no hard links, which the store needs "
            "(FAT and exFAT have none). Choose another place with --store."
        ) from error
    _sync(target.parent)
    return True


def publish_text(store: Path, target: Path, text: str) -> bool:
    with draft_in(store) as draft:
        draft.write_text(text, encoding="ascii")
        return publish(draft, target)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

"""Reading and hashing one file. A small one is read once; a large one is never held whole."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from edgel import media, system
from edgel.errors import MissingDecoder, UnreadablePicture
from edgel.media.file import MediaFile
from edgel.media.formats import check_size, is_pdf_name, is_video_name, refuse_unread
from edgel.media.headers import header_metadata
from edgel.media.metadata import Metadata
from edgel.store.tables.rows import FileRow, FileStatus, Stamp
from edgel.store.unchanged import stamp_of

PASSING_ERRORS = {errno.EIO, errno.ESTALE, errno.EAGAIN, errno.EBUSY, errno.ETIMEDOUT}
PAUSES_SECONDS = (0.05, 0.5)
# A larger file is hashed in pieces, and opened again to be decoded.
MAX_HELD_BYTES = 64 << 20
_PIECE_BYTES = 4 << 20


class Unfinished(Exception):
    """A file that is still being written, and is left to a later job."""


class Content(NamedTuple):
    id: str
    source: bytes | str
    """The file's bytes, or the path of one that is large or has not been read."""
    stamp: Stamp

    def header(self) -> Metadata | None:
        """The metadata of a file that is not in memory, if opening it would read it whole."""
        if isinstance(self.source, str):
            with suppress(OSError), system.open_file(self.source) as file:
                return header_metadata(file)
        return None

    @contextmanager
    def opened(self) -> Iterator[MediaFile]:
        """Raises `Unfinished` on leaving if what was read may not be what was hashed."""
        try:
            with media.open(self.source) as file:
                yield file
        except OSError as error:
            if error.filename != self.source:
                raise
            raise Unfinished from error
        finally:
            if isinstance(self.source, str) and not _has_stamp(self.source, self.stamp):
                raise Unfinished


def read(
    path: bytes, on_progress: Callable[[], None] = lambda: None, known: Content | None = None
) -> Content | FileRow | None:
    """The file's content, or the row that says why not. None if it vanished or is being written.

    `known` is what the catalogue says of the path. A file that still has its stamp is not hashed.
    """
    try:
        if known and (unchanged := _if_unchanged(known)):
            return unchanged
        return _read_patiently(path, on_progress)
    except FileNotFoundError:
        if not os.path.islink(path):
            return None
        return FileRow(path, FileStatus.BROKEN, reason="a link to a file that does not exist")
    except OSError as error:
        return FileRow(path, FileStatus.UNREAD, reason=f"cannot be read: {error.strerror}")


def is_transient(error: Exception) -> bool:
    """Whether another try at the same file may succeed."""
    cause = error.__cause__ or error
    if isinstance(cause, MemoryError) or isinstance(error, MissingDecoder):
        return True
    return isinstance(cause, OSError) and cause.errno in PASSING_ERRORS


def refusal(path: bytes, stamp: Stamp, error: Exception) -> FileRow:
    status = FileStatus.UNREAD if is_transient(error) else FileStatus.BROKEN
    known = isinstance(error, UnreadablePicture)
    reason = str(error) if known else f"cannot be described: {error!r}"
    return FileRow(path, status, stamp, reason=reason)


def _if_unchanged(known: Content) -> Content | None:
    with suppress(OSError):  # Reading it says what is wrong.
        stamp = Stamp(*stamp_of(now := system.stat(known.source)))
        if stamp._replace(inode=0) == known.stamp and not system.is_dataless(now):
            system.open_file(known.source).close()
            return known._replace(stamp=stamp)
    return None


def _read_patiently(path: bytes, on_progress: Callable[[], None]) -> Content | FileRow | None:
    for pause in PAUSES_SECONDS:
        try:
            return _read_once(path, on_progress)
        except OSError as error:
            if error.errno not in PASSING_ERRORS:
                raise
            time.sleep(pause)
    return _read_once(path, on_progress)


def _read_once(path: bytes, on_progress: Callable[[], None]) -> Content | FileRow | None:
    before = system.stat(path)
    stamp = Stamp(*stamp_of(before))
    if system.is_dataless(before):
        return None
    try:
        if not stat.S_ISREG(before.st_mode):
            raise UnreadablePicture("a pipe or a device, not a file")
        refuse_unread(os.path.basename(path))
        if not (is_video_name(path) or is_pdf_name(path)):  # These are read a piece at a time.
            check_size(stamp.size)
    except UnreadablePicture as error:
        return refusal(path, stamp, error)
    with system.open_file(path, buffering=0) as file:
        if stamp.size <= MAX_HELD_BYTES:
            digest = hashlib.sha256(data := file.read())
            content = Content(digest.hexdigest(), data, stamp)
        else:
            digest = hashlib.sha256()
            while piece := file.read(_PIECE_BYTES):
                digest.update(piece)
                on_progress()
            content = Content(digest.hexdigest(), os.fsdecode(path), stamp)
        return content if _has_stamp(file.fileno(), stamp) else None


def _has_stamp(file: str | int, stamp: Stamp) -> bool:
    try:
        return stamp_of(system.stat(file)) == stamp
    except OSError:
        return False

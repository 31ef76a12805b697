"""Uploaded files, which wait on disk until the work that reads them has its turn."""

import re
import shutil
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

from edgel.errors import Unavailable

# A body stays in memory up to this size, which spares ordinary queries the disk.
IN_MEMORY_BYTES = 500_000
CHUNK_BYTES = 1 << 18
# Each takes an open file, or up to `IN_MEMORY_BYTES` of memory.
HELD_QUERIES = 100


class Spool:
    """A request's body in a nameless temporary file, which goes with the last of its uploads."""

    def __init__(self, stream: IO[bytes], lead: bytes = b"") -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        try:
            self._file.write(lead)
            shutil.copyfileobj(stream, self._file, CHUNK_BYTES)
            self._file.flush()
        except OSError as error:
            raise Unavailable(f"The server cannot hold the upload: {error.strerror}.") from error
        self.size = self._file.tell()

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def find_all(self, needle: bytes) -> Iterator[int]:
        pattern, position = re.compile(re.escape(needle)), 0
        while position < self.size:
            start, position = position, position + CHUNK_BYTES
            for match in pattern.finditer(self.read(start, CHUNK_BYTES + len(needle) - 1)):
                position = max(position, start + match.end())
                yield start + match.start()


@dataclass(frozen=True)
class Upload:
    name: str
    body: Spool
    start: int
    size: int

    def read(self) -> bytes:
        return self.body.read(self.start, self.size)


class RecentUploads:
    """Query pictures by id, so that a client sends each once. The least recently used go first."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._uploads: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def keep(self, picture_id: str, upload: Upload) -> None:
        with self._lock:
            self._uploads.pop(picture_id, None)
            self._uploads[picture_id] = upload
            while len(self._uploads) > HELD_QUERIES or self._size() > self._most_bytes:
                del self._uploads[next(iter(self._uploads))]

    def get(self, picture_id: str) -> Upload | None:
        if upload := self._uploads.get(picture_id):
            self.keep(picture_id, upload)
        return upload

    def _size(self) -> int:
        return sum(upload.body.size for upload in self._uploads.values())

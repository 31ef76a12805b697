"""The blocks that files are made of: JPEG segments, PNG and WebP chunks, and ISO boxes."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO

from edgel.media.file import length_of, read_at

JPEG_END = b"\xff\xd9"
TRAILER = b""
"""The kind of the last block, which is whatever follows the picture."""

_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


def jpeg_segments(data: bytes) -> Iterator[tuple[bytes, slice]]:
    """Each marker, and where its contents lie. A file that is cut off has no trailer."""
    at = 0
    while found := _JPEG_MARKER.search(data, at):
        if found[0] == JPEG_END:
            yield TRAILER, slice(found.end(), len(data))
            return
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        yield found[0], slice(found.end() + 2, at)


def chunks(stream: BinaryIO) -> Iterator[tuple[bytes, slice]]:
    """The kind of each chunk of a PNG or WebP file, and where its contents lie."""
    head, length, kind = read_at(stream, 0, 8), length_of(stream), b""
    png = head.startswith(b"\x89PNG")
    at, end = (8, length) if png else (12, min(length, 8 + int.from_bytes(head[4:], "little")))
    while at + 8 <= end and kind != b"IEND":
        header = read_at(stream, at, 8)
        size, kind = struct.unpack(">I4s", header) if png else struct.unpack("<4sI", header)[::-1]
        yield kind, slice(at + 8, min(length, at + 8 + size))
        at += 8 + size + (4 if png else size % 2)
    yield TRAILER, slice(min(at, length), length)


def contents(stream: BinaryIO, where: slice) -> bytes:
    return read_at(stream, where.start, where.stop - where.start)


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the contents of each box of an ISO base media file, without descending."""
    at = 0
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        start = at + 8
        if length == 1:
            length, start = int.from_bytes(data[start : start + 8]), start + 8
        end = max(start, at + length) if length else len(data)
        yield kind, data[start:end]
        at = end


def exif_in_box(box: bytes) -> bytes:
    """The box should start with the offset of its TIFF header, and some writers leave that out."""
    start = re.search(rb"II\*\0|MM\0\*", box)
    return box[start.start() :] if start else b""


def movie_seconds(stream: BinaryIO) -> float:
    """The length in an MP4 or MOV file's header, or 0. It takes a few small reads."""
    at = 0
    while len(header := read_at(stream, at, 16)) == 16:
        length, kind, long_length = struct.unpack(">I4sQ", header)
        if kind == b"moov":
            body = read_at(stream, at, 1024).partition(b"mvhd")[2]
            per_second, ticks = struct.unpack_from(
                ">20xIQ" if body[:1] == b"\1" else ">12xII", body
            )
            return ticks / per_second
        if (step := long_length if length == 1 else length) < 8 or (at := at + step) >> 62:
            break
    return 0

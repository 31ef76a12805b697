"""Metadata from the header alone, for the formats whose decoders read a whole file to open it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from edgel.media.containers import boxes, chunks, contents, exif_in_box
from edgel.media.facts.exif import exif_dates
from edgel.media.file import length_of, mute_metadata_warnings, read_at
from edgel.media.formats import format_of
from edgel.media.images.tiff_tags import may_be_raw, raw_header_metadata, tiff_metadata
from edgel.media.metadata import Metadata, pillow_metadata, tiff_directory

_MOTION_PHOTO = re.compile(rb"Camera:(?:MotionPhoto|MicroVideo)")
_PANASONIC = b"IIU\0"  # Most of its EXIF is in the preview.


def header_metadata(stream: BinaryIO) -> Metadata | None:
    """None if the file has to be opened for it, which for other formats reads little."""
    head = read_at(stream, 0, 1024)
    name = format_of(head)
    mute_metadata_warnings()
    with suppress(Exception):  # The decoder may do better, or else will say what is wrong.
        if name == "WEBP":
            found = {k: contents(stream, at) for k, at in chunks(stream) if k in (b"EXIF", b"XMP ")}
            return pillow_metadata({"exif": found.get(b"EXIF"), "xmp": found.get(b"XMP ")})
        if name in ("HEIF", "AVIF"):
            return _heif_metadata(stream, head)
        if name == "JPEG":
            return _motion_photo_metadata(stream)
        if name == "TIFF" and not may_be_raw(tags := tiff_directory(stream)):
            return None if tags.next else tiff_metadata(stream, tags)  # Pages must be counted.
        if name in ("RAW", "TIFF") and not head.startswith(_PANASONIC):
            metadata = raw_header_metadata(stream)
            return metadata if exif_dates(metadata.exif) else None
    return None


def _motion_photo_metadata(stream: BinaryIO) -> Metadata | None:
    """Opening a JPEG that has a video after it searches the whole file for the picture's end."""
    is_samsung = read_at(stream, length_of(stream) - 4) == b"SEFT"
    stream.seek(0)
    header = JpegImageFile(stream)
    has_video = is_samsung or _MOTION_PHOTO.search(header.info.get("xmp", b""))
    return pillow_metadata(header.info, header) if has_video else None


def _heif_metadata(stream: BinaryIO, head: bytes) -> Metadata:
    """The items that describe the primary picture (ISO/IEC 23008-12). `meta` is the second box."""
    start = int.from_bytes(head[:4])
    size = int.from_bytes(head[start : start + 4])
    if head[start + 4 : start + 8] != b"meta":
        raise ValueError("the header is elsewhere")
    meta = dict(boxes(memoryview(read_at(stream, start + 12, size - 12))))
    places, described = dict(_locations(bytes(meta[b"iloc"]))), _describing_primary(meta)
    found: dict[str, bytes] = {}
    for _, entry in boxes(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
        id_end = 8 if entry[0] > 2 else 6
        item, kind = int.from_bytes(entry[4:id_end]), bytes(entry[id_end + 2 :])
        name = "exif" if kind.startswith(b"Exif") else "xmp" if b"/rdf+xml" in kind else None
        if name and item in described:
            found.setdefault(name, b"".join(read_at(stream, *part) for part in places[item]))
    return pillow_metadata(found | {"exif": exif_in_box(found.get("exif", b""))})


def _describing_primary(meta: dict[bytes, memoryview]) -> set[int]:
    """A depth map or a gain map has XMP of its own."""
    references, primary = meta.get(b"iref", memoryview(bytes(4))), int.from_bytes(meta[b"pitm"][4:])
    width = 4 if references[0] else 2
    return {
        int.from_bytes(body[:width])
        for kind, body in boxes(references[4:])
        for at in range(width + 2, len(body), width)
        if kind == b"cdsc" and int.from_bytes(body[at : at + width]) == primary
    }


def _locations(iloc: bytes) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each item that lies at offsets of the file, with the start and the length of its parts."""
    fields, version = io.BytesIO(iloc[6:]), iloc[0]
    offset_size, length_size, base_size, index_size = *divmod(iloc[4], 16), *divmod(iloc[5], 16)
    id_size = 4 if version > 1 else 2

    def number(size: int) -> int:
        if len(data := fields.read(size)) < size:
            raise ValueError("the box is cut off")
        return int.from_bytes(data)

    for _ in range(number(id_size)):
        item, method, _, base = map(number, (id_size, 2 * bool(version), 2, base_size))
        sizes = index_size * bool(version), offset_size, length_size
        parts = [list(map(number, sizes)) for _ in range(number(2))]
        if not method:
            yield item, [(base + offset, length) for _, offset, length in parts]

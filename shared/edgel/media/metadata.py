"""The EXIF, XMP, IPTC and text that a file holds, in one form for every format.

Viewers pass over damaged metadata, and so does this module.
"""

import datetime
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, NamedTuple

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from edgel.media.facts.exif import Tags, date_by_gps, exif_dates, exif_statement
from edgel.media.facts.iptc import iptc_statement
from edgel.media.facts.png import png_statement
from edgel.media.facts.statement import Statement
from edgel.media.facts.xmp import xmp_statement

IPTC_RESOURCE = 0x0404


class Exif(NamedTuple):
    """EXIF's directories, by tag. A value is decoded when asked for, since cameras write dozens."""

    main: Tags = {}
    photo: Tags = {}
    gps: Tags = {}


class Metadata(NamedTuple):
    orientation: int = 1
    """The turn that the decoded pixels need, as EXIF numbers them from 1 to 8."""
    exif: Exif = Exif()
    xmp: bytes = b""
    photoshop: Mapping[int, Any] = {}
    """Photoshop's image resources, by number. IPTC is among them, wherever the file has it."""
    text: Mapping[str, str] = {}
    """A PNG's text by its keyword, and the `comment` of other formats."""
    container_date: datetime.datetime | None = None
    """When it was taken, for a format that has a place of its own for that."""
    utc_date: datetime.datetime | None = None
    """The same for a video that does not say in which time zone."""
    exif_block: bytes = b""
    """EXIF as it is stored, unless the file itself is laid out as a TIFF."""
    dpi: tuple[float, ...] = ()
    """The resolution across and down, where the format has a place of its own for it."""

    def taken(self) -> datetime.datetime | None:
        """In the photographer's local time."""
        date = next(iter(exif_dates(self.exif)), self.container_date)
        return date or next(iter(xmp_statement(self.xmp).dates), None)

    def statements(self) -> list[Statement]:
        """XMP comes first, since it is what photo managers edit."""
        xmp, iptc = xmp_statement(self.xmp), iptc_statement(self.iptc())
        return [xmp, iptc, png_statement(self.text), exif_statement(self.exif)]

    def dates(self, statements: list[Statement]) -> list[datetime.datetime]:
        """EXIF comes first, since it is what the camera wrote."""
        dates = [*exif_dates(self.exif), *filter(None, [self.container_date])]
        dates += [date for each in statements for date in each.dates]
        return [*dates, *filter(None, [self.utc_date]), *date_by_gps(self.exif)]

    def iptc(self) -> Iterator[tuple[tuple[int, int], bytes]]:
        """Each IPTC value with its record and dataset, such as (2, 25) for a keyword."""
        data, at = self.photoshop.get(IPTC_RESOURCE, b""), 0
        while data[at : at + 1] == b"\x1c" and at + 5 <= len(data):
            record, dataset, size = struct.unpack_from(">BBH", data, at + 1)
            at += 5
            if size & 0x8000:  # The rest counts the bytes of the real size.
                size, at = int.from_bytes(data[at : at + size - 0x8000]), at + size - 0x8000
            if at + size <= len(data):
                yield (record, dataset), data[at : at + size]
            at += size


def pillow_metadata(info: Mapping[Any, Any], image: Image.Image | None = None) -> Metadata:
    """From the keys of Pillow's `info`. The `image` that has it may have parsed its EXIF."""
    if image is None:
        image = Image.Image()
        image.info = {key: value for key, value in info.items() if value}
    exif, orientation = Exif(), 1
    with suppress(Exception):
        main = image.getexif()  # It takes the orientation from XMP where EXIF has none.
        exif = exif_from(main, getattr(main, "fp", None))
        orientation = int(main.get(ExifTags.Base.Orientation, 1))
    comment = bytes_of(info.get("comment")).decode(errors="surrogateescape")
    text = {"comment": comment} if comment else {}
    xmp, block = bytes_of(info.get("xmp")), bytes_of(info.get("exif"))
    resources, dpi = info.get("photoshop", {}), info.get("dpi", ())
    return Metadata(orientation, exif, xmp, resources, text, exif_block=block, dpi=dpi)


def exif_from(main: Tags, stream: IO[bytes] | None) -> Exif:
    """`main`, with the directories that it points to in a TIFF stream."""

    def directory(pointer: int) -> Tags:
        with suppress(Exception):
            if stream and main.get(pointer):
                return tiff_directory(stream, main[pointer], pointer)
        return {}

    return Exif(main, directory(ExifTags.IFD.Exif), directory(ExifTags.IFD.GPSInfo))


def tiff_directory(
    stream: IO[bytes], offset: int | None = None, group: int | None = None
) -> ImageFileDirectory_v2:
    """By default the first. Its `next` is the offset of the one that follows, or 0."""
    stream.seek(0)
    head = stream.read(16)
    # Pillow knows BigTIFF's header only as little-endian, and not the magic numbers of RAW files.
    big = b"+" in head[2:4]
    tags = ImageFileDirectory_v2(
        b"II+\0" + head[4:] if big else b"II*\0" + head[4:8], head[:2], group
    )
    stream.seek(offset or tags.next)
    tags.load(stream)
    return tags


def photoshop_resources(data: bytes) -> dict[int, bytes]:
    """A block of image resources by number. Bare IPTC counts as the resource that holds IPTC."""
    if data.startswith(b"\x1c"):
        return {IPTC_RESOURCE: data}
    found, at = {}, data.find(b"8BIM")
    while at >= 0 and data[at : at + 4] == b"8BIM" and at + 12 <= len(data):
        number, name_length = struct.unpack_from(">HB", data, at + 4)
        at += 12 + name_length - name_length % 2
        size = int.from_bytes(data[at - 4 : at])
        found[number] = data[at : at + size]
        at += size + size % 2
    return found


def bytes_of(value: object) -> bytes:
    """A block of metadata, which a writer may have typed as text."""
    if isinstance(value, str):
        return value.encode(errors="replace")
    return value if isinstance(value, bytes) else b""

"""PNG files. libvips decodes the pixels, and sees no metadata that follows them."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from edgel.media.containers import chunks, contents
from edgel.media.file import read_at
from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band
from edgel.media.images.cicp import Cicp
from edgel.media.images.file import ImageFile
from edgel.media.images.vips import vips_bands, vips_image
from edgel.media.metadata import Metadata, photoshop_resources, pillow_metadata

# For all of a file's text and its profile, once inflated. Editors leave megabytes of history.
_MAX_METADATA_BYTES = 64 << 20
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_PALETTE = 3


class PngFile(ImageFile):
    def _read_header(self, stream: BinaryIO) -> None:
        header = read_at(stream, 16, 13)
        width, height, depth, colors, self._interlaced = struct.unpack(">IIBBxxB", header)
        check_pixels(width, height)
        blocks, text, room = dict[bytes, bytes](), dict[str, bytes](), _MAX_METADATA_BYTES
        for kind, where in chunks(stream):
            if kind in (*_TEXT_CHUNKS, b"iCCP", b"cICP", b"eXIf", b"acTL", b"pHYs") and room > 0:
                with suppress(ValueError, IndexError, zlib.error):
                    keyword, value = _unpacked(kind, contents(stream, where), room)
                    room -= len(value)
                    if kind not in _TEXT_CHUNKS:
                        blocks[kind] = value
                    else:  # A keyword may be repeated.
                        text[keyword] = text[keyword] + b"\n" + value if keyword in text else value
        dpi, code_points = _dpi(blocks.get(b"pHYs", b"")), blocks.get(b"cICP", b"")[:2]
        self.metadata = _metadata(blocks.get(b"eXIf"), text)._replace(dpi=dpi)
        self.stored_size, self.icc = (width, height), blocks.get(b"iCCP")
        self.cicp = Cicp(*code_points) if len(code_points) == 2 else None
        self.held_bytes = width * height * max(8, depth) if self._interlaced else 0
        self.deep, self.palette = depth > 8, colors == _PALETTE
        self.holds_more, self.has_more_frames = self.deep or room <= 0, b"acTL" in blocks

    def bands(self, scale: float) -> Iterator[Band]:
        # An interlaced file is decoded whole: into memory, and not into a temporary file.
        with vips_image("pngload_source", self.stream, memory=bool(self._interlaced)) as image:
            yield from vips_bands(image, scale)


def _unpacked(kind: bytes, body: bytes, limit: int) -> tuple[str, bytes]:
    """A chunk's keyword and its value, which is inflated up to `limit`. Text comes as UTF-8."""
    if kind not in (*_TEXT_CHUNKS, b"iCCP"):
        return "", body
    keyword, _, value = body.partition(b"\0")
    if kind == b"iTXt":
        deflated, (_language, _translation, value) = bool(value[0]), value[2:].split(b"\0", 2)
    elif deflated := kind != b"tEXt":
        value = value[1:]
    if deflated:
        value = zlib.decompressobj().decompress(value, limit)
    if kind != b"iCCP":
        try:  # Two of the chunks should hold Latin-1, and programs write UTF-8 into them too.
            value.decode()
        except UnicodeDecodeError:
            value = value.decode("latin-1").encode()
    return keyword.decode("latin-1"), value


def _dpi(physical: bytes) -> tuple[float, ...]:
    per_metre = len(physical) == 9 and physical[8] == 1
    return tuple(0.0254 * each for each in struct.unpack(">IIx", physical)) if per_metre else ()


def _metadata(exif: bytes | None, text: dict[str, bytes]) -> Metadata:
    """ImageMagick and Exiv2 write EXIF, XMP and IPTC as text: a header, then hexadecimal digits."""

    def raw_profile(name: str) -> bytes:
        with suppress(KeyError, ValueError, IndexError):
            found = bytes.fromhex(text[f"Raw profile type {name}"].split(b"\n", 3)[3].decode())
            del text[f"Raw profile type {name}"]
            return found
        return b""

    as_text, xmp = raw_profile("exif"), text.pop("XML:com.adobe.xmp", b"")
    metadata = pillow_metadata({"exif": exif or as_text, "xmp": xmp})
    if not (exif or as_text):
        metadata = metadata._replace(exif=pillow_metadata({"exif": raw_profile("APP1")}).exif)
    return metadata._replace(
        xmp=xmp or raw_profile("xmp"),
        photoshop=photoshop_resources(raw_profile("8bim"))
        | photoshop_resources(raw_profile("iptc")),
        text={key: value.decode() for key, value in text.items()},
    )

"""JPEG XL files, whose decoder comes with the `formats` extra."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from edgel.media.containers import boxes, exif_in_box
from edgel.media.file import read_at
from edgel.media.formats import check_pixels, optional_decoder
from edgel.media.images.bands import Band, pillow_bands
from edgel.media.images.file import ImageFile
from edgel.media.metadata import pillow_metadata

# libjxl works in planes of floats, and the plugin and Pillow each copy its output.
_BYTES_PER_PIXEL = 24
_MAX_METADATA_BYTES = 64 << 20
_ASPECT_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JxlFile(ImageFile):
    lossy = True

    def _read_header(self, stream: BinaryIO) -> None:
        """The plugin is of no use for it, since that decodes a file as it opens it."""
        blocks = _boxes_of(read_at(stream))
        width, height, orientation = _header(blocks)
        exif, xmp = exif_in_box(_metadata_box(blocks, b"Exif")), _metadata_box(blocks, b"xml ")
        self.metadata = pillow_metadata({"exif": exif, "xmp": xmp})
        # A repacked JPEG is decoded as that JPEG. To any other file libjxl applies the header's
        # orientation, of which the EXIF one is then only a copy.
        repacked = b"jbrd" in blocks
        if orientation != 1 and not repacked:
            self.metadata = self.metadata._replace(orientation=1)
        self.stored_size = (height, width) if orientation > 4 and not repacked else (width, height)
        self.held_bytes, self.holds_more = _BYTES_PER_PIXEL * width * height, not repacked

    def bands(self, scale: float) -> Iterator[Band]:
        plugin = optional_decoder("pillow_jxl.JpegXLImagePlugin", "JPEG XL")
        image = plugin.JXLImageFile(io.BytesIO(read_at(self.stream)))
        self.icc = image.info.get("icc_profile")
        return pillow_bands(image)


def _metadata_box(blocks: dict[bytes, memoryview], kind: bytes) -> bytes:
    if packed := blocks.get(b"brob" + kind):
        brotli = optional_decoder("brotli", "JPEG XL")
        with suppress(brotli.error):
            return brotli.Decompressor().process(
                bytes(packed[4:]), output_buffer_limit=_MAX_METADATA_BYTES
            )
    return bytes(blocks.get(kind, b""))


def _header(blocks: dict[bytes, memoryview]) -> tuple[int, int, int]:
    """Width, height and orientation, from the codestream's first bits (ISO/IEC 18181-1)."""
    codestream = blocks[b"jxlc"] if b"jxlc" in blocks else blocks[b"jxlp"][4:]
    bits = int.from_bytes(codestream[2:16], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height = side()
    ratio = _ASPECT_RATIOS[take(3)]
    width = height * ratio[0] // ratio[1] if ratio else side()
    check_pixels(width, height)
    all_default, extra_fields = take(1), take(1)
    return width, height, 1 + take(3) if extra_fields and not all_default else 1


def _boxes_of(data: bytes) -> dict[bytes, memoryview]:
    """The first box of each type. A compressed one goes by `brob` and the type that it holds."""
    if data.startswith(b"\xff\x0a"):
        return {b"jxlc": memoryview(data)}
    return {
        kind + bytes(body[:4]) if kind == b"brob" else kind: body
        for kind, body in reversed(list(boxes(memoryview(data))))
    }

"""HEIC and JPEG XL, whose decoders come with the `formats` extra."""

import importlib
import io
import struct
from collections.abc import Iterator
from types import ModuleType

import numpy as np
from PIL import Image

from edgel.errors import MissingDecoder
from edgel.images.source import Band, Source, band_rows, check_pixels, whole_source

_JXL_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def _decoder(module: str, name: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingDecoder(
            f'{name} files need the formats extra: run pip install ".[formats]" in Edgel\'s folder'
        ) from error


def heif_source(data: bytes) -> Source:
    """libheif turns the picture upright itself, so its EXIF orientation does not apply."""
    file = _decoder("pillow_heif", "HEIC").open_heif(io.BytesIO(data))
    check_pixels(*file.size)

    def bands(_scale: float) -> Iterator[Band]:
        pixels, step = np.asarray(file), band_rows(file.size[0])
        for top in range(0, len(pixels), step):
            rows = pixels[top : top + step, : file.size[0]]
            band = Image.frombytes(file.mode, (file.size[0], len(rows)), rows.tobytes())
            yield Band(top, top + len(rows), band)

    def exif() -> Image.Exif:
        found = Image.Exif()
        found.load(file.info["exif"])
        return found

    source = Source(file.size, bands, profile=file.info.get("icc_profile"))
    source.read_exif(exif)
    source.orientation = 1
    return source


def jxl_source(data: bytes) -> Source:
    plugin = _decoder("pillow_jxl.JpegXLImagePlugin", "JPEG XL")
    width, height, orientation = _jxl_header(data)
    check_pixels(width, height)  # the plugin decodes as it opens
    image = plugin.JXLImageFile(io.BytesIO(data))
    source = whole_source(image)
    # libjxl applies the header's orientation, of which the EXIF one is then only a copy.
    if orientation != 1 and not image.jpeg:
        source.orientation = 1
    return source


def _jxl_codestream_head(data: bytes) -> bytes:
    if data.startswith(b"\xff\x0a"):
        return data[:16]
    at = 0
    while True:
        length, kind, long_length = struct.unpack_from(">I4sQ", data, at)
        start, length = (at + 16, long_length) if length == 1 else (at + 8, length)
        if kind in (b"jxlc", b"jxlp"):
            start += 4 * (kind == b"jxlp")
            return data[start : start + 16]
        at += max(length, 8)


def _jxl_header(data: bytes) -> tuple[int, int, int]:
    """Width, height and orientation, from the codestream's first bits (ISO/IEC 18181-1)."""
    bits = int.from_bytes(_jxl_codestream_head(data)[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height = side()
    ratio = _JXL_RATIOS[take(3)]
    width = height * ratio[0] // ratio[1] if ratio else side()
    all_default, extra_fields = take(1), take(1)
    return width, height, 1 + take(3) if extra_fields and not all_default else 1

"""PNG files. Very large and 16-bit ones are decoded here, band by band and at full depth."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from edgel.images.source import WHOLE_PIXELS, Band, Source, band_rows, check_pixels, whole_source

_CHANNELS_BY_COLOR_TYPE = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_PIECE_BYTES = 1 << 16

# Editors leave megabytes of history in one text chunk; Pillow's limit on all of them still holds.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def png_source(data: bytes) -> Source:
    header = PngImagePlugin.PngImageFile(io.BytesIO(data))
    width, height, depth, color_type, interlaced = struct.unpack_from(">IIBBxxB", data, 16)
    if interlaced or (depth < 16 and width * height <= WHOLE_PIXELS):
        return whole_source(header)
    check_pixels(width, height)
    channels = _CHANNELS_BY_COLOR_TYPE[color_type]

    def bands(_scale: float) -> Iterator[Band]:
        top = 0
        for rows in _rows(data, header.size, depth * channels):
            pixels = _deep(rows, header) if depth == 16 else _shallow(rows, header)
            yield Band(top, top + len(rows), pixels)
            top += len(rows)

    for exif in _chunks(data, b"eXIf"):
        header.info["exif"] = bytes(exif)
    source = Source(header.size, bands, profile=header.info.get("icc_profile"))
    source.read_exif(lambda: Image.Image.getexif(header))  # PNG's own would decode every row
    return source


def _chunks(data: bytes, kind: bytes) -> Iterator[memoryview]:
    at = 8
    while at + 8 <= len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        if name == kind:
            yield memoryview(data)[at + 8 : at + 8 + length]
        at += length + 12


def _inflated(data: bytes, block: int) -> Iterator[bytearray]:
    """The compressed rows' bytes, `block` at a time."""
    stream, pending = zlib.decompressobj(), bytearray()
    for chunk in _chunks(data, b"IDAT"):
        for start in range(0, len(chunk), _PIECE_BYTES):
            piece: bytes | memoryview = chunk[start : start + _PIECE_BYTES]
            while not stream.eof and (more := stream.decompress(piece, block - len(pending))):
                pending += more
                piece = stream.unconsumed_tail
                if len(pending) == block:
                    yield pending
                    pending = bytearray()
    yield pending


def _rows(data: bytes, size: tuple[int, int], pixel_bits: int) -> Iterator[NDArray[np.uint8]]:
    """Bands of rows as plain bytes, with PNG's filters undone."""
    width, height = size
    row_bytes, pixel_bytes = (width * pixel_bits + 7) // 8, max(1, pixel_bits // 8)
    step = band_rows(width)
    blocks = _inflated(data, step * (row_bytes + 1))
    above = np.zeros(row_bytes, np.uint8)
    # Pillow unfilters up to four bytes a pixel; high and low bytes never mix, so they go apart.
    lanes = 2 if pixel_bytes > 4 else 1
    mode = ("L", "LA", "RGB", "RGBA")[pixel_bytes // lanes - 1]
    for top in range(0, height, step):
        count = min(step, height - top)
        block = np.frombuffer(next(blocks), np.uint8)[: count * (row_bytes + 1)]
        if len(block) < count * (row_bytes + 1):
            raise ValueError("the file is cut short")
        filtered = np.vstack([np.insert(above, 0, 0), block.reshape(count, -1)])
        rows = np.empty((count + 1, row_bytes), np.uint8)
        for lane in range(lanes):
            part = np.hstack([filtered[:, :1], filtered[:, 1 + lane :: lanes]])
            stored = zlib.compress(part.data, 0)
            plain = Image.frombytes(
                mode, (row_bytes // pixel_bytes, count + 1), stored, "zip", mode
            )
            rows[:, lane::lanes] = np.asarray(plain).reshape(count + 1, -1)
        above = rows[-1].copy()
        yield rows[1:]


def _shallow(rows: NDArray[np.uint8], header: PngImagePlugin.PngImageFile) -> Image.Image:
    size = header.width, len(rows)
    band = Image.frombytes(header.mode, size, rows.tobytes(), "raw", header.tile[0].args)
    if header.mode == "P" and header.palette:
        band.putpalette(header.palette.palette)
    band.info = header.info
    return band


def _deep(rows: NDArray[np.uint8], header: PngImagePlugin.PngImageFile) -> NDArray[Any]:
    samples = rows.view(">u2").astype(np.uint16).reshape(len(rows), header.width, -1)
    if (clear := header.info.get("transparency")) is None:
        return samples
    return np.dstack([samples, (samples != clear).any(axis=2) * np.uint16(65535)])

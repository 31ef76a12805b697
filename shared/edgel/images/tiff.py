"""TIFF files. Very large ones and deep color are decoded band by band and at full depth.

Each band is cut out as a small TIFF file of its own, so libtiff still does all the decoding.
"""

import io
import struct
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL import TiffImagePlugin as Tiff

from edgel.images.source import WHOLE_PIXELS, Band, Source, band_rows, check_pixels, whole_source

_RGB, _UNCOMPRESSED, _OLD_JPEG, _SEPARATE_PLANES = 2, 1, 6, 2
_LONG, _BYTES = 4, 7
_FAX_OPTIONS = 292, 293
_DECODING_TAGS = (
    Tiff.IMAGEWIDTH,
    Tiff.BITSPERSAMPLE,
    Tiff.COMPRESSION,
    Tiff.PHOTOMETRIC_INTERPRETATION,
    Tiff.FILLORDER,
    Tiff.SAMPLESPERPIXEL,
    Tiff.PLANAR_CONFIGURATION,
    Tiff.PREDICTOR,
    Tiff.COLORMAP,
    Tiff.TILEWIDTH,
    Tiff.TILELENGTH,
    Tiff.EXTRASAMPLES,
    Tiff.SAMPLEFORMAT,
    Tiff.JPEGTABLES,
    Tiff.YCBCRSUBSAMPLING,
    *_FAX_OPTIONS,
)

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def tiff_source(data: bytes) -> Source:
    file = io.BytesIO(data)
    tags = Tiff.ImageFileDirectory_v2(data[: 16 if b"+" in data[2:4] else 8])
    first_page = tags.next
    file.seek(first_page)
    tags.load(file)
    if Tiff.IMAGEWIDTH not in tags or Tiff.IMAGELENGTH not in tags:
        raise ValueError("its header is missing")
    width, height = tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]
    check_pixels(width, height)
    deep_color = (
        tags.get(Tiff.PHOTOMETRIC_INTERPRETATION) == _RGB
        and max(tags.get(Tiff.BITSPERSAMPLE, [1])) > 8
        and tags.get(Tiff.PLANAR_CONFIGURATION) != _SEPARATE_PLANES
    )
    large = width * height > WHOLE_PIXELS and tags.get(Tiff.COMPRESSION) != _OLD_JPEG
    decode = _with_opencv if deep_color else _with_pillow

    def bands(_scale: float) -> Iterator[Band]:
        for top, bottom, piece in _pieces(data, tags):
            yield Band(top, bottom, decode(piece))

    def exif() -> Image.Exif:
        found = Image.Exif()
        found.bigtiff, found.endian = b"+" in data[2:4], _byte_order(data)
        found.load_from_fp(file, first_page)
        return found

    if not (deep_color or large):
        # Pillow turns a TIFF upright as it loads.
        source = whole_source(_with_pillow(data))
        source.read_exif(exif)
        source.orientation = 1
        return source
    source = Source((width, height), bands, profile=tags.get(Tiff.ICCPROFILE))
    source.read_exif(exif)
    return source


def _byte_order(data: bytes) -> str:
    return "<" if data.startswith(b"II") else ">"


def _with_pillow(data: bytes) -> Image.Image:
    return Tiff.TiffImageFile(io.BytesIO(data))


def _with_opencv(data: bytes) -> NDArray[Any]:
    """Pillow keeps only the high byte of deep color, and reads none in floating point."""
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise ValueError("its samples cannot be decoded")
    return samples[..., [2, 1, 0, 3][: samples.shape[2]]]


def _pieces(data: bytes, tags: Tiff.ImageFileDirectory_v2) -> Iterator[tuple[int, int, bytes]]:
    """The first and last row of each band, and the band as a file."""
    width, height = tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]
    separate = tags.get(Tiff.PLANAR_CONFIGURATION) == _SEPARATE_PLANES
    planes = tags.get(Tiff.SAMPLESPERPIXEL, 1) if separate else 1
    tiled = Tiff.TILEOFFSETS in tags
    offsets_tag = Tiff.TILEOFFSETS if tiled else Tiff.STRIPOFFSETS
    counts_tag = Tiff.TILEBYTECOUNTS if tiled else Tiff.STRIPBYTECOUNTS
    rows = tags[Tiff.TILELENGTH] if tiled else min(height, tags.get(Tiff.ROWSPERSTRIP, height))
    # Plane × row of strips or tiles × column × (offset, length).
    places = np.column_stack([tags[offsets_tag], tags[counts_tag]])
    places = places.reshape(planes, -(-height // rows), -1, 2)
    if rows == height and not tiled and tags.get(Tiff.COMPRESSION, 1) == _UNCOMPRESSED:
        rows, row_bytes = 1, places[0, 0, 0, 1] // height
        starts = places[..., :1] + np.arange(height)[:, None, None] * row_bytes
        places = np.concatenate([starts, np.full_like(starts, row_bytes)], axis=3)

    step = max(1, band_rows(width) // rows)
    for first in range(0, places.shape[1], step):
        top, bottom = first * rows, min(height, (first + step) * rows)
        wanted = places[:, first : first + step].reshape(-1, 2)
        if wanted.sum(axis=1).max() > len(data) or wanted[:, 1].sum() > len(data):
            raise ValueError("the file is cut short")
        fields = {tag: tags[tag] for tag in _DECODING_TAGS if tag in tags}
        fields[Tiff.IMAGELENGTH] = bottom - top
        fields[offsets_tag] = 8 + np.cumsum(wanted[:, 1]) - wanted[:, 1]
        fields[counts_tag] = wanted[:, 1]
        if not tiled:
            fields[Tiff.ROWSPERSTRIP] = rows
        body = b"".join(data[start : start + length] for start, length in wanted)
        yield top, bottom, _file(_byte_order(data), body, fields)


def _file(order: str, body: bytes, fields: dict[int, Any]) -> bytes:
    """A TIFF file: the header, `body` from byte 8, the long values, then the directory."""
    values, entries = b"", []
    for tag, value in sorted(fields.items()):
        raw = isinstance(value, bytes)
        packed = value if raw else np.asarray(value, order + "u4").tobytes()
        kind, count = (_BYTES, len(packed)) if raw else (_LONG, len(packed) // 4)
        if len(packed) > 4:
            packed, values = struct.pack(order + "I", 8 + len(body) + len(values)), values + packed
        entries.append(struct.pack(order + "HHI4s", tag, kind, count, packed))
    prefix = b"II" if order == "<" else b"MM"
    head = struct.pack(order + "2sHI", prefix, 42, 8 + len(body) + len(values))
    return b"".join(
        [head, body, values, struct.pack(order + "H", len(entries)), *entries, bytes(4)]
    )

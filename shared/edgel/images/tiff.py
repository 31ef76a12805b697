"""TIFF files. Very large and deep ones are decoded band by band and at full depth.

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

_WHITE_IS_ZERO, _GRAY, _RGB = 0, 1, 2
_UNCOMPRESSED, _OLD_JPEG = 1, 6
_SEPARATE_PLANES = 2
_SPARE_CHANNEL = 0
_LONG, _BYTES = 4, 7
_BGRA = [2, 1, 0, 3]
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
    big = b"+" in data[2:4]
    # Pillow knows a BigTIFF header only in its little-endian form.
    tags = Tiff.ImageFileDirectory_v2(b"II+\0" + data[4:16] if big else data[:8], data[:2])
    first_page = tags.next
    file.seek(first_page)
    tags.load(file)
    if Tiff.IMAGEWIDTH not in tags or Tiff.IMAGELENGTH not in tags:
        raise ValueError("its header is missing")
    width, height = tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]
    check_pixels(width, height)
    photometric = tags.get(Tiff.PHOTOMETRIC_INTERPRETATION)
    deep = (
        photometric in (_WHITE_IS_ZERO, _GRAY, _RGB) and tags.get(Tiff.BITSPERSAMPLE, [1])[0] > 15
    )
    large = width * height > WHOLE_PIXELS and tags.get(Tiff.COMPRESSION) != _OLD_JPEG

    def bands(_scale: float) -> Iterator[Band]:
        for top, bottom, files in _pieces(data, tags, planes_apart=deep):
            yield Band(top, bottom, _deep(files, tags) if deep else _with_pillow(files[0]))

    def exif() -> Image.Exif:
        found = Image.Exif()
        found.bigtiff, found.endian = big, _byte_order(data)
        found.load_from_fp(file, first_page)
        return found

    if not (deep or large or big):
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


def _deep(files: list[bytes], tags: Tiff.ImageFileDirectory_v2) -> NDArray[Any]:
    """Samples of 16 bits or more. Pillow reads only some kinds, and of color only the high byte."""
    planes = []
    for file in files:
        samples = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise ValueError("its samples cannot be decoded")
        planes.append(samples if samples.ndim == 2 else samples[..., _BGRA[: samples.shape[2]]])
    photometric = tags[Tiff.PHOTOMETRIC_INTERPRETATION]
    has_alpha = tags.get(Tiff.EXTRASAMPLES, [1])[0] != _SPARE_CHANNEL
    joined: NDArray[Any] = np.dstack(planes)[..., : (3 if photometric == _RGB else 1) + has_alpha]
    if photometric == _WHITE_IS_ZERO:
        return -joined if joined.dtype.kind == "f" else ~joined
    return joined


def _pieces(
    data: bytes, tags: Tiff.ImageFileDirectory_v2, planes_apart: bool
) -> Iterator[tuple[int, int, list[bytes]]]:
    """Each band's rows, and the band as one file, or as a gray file for each separate plane."""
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

    fields = {tag: tags[tag] for tag in _DECODING_TAGS if tag in tags}
    if not tiled:
        fields[Tiff.ROWSPERSTRIP] = rows
    file_count = planes if planes_apart else 1
    if file_count > 1:
        fields = {tag: value for tag, value in fields.items() if tag != Tiff.EXTRASAMPLES}
        fields |= {
            tag: tags[tag][0] for tag in (Tiff.BITSPERSAMPLE, Tiff.SAMPLEFORMAT) if tag in tags
        }
        fields |= {Tiff.SAMPLESPERPIXEL: 1, Tiff.PHOTOMETRIC_INTERPRETATION: _GRAY}

    def cut(wanted: NDArray[np.int64], row_count: int) -> bytes:
        lengths = wanted[:, 1]
        if wanted.sum(axis=1).max() > len(data) or lengths.sum() > len(data):
            raise ValueError("the file is cut short")
        body = b"".join(data[start : start + length] for start, length in wanted)
        own = {
            Tiff.IMAGELENGTH: row_count,
            offsets_tag: 8 + lengths.cumsum() - lengths,
            counts_tag: lengths,
        }
        return _file(_byte_order(data), body, fields | own)

    step = max(1, band_rows(width) // rows)
    for first in range(0, places.shape[1], step):
        top, bottom = first * rows, min(height, (first + step) * rows)
        parts = places[:, first : first + step].reshape(file_count, -1, 2)
        yield top, bottom, [cut(part, bottom - top) for part in parts]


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

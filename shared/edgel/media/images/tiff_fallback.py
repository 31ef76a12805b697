"""The TIFF files that libvips cannot read, or misreads. They are decoded whole.

These are Lab, YCbCr outside JPEG, 12-bit and 64-bit samples, tiles in separate planes, the
compressions LZMA, Zstandard and old-style JPEG, and files with an invalid tag.
"""

import struct
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL import TiffImagePlugin as Tiff

from edgel.media.images.bands import Band, band_rows
from edgel.media.images.tiff_tags import (
    BLACK_IS_ZERO,
    RGB,
    WHITE_IS_ZERO,
    Directory,
    extra_is_alpha,
)

_BGRA = [2, 1, 0, 3]
_LONG = 4
_TAGS_OF_EVERY_PLANE = (
    *(Tiff.IMAGEWIDTH, Tiff.IMAGELENGTH, Tiff.BITSPERSAMPLE, Tiff.SAMPLEFORMAT, Tiff.COMPRESSION),
    *(Tiff.PREDICTOR, Tiff.ROWSPERSTRIP, Tiff.TILEWIDTH, Tiff.TILELENGTH),
)
_TAGS_BY_PLANE = (Tiff.STRIPOFFSETS, Tiff.STRIPBYTECOUNTS, Tiff.TILEOFFSETS, Tiff.TILEBYTECOUNTS)

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class TiffImage(Tiff.TiffImageFile):
    def load_prepare(self) -> None:
        """Edgel's limit on pixels has been checked, and stands in for Pillow's in this one file."""
        stored_size = self.tag_v2[Tiff.IMAGEWIDTH], self.tag_v2[Tiff.IMAGELENGTH]
        self.im = Image.new(self.mode, stored_size, None).im
        super().load_prepare()


def deep_bands(data: bytes, tags: Directory) -> Iterator[Band]:
    samples, step = _deep_samples(data, tags), band_rows(tags[Tiff.IMAGEWIDTH])
    for top in range(0, tags[Tiff.IMAGELENGTH], step):
        rows = samples[top : top + step]
        yield Band(top, top + len(rows), rows)


def _deep_samples(data: bytes, tags: Directory) -> NDArray[Any]:
    """Through OpenCV, since Pillow reads few deep kinds, and of color only the high byte."""
    planar = tags.get(Tiff.PLANAR_CONFIGURATION, 1) != 1
    plane_count = tags.get(Tiff.SAMPLESPERPIXEL, 1) if planar else 1
    planes = []
    for plane in range(plane_count):
        file = _plane_as_file(data, tags, plane, plane_count)
        samples = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise ValueError("its samples cannot be decoded")
        planes.append(samples if samples.ndim == 2 else samples[..., _BGRA[: samples.shape[2]]])
    photometric = tags[Tiff.PHOTOMETRIC_INTERPRETATION]
    channels = (3 if photometric == RGB else 1) + extra_is_alpha(tags)
    joined: NDArray[Any] = np.dstack(planes)[..., :channels]
    if photometric == WHITE_IS_ZERO:
        return -joined if joined.dtype.kind == "f" else ~joined
    return joined


def _plane_as_file(data: bytes, tags: Directory, plane: int, plane_count: int) -> bytes:
    """The file with a new directory, of one plane. OpenCV jumbles several, and turns pictures."""
    fields = {tag: np.ravel(tags[tag])[:1] for tag in _TAGS_OF_EVERY_PLANE if tag in tags}
    channels = tags.get(Tiff.SAMPLESPERPIXEL, 1) // plane_count
    fields[Tiff.SAMPLESPERPIXEL] = np.array([channels])
    fields[Tiff.PHOTOMETRIC_INTERPRETATION] = np.array([RGB if channels > 2 else BLACK_IS_ZERO])
    for tag in set(_TAGS_BY_PLANE) & set(tags):
        fields[tag] = np.reshape(tags[tag], (plane_count, -1))[plane]
    order, values, entries = "<" if data.startswith(b"II") else ">", b"", b""
    for tag, numbers in sorted(fields.items()):
        packed = numbers.astype(order + "u4").tobytes()
        if len(packed) > 4:
            packed, values = struct.pack(order + "I", len(data) + len(values)), values + packed
        entries += struct.pack(order + "HHI4s", tag, _LONG, len(numbers), packed)
    head = data[:2] + struct.pack(order + "HI", 42, len(data) + len(values))
    return b"".join(
        [head, data[8:], values, struct.pack(order + "H", len(fields)), entries, bytes(4)]
    )

"""Reading pixels from libvips, which decodes and reduces a picture a few rows at a time."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pyvips
from numpy.typing import NDArray
from PIL import Image

from edgel.media.file import read_at
from edgel.media.images.bands import Band, Samples, band_rows
from edgel.media.images.shrink import premultiplied, reduction_factor

# The pixels of the file that one fetch covers. More leave the processor's cache; fewer cost calls.
_FETCH_PIXELS = 250_000
_DTYPES = {
    "uchar": np.uint8,
    "char": np.int8,
    "ushort": np.uint16,
    "short": np.int16,
    "uint": np.uint32,
    "int": np.int32,
    "float": np.float32,
}

# Its cache of operations would keep every file's bytes and pixels alive.
pyvips.cache_set_max(0)


@contextmanager
def vips_image(loader: str, stream: BinaryIO, **options: Any) -> Iterator[pyvips.Image]:
    """libvips reads a file on disk itself, a piece at a time. Other streams are read whole."""
    name = getattr(stream, "name", None)
    if type(stream) in (io.BufferedReader, io.FileIO) and isinstance(name, str | bytes):
        source = pyvips.Source.new_from_file(os.fsencode(name))
    else:
        source = pyvips.Source.new_from_memory(read_at(stream))
    # Decoding is lazy, and the image does not keep the source's bytes alive. This frame does.
    yield pyvips.Operation.call(loader, source, access="sequential", fail_on="error", **options)


def vips_bands(image: pyvips.Image, scale: float, cmyk: bool = False) -> Iterator[Band]:
    """The bands of an image that is gray or RGB, perhaps with alpha, or else 8-bit CMYK."""
    height, width = image.height, image.width
    has_alpha = image.bands in (2, 4) and not cmyk
    eight_bits = image.format == "uchar"
    # Floats may hold NaN, and deep alpha needs floats: `as_floats` must see those at full size.
    reducible = eight_bits or (image.format == "ushort" and not has_alpha)
    factor = min(reduction_factor(1 / (2 * scale)), width, height) if reducible else 1
    premultiplying = eight_bits and has_alpha and factor > 1
    if premultiplying:
        strips = _premultiplied_strips(image, factor)
    else:
        reduced = image.shrink(factor, factor, ceil=True) if factor > 1 else image
        strips = _strips(reduced, _FETCH_PIXELS // (width * factor))
    top, waiting, step = 0, [], band_rows(width // factor)
    for strip in strips:
        waiting.append(strip)
        rows = len(waiting[0]) * (len(waiting) - 1) + len(strip)
        bottom = min(height, top + rows * factor)
        if rows >= step or bottom == height:
            values = np.concatenate(waiting)
            yield Band(top, bottom, Samples(values, cmyk) if cmyk or premultiplying else values)
            top, waiting = bottom, []


def _strips(image: pyvips.Image, rows: int) -> Iterator[NDArray[Any]]:
    # A region computes in the calling thread, so libvips starts no threads of its own.
    region, rows = pyvips.Region.new(image), max(1, rows)
    width, height, channels, dtype = image.width, image.height, image.bands, _DTYPES[image.format]
    for top in range(0, height, rows):
        fetched = region.fetch(0, top, width, min(rows, height - top))
        yield np.frombuffer(fetched, dtype).reshape(-1, width, channels)


def _premultiplied_strips(image: pyvips.Image, factor: int) -> Iterator[NDArray[Any]]:
    """Reduced RGBA. libvips premultiplies in floats, which takes several times as long."""
    for strip in _strips(image, factor * max(1, _FETCH_PIXELS // (image.width * factor))):
        rgba = premultiplied(strip)
        # As RGBX, Pillow maps the array and leaves the fourth channel as it is.
        mapped = Image.frombuffer("RGBX", rgba.shape[1::-1], rgba, "raw", "RGBX", 0, 1)
        yield np.asarray(mapped.reduce(factor))

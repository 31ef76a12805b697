"""From the bands of a picture, in any mode, to one small array."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edgel.media.images.bands import Band, Box, Samples
from edgel.media.picture import resized, scaled_span

# Below this factor, a box filter before the resizing costs more time than it saves.
_MIN_REDUCTION = 3


def shrink(bands: Iterable[Band], width: int, box: Box, size: tuple[int, int]) -> Samples:
    """The part `box` of a picture `width` pixels wide, at no more than `size`."""
    left, top, right, bottom = box
    parts, cmyk = [], False
    for band in bands:
        first, last = max(top, band.top), min(bottom, band.bottom)
        start, stop = (round((row - top) * size[1] / (bottom - top)) for row in (first, last))
        if stop <= start:
            continue
        values, cmyk = _samples(band.pixels, (right - left) / size[0] / width)
        factor = len(values) / (band.bottom - band.top)
        rows = scaled_span(first - band.top, last - band.top, factor)
        values = values[rows, scaled_span(left, right, values.shape[1] / width)]
        part = min(size[0], values.shape[1]), min(stop - start, len(values))
        parts.append(np.atleast_3d(resized(values, part)))
    return Samples(parts[0] if len(parts) == 1 else np.concatenate(parts), cmyk)


def reduction_factor(ratio: float) -> int:
    """The side of the box filter for a picture `ratio` times as large as wanted; 1 for none."""
    return int(ratio) if ratio >= _MIN_REDUCTION else 1


def _samples(pixels: Image.Image | Samples | NDArray[Any], step: float) -> Samples:
    """One pixel of the final picture will span the fraction `step` of the band's width."""
    if isinstance(pixels, Samples):
        return pixels
    if isinstance(pixels, np.ndarray):
        if pixels.dtype != np.uint8:
            return Samples(as_floats(pixels))
        return Samples(premultiplied(pixels) if pixels.shape[2] in (2, 4) else pixels)
    if pixels.mode.startswith(("I", "F")):
        return Samples(as_floats(np.asarray(pixels)))
    if pixels.has_transparency_data:
        pixels = (pixels if pixels.mode == "RGBA" else pixels.convert("RGBA")).convert("RGBa")
    elif pixels.mode not in ("L", "RGB", "CMYK"):
        pixels = pixels.convert("L" if pixels.mode == "1" else "RGB")
    # Pillow reduces several times as quickly as it copies into an array.
    factor = reduction_factor(step * pixels.width)
    return Samples(
        np.asarray(pixels.reduce(factor) if factor > 1 else pixels), pixels.mode == "CMYK"
    )


def premultiplied(pixels: NDArray[Any]) -> NDArray[Any]:
    """8-bit gray or RGB with alpha, as premultiplied RGBA."""
    rgba = pixels if pixels.shape[2] == 4 else pixels.take([0, 0, 0, 1], axis=2)
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)


def as_floats(samples: NDArray[Any]) -> NDArray[np.float32]:
    """Gray or RGB samples of any type, perhaps with alpha, as `Samples` holds deep values."""
    with np.errstate(over="ignore"):
        values = np.atleast_3d(samples.astype(np.float32))
    if samples.dtype.kind == "f":
        # Scientific files mark missing samples with NaN, or with the type's extremes.
        values[~(np.abs(values) < 1e30)] = 0
    if values.shape[2] in (2, 4):
        opaque = np.iinfo(samples.dtype).max if samples.dtype.kind == "u" else 1
        values[..., -1] = np.clip(values[..., -1] / opaque, 0, 1)
        values[..., :-1] *= values[..., -1:]
    return values

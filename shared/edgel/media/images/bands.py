"""A picture's pixels as decoders give them: a band of rows at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edgel.media.picture import Pixels

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

# Larger bands take more memory; smaller ones give more seams, as each is resized on its own.
BAND_PIXELS = 4_000_000


class Samples(NamedTuple):
    """`values` has shape `(H, W, channels)`: uint8, or float32 for a deeper picture.

    The channels are gray, RGB or CMYK. Two channels, and four that are not CMYK, end in alpha
    and are premultiplied. A deep picture's alpha runs from 0 to 1.
    """

    values: NDArray[Any]
    cmyk: bool = False

    @property
    def has_alpha(self) -> bool:
        return self.values.shape[2] in (2, 4) and not self.cmyk


class Band(NamedTuple):
    """Rows `top` to `bottom` of the picture as it is stored, at full or reduced size."""

    top: int
    bottom: int
    pixels: Image.Image | Samples | NDArray[Any]
    """An array has the file's own samples: gray or RGB of any type, perhaps with plain alpha."""


def band_rows(width: int) -> int:
    return max(1, BAND_PIXELS // width)


def pillow_bands(image: Image.Image, crop: Box | None = None) -> Iterator[Band]:
    left, first, right, last = crop or (0, 0, *image.size)
    height, step = last - first, band_rows(right - left)
    image.load()
    if image.mode in ("L", "RGB") and not image.has_transparency_data and not crop:
        yield Band(0, height, image)
        return
    # Converting band by band spares a second and third copy of the whole picture.
    for top in range(0, height, step):
        bottom = min(height, top + step)
        yield Band(top, bottom, image.crop((left, first + top, right, first + bottom)))


def stored_pixels(bands: Iterable[Band]) -> Pixels:
    """RGB with no profile applied, or RGBA if any pixel is transparent. Of 16 bits, the high 8."""
    parts = [_rgb_or_rgba(band) for band in bands]
    pixels = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return pixels[..., :3] if pixels[..., 3:].min(initial=255) == 255 else pixels


def _rgb_or_rgba(band: Band) -> Pixels:
    pixels = band.pixels
    if isinstance(pixels, Samples):
        values = pixels.values
        pixels = Image.frombytes("CMYK", values.shape[1::-1], values) if pixels.cmyk else values
    if isinstance(pixels, Image.Image) and not pixels.mode.startswith(("I", "F")):
        pixels = pixels.convert("RGBA" if pixels.has_transparency_data else "RGB")
    values = np.atleast_3d(np.asarray(pixels))
    if values.dtype.kind != "u" or values.itemsize > 2:
        raise ValueError("its samples have no fixed range")
    if values.itemsize == 2:
        values = (values >> 8).astype(np.uint8)
    channels = values.shape[2]
    return values if channels > 2 else values.take([0, 0, 0, 1][: channels + 2], axis=2)

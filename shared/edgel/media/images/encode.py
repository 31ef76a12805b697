"""Pictures held in memory, as the bytes of a file that `load` reads."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from edgel.errors import UnreadablePicture
from edgel.media.images.bands import Samples
from edgel.media.images.render import render
from edgel.media.images.shrink import as_floats

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
_TIFF_MODES = ("I", "I;16L", "F", "CMYK", "LAB", "PA")


def as_bytes(image: Image.Image | NDArray[Any]) -> bytes:
    """An uncompressed file that keeps the picture's orientation, profile and transparency.

    An array has the shape `(H, W)`, or `(H, W, channels)` for gray or RGB and perhaps alpha.
    """
    if not isinstance(image, Image.Image):
        image = _from_array(np.asarray(image))
    if 0 in image.size:
        raise UnreadablePicture("the picture has no pixels")
    try:
        image.load()
    except (OSError, ValueError) as error:
        raise UnreadablePicture(f"the picture cannot be decoded ({error})") from error
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    if image.mode not in _PNG_MODES + _TIFF_MODES:
        image = image.convert({"La": "LA", "RGBa": "RGBA"}.get(image.mode, "RGB"))
    out = io.BytesIO()
    if image.mode in _PNG_MODES:
        image.save(out, "PNG", compress_level=0, exif=exif)
    else:
        image.save(out, "TIFF", compression="raw", exif=exif)
    return out.getvalue()


def _from_array(array: NDArray[Any]) -> Image.Image:
    samples = np.atleast_3d(array)
    if array.ndim not in (2, 3) or samples.shape[2] > 4 or not array.size:
        raise UnreadablePicture(
            f"an array of shape {array.shape} is not a picture: "
            "give height × width, with up to four channels last"
        )
    if array.dtype.kind not in "buif":
        raise UnreadablePicture(f"an array of {array.dtype} is not a picture: give numbers")
    if array.dtype == np.uint8:
        return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
    deep = Samples(as_floats(samples))
    return Image.fromarray(render(deep, deep))

"""Thumbnails."""

import io

from PIL import Image

from edgel.images.picture import WORKING_SIDE, Picture, working_pixels

QUALITY = 75


def thumbnail(picture: Picture) -> bytes:
    """A JPEG with a longer side of at most 256 pixels. Small pictures are not enlarged."""
    small = max(picture.pixels.shape[:2]) <= WORKING_SIDE
    out = io.BytesIO()
    pixels = picture.pixels if small else picture.view(working_pixels)
    Image.fromarray(pixels).save(out, "JPEG", quality=QUALITY)
    return out.getvalue()

"""Thumbnails."""

import simplejpeg

from edgel.images.picture import WORKING_SIDE, Picture, working_pixels

QUALITY = 75


def thumbnail(picture: Picture) -> bytes:
    """A JPEG with a longer side of at most 256 pixels. Small pictures are not enlarged."""
    small = max(picture.pixels.shape[:2]) <= WORKING_SIDE
    pixels = picture.pixels if small else picture.view(working_pixels)
    return simplejpeg.encode_jpeg(pixels, QUALITY, colorsubsampling="420")

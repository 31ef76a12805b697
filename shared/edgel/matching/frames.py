"""Telling two frames of a still scene apart without decoding them whole."""

import io
import struct
from dataclasses import replace

import numpy as np
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from edgel.matching.original import jpeg_settings
from edgel.matching.recompression import BLOCK, recompressed

# In pixels. Where so small a corner is equal, as a clock's black bar is, the whole files decide.
CORNER = 256, 32
_ROWS = CORNER[1] + BLOCK


def are_two_frames(data: bytes, other: bytes) -> bool:
    """True for JPEGs of one size and quality of which neither was saved from the other."""
    try:
        files = JpegImageFile(io.BytesIO(data)), JpegImageFile(io.BytesIO(other))
        settings, its_settings = map(jpeg_settings, files)
        if files[0].size != files[1].size or settings != its_settings or files[0].height <= _ROWS:
            return False
        one, two = _corner(data, files[0].size), _corner(other, files[1].size)
    except (OSError, ValueError, SyntaxError):
        return False
    as_stored = replace(settings, orientation=1)
    return not (
        _are_equal(one, two)
        or _are_equal(recompressed(one, as_stored), two)
        or _are_equal(recompressed(two, as_stored), one)
    )


def _corner(data: bytes, size: tuple[int, int]) -> Image.Image:
    """The decoder stops early when the header gives a lower height."""
    whole, strip = (struct.pack(">BHH", 8, height, size[0]) for height in (size[1], _ROWS))
    rows = simplejpeg.decode_jpeg(data.replace(whole, strip, 1), strict=False)
    return Image.fromarray(rows[: CORNER[1], : CORNER[0]])


def _are_equal(one: Image.Image, other: Image.Image) -> bool:
    # The last row and column lack the neighbours from which the decoder takes color.
    return np.array_equal(np.asarray(one)[:-1, :-1], np.asarray(other)[:-1, :-1])

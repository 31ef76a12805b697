"""AVIF files. Pillow decodes them, and leaves out the crop box and the HDR color space."""

import struct
from typing import BinaryIO

from PIL.AvifImagePlugin import AvifImageFile

from edgel.media.file import read_at
from edgel.media.images.bands import Box
from edgel.media.images.isobmff import nclx_of, primary_properties
from edgel.media.images.pillow import PillowFile

# The decoder's planes at up to 16 bits, its RGBA output, and two copies that Pillow makes.
_BYTES_PER_PIXEL = 20
_HIGH_BIT_DEPTH = 0x40


class AvifFile(PillowFile):
    lossy = True

    def _read_header(self, stream: BinaryIO) -> None:
        image, data = AvifImageFile(stream), read_at(stream)
        properties = primary_properties(data)
        clap = dict(properties).get(b"clap")
        self._adopt(image, _BYTES_PER_PIXEL, _clean_aperture(clap, image.size) if clap else None)
        self.cicp = nclx_of(properties)
        self.holds_more |= bool(data[data.find(b"av1C") + 6] & _HIGH_BIT_DEPTH)


def _clean_aperture(clap: memoryview, size: tuple[int, int]) -> Box | None:
    """The crop box, which applies before any rotation. None if it is not a valid one.

    It is four fractions: a width, a height, and the offsets of its centre from the picture's.
    """
    numbers = struct.unpack_from(">IIIIiIiI", clap)
    if not all(numbers[1::2]):
        return None
    width, height, dx, dy = (n / d for n, d in zip(numbers[::2], numbers[1::2], strict=True))
    left, top = int((size[0] - width) / 2 + dx), int((size[1] - height) / 2 + dy)
    right, bottom = left + round(width), top + round(height)
    inside = 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
    return (left, top, right, bottom) if inside else None

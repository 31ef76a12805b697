"""The one way from a file's bytes to a picture, for indexing and for queries."""

import io
import warnings
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from edgel.errors import BadInput, EdgelError, TooLarge, UnreadablePicture
from edgel.images.extra import heif_source, jxl_source
from edgel.images.formats import format_of
from edgel.images.jpeg import jpeg_source
from edgel.images.picture import WORKING_SIDE, Picture, Pixels, scaled
from edgel.images.png import png_source
from edgel.images.render import render
from edgel.images.shrink import Box, Samples, shrink
from edgel.images.source import Source, whole_source
from edgel.images.tiff import tiff_source
from edgel.settings import settings

Region = tuple[int, int, int, int]

SHORTER_SIDE = 192
LONGEST_SIDE = 1024

_OPENERS: dict[str, Callable[[bytes], Source]] = {
    "JPEG": jpeg_source,
    "PNG": png_source,
    "TIFF": tiff_source,
    "HEIF": heif_source,
    "JXL": jxl_source,
}
# What makes each EXIF orientation upright, in order: swap the axes, mirror x, mirror y.
_STEPS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
_DECODER_MODULES = r"PIL\.|edgel\.images\."


def check_size(byte_count: int) -> None:
    limit = settings().max_file_megabytes
    if byte_count > limit * 1e6:
        raise TooLarge(
            f"the file has {byte_count / 1e6:g} MB, and the limit is {limit:g} MB "
            "(EDGEL_MAX_FILE_MEGABYTES)"
        )


def load(data: bytes, region: Region | None = None) -> Picture:
    """The picture in `data` as a viewer shows it, reduced to what the descriptors need.

    `region` is x, y, width and height in the full upright picture's pixels; what lies outside
    the picture is left out. The format is told from the bytes alone.
    """
    check_size(len(data))
    if not data:
        raise UnreadablePicture("the file is empty")
    if not (name := format_of(data[:64])):
        raise UnreadablePicture("not a picture in a format that Edgel reads")
    _prepare_pillow()
    try:
        if name in _OPENERS:
            return _decode(_OPENERS[name](data), region)
        return _decode(whole_source(Image.open(io.BytesIO(data), formats=[name])), region)
    except EdgelError:
        raise
    except Image.DecompressionBombError as error:
        raise TooLarge("the picture has more pixels than EDGEL_MAX_MEGAPIXELS allows") from error
    except MemoryError as error:
        raise TooLarge("there is not enough memory to decode the picture") from error
    except Exception as error:  # each decoder has errors of its own, and raises others besides
        plain = type(error) in (OSError, ValueError, SyntaxError) and str(error)
        cause = f" ({plain.strip().splitlines()[0]})" if plain else ""
        raise UnreadablePicture(f"a damaged or unsupported {name} file{cause}") from error


def _prepare_pillow() -> None:
    """Raise Pillow's pixel limit to ours, and mute its warnings about flawed metadata.

    Both are settings of the process: `warnings.catch_warnings` is not safe in threads.
    """
    if Image.MAX_IMAGE_PIXELS:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, int(settings().max_megapixels * 1e6))
    if not any(
        getattr(rule[3], "pattern", "") == _DECODER_MODULES for rule in warnings.filters[:1]
    ):
        warnings.filterwarnings("ignore", module=_DECODER_MODULES)


def _decode(source: Source, region: Region | None) -> Picture:
    swap, mirror_x, mirror_y = _STEPS.get(source.orientation, (False, False, False))
    width, height = source.size[::-1] if swap else source.size
    everything = (0, 0, *source.size)
    box = everything
    if region:
        x, y, region_width, region_height = region
        left, right = _span(x, region_width, width, mirror_x)
        top, bottom = _span(y, region_height, height, mirror_y)
        if right <= left or bottom <= top:
            raise BadInput(f"the region lies outside the picture, which is {width} × {height}")
        box = (top, left, bottom, right) if swap else (left, top, right, bottom)

    part = whole = _samples(source, box)
    if box != everything and (part.has_alpha or part.values.dtype != np.uint8):
        whole = _samples(source, everything)
    pixels = _upright(render(part, whole, source.profile), swap, mirror_x, mirror_y)
    return Picture(pixels, width, height, source.taken, source.truncated)


def _span(start: int, length: int, limit: int, mirrored: bool) -> tuple[int, int]:
    first, last = max(0, start), min(limit, start + length)
    return (limit - last, limit - first) if mirrored else (first, last)


def _samples(source: Source, box: Box) -> Samples:
    """The box at between once and twice the size that is needed, or at full size if smaller."""
    size = box[2] - box[0], box[3] - box[1]
    needed = max(WORKING_SIDE / max(size), min(SHORTER_SIDE / min(size), LONGEST_SIDE / max(size)))
    return shrink(source.bands(needed), source.size[0], box, scaled(size, min(1, 2 * needed)))


def _upright(pixels: Pixels, swap: bool, mirror_x: bool, mirror_y: bool) -> Pixels:
    if swap:
        pixels = np.asarray(cv2.transpose(pixels))
    if mirror_x:
        pixels = np.asarray(cv2.flip(pixels, 1))
    return pixels[::-1] if mirror_y else pixels

"""A large copy of a picture that any browser can show."""

import numpy as np
import simplejpeg

from edgel import media
from edgel.media.file import WHOLE, Part
from edgel.media.picture import with_longer_side

# High, and with full color resolution, since previews are compared for small differences.
QUALITY = 92


def preview(source: media.Input, side: int, part: Part = WHOLE) -> bytes:
    """An upright sRGB JPEG with a longer side of at most `side`. It is never enlarged."""
    with media.open(source) as file:
        pixels = file.decode(part, min(1, side / max(file.size_of(part)))).pixels
    if max(pixels.shape[:2]) > side:
        pixels = with_longer_side(pixels, side)
    return simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), QUALITY, colorsubsampling="444")


def browsers_show_it(source: media.Input) -> bool:
    """Whether every browser shows the file itself, and turns it as Edgel does.

    They agree only on the orientation in a JPEG's EXIF, and know of none in XMP.
    """
    with media.open(source) as file:
        found = file.metadata
        by_exif = file.format == "JPEG" and b"tiff:Orientation" not in found.xmp
        return file.format in ("JPEG", "PNG", "GIF") and (found.orientation == 1 or by_exif)


def preview_memory(width: int, height: int, side: int) -> int:
    """The bytes that `preview` holds after decoding: up to twice the side, and then the side."""
    return 3 * (min(width * height, 4 * side**2) + min(width * height, side**2))

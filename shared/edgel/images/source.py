"""An opened picture file: what its header says, and its pixels a band of rows at a time."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray
from PIL import ExifTags, Image

from edgel.errors import TooLarge
from edgel.settings import settings

MAX_SIDE = 1_000_000
BAND_PIXELS = 4_000_000
WHOLE_PIXELS = 25_000_000
"""PNG and TIFF files with more pixels than this are decoded band by band."""


class Band(NamedTuple):
    """Rows `top` to `bottom` of the picture as it is stored, at full or reduced size.

    An array holds gray or RGB samples of any depth, and perhaps alpha after them.
    """

    top: int
    bottom: int
    pixels: Image.Image | NDArray[Any]


@dataclass
class Source:
    size: tuple[int, int]
    """Width and height as stored, before the EXIF orientation applies."""
    bands: Callable[[float], Iterator[Band]]
    """Decodes the picture from the top, at no less than the given fraction of its size."""
    orientation: int = 1
    taken: datetime.datetime | None = None
    profile: bytes | None = None
    truncated: bool = False

    def read_exif(self, read: Callable[[], Image.Exif]) -> None:
        """Take the orientation and the date. Viewers pass over damaged metadata, and so do we."""
        with suppress(Exception):
            exif = read()
            self.orientation = int(exif.get(ExifTags.Base.Orientation, 1))
            taken = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
            moment = datetime.datetime.fromisoformat(taken[:19].replace(":", "-", 2))
            self.taken = moment.replace(tzinfo=None)


def check_pixels(width: int, height: int) -> None:
    limit = settings().max_megapixels
    if width * height > limit * 1e6:
        raise TooLarge(
            f"the picture has {width} × {height} pixels, and the limit is {limit:g} megapixels "
            "(EDGEL_MAX_MEGAPIXELS)"
        )
    if max(width, height) > MAX_SIDE:
        raise TooLarge(f"the picture has {width} × {height} pixels; a side may have {MAX_SIDE:,}")
    if width < 1 or height < 1:
        raise ValueError("it has no pixels")


def band_rows(width: int) -> int:
    return max(1, BAND_PIXELS // width)


def whole_source(image: Image.Image) -> Source:
    """A picture that Pillow decodes in one piece. Of many frames or pages, the first."""
    check_pixels(*image.size)
    image.load()
    width, height = image.size

    def bands(_scale: float) -> Iterator[Band]:
        if image.mode in ("L", "RGB") and not image.has_transparency_data:
            yield Band(0, height, image)
            return
        # Converting band by band spares a second and third copy of the whole picture.
        for top in range(0, height, band_rows(width)):
            bottom = min(height, top + band_rows(width))
            yield Band(top, bottom, image.crop((0, top, width, bottom)))

    source = Source(image.size, bands, profile=image.info.get("icc_profile"))
    source.read_exif(image.getexif)
    return source

"""The formats that Pillow decodes, in one piece. Of many frames it gives the first."""

from collections.abc import Iterator
from functools import cached_property
from pkgutil import resolve_name
from typing import BinaryIO

from PIL import Image

from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band, Box, pillow_bands
from edgel.media.images.file import ImageFile
from edgel.media.metadata import pillow_metadata

# Pillow's class, and its bytes per pixel: four for the picture, four a sample besides in OpenJPEG,
# and a copy in Python's decoders. Unlike `Image.open`, a class leaves the pixel limit to Edgel.
_BY_PILLOW = {
    "GIF": ("GifImagePlugin:GifImageFile", 4),
    "BMP": ("BmpImagePlugin:BmpImageFile", 8),
    "PPM": ("PpmImagePlugin:PpmImageFile", 16),
    "QOI": ("QoiImagePlugin:QoiImageFile", 16),
    "JPEG2000": ("Jpeg2KImagePlugin:Jpeg2KImageFile", 28),
}
_PLAIN_MODES = "1", "L", "LA", "P", "PA", "RGB", "RGBA"


class PillowFile(ImageFile):
    def _read_header(self, stream: BinaryIO) -> None:
        class_name, bytes_per_pixel = _BY_PILLOW[self.format]
        image = resolve_name(f"PIL.{class_name}")(stream)
        # Pillow gives 8 bits of a deeper JPEG 2000 or PPM, and then needs more than a copy.
        rescaled = self.format == "PPM" and any(tile.codec_name != "raw" for tile in image.tile)
        self.lossy = self.format == "JPEG2000"
        self.holds_more = self.lossy or rescaled
        self._adopt(image, bytes_per_pixel)

    def _adopt(self, image: Image.Image, bytes_per_pixel: int, crop: Box | None = None) -> None:
        """Take the header's values from an opened image, and later its pixels."""
        check_pixels(*image.size)
        self._image, self._crop = image, crop
        self.stored_size = (crop[2] - crop[0], crop[3] - crop[1]) if crop else image.size
        self.held_bytes = bytes_per_pixel * image.width * image.height
        self.metadata, self.icc = pillow_metadata(image.info), image.info.get("icc_profile")
        self.deep, self.palette = image.mode.startswith(("I", "F")), image.mode == "P"
        self.holds_more |= bool(crop) or image.mode not in _PLAIN_MODES

    @cached_property
    def has_more_frames(self) -> bool:  # type: ignore[override]
        """A GIF has to be read on for it."""
        return getattr(self._image, "is_animated", False)

    def bands(self, scale: float) -> Iterator[Band]:
        return pillow_bands(self._image, self._crop)

"""HEIC and HEIF files, whose decoder comes with the `formats` extra."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from PIL import Image

from edgel.media.file import read_at
from edgel.media.formats import check_pixels, optional_decoder
from edgel.media.images.bands import Band, band_rows
from edgel.media.images.cicp import Cicp
from edgel.media.images.file import ImageFile
from edgel.media.images.isobmff import nclx_of, primary_properties
from edgel.media.metadata import pillow_metadata

# The decoder's planes, their copy as it turns or crops them, and its RGB output.
_BYTES_PER_PIXEL = 10


class HeifFile(ImageFile):
    lossy = True

    def _read_header(self, stream: BinaryIO) -> None:
        data = read_at(stream)
        self._file = file = optional_decoder("pillow_heif", "HEIC").open_heif(io.BytesIO(data))
        width, height = self.stored_size = file.size
        check_pixels(width, height)
        # libheif crops the picture and turns it upright, so its EXIF orientation does not apply.
        self.metadata = pillow_metadata(file.info)._replace(orientation=1)
        self.icc = file.info.get("icc_profile")
        # pillow-heif finds the code points of a grid's tiles, but hides them behind an ICC profile.
        if nclx := file.info.get("nclx_profile"):
            self.cicp = Cicp(nclx["color_primaries"], nclx["transfer_characteristics"])
        else:
            self.cicp = nclx_of(primary_properties(data))
        self.deep, self.holds_more = file.mode.startswith("I"), file.info["bit_depth"] > 8
        self.held_bytes = _BYTES_PER_PIXEL * (2 if self.holds_more else 1) * width * height
        self.has_more_frames = len(file) > 1

    def bands(self, scale: float) -> Iterator[Band]:
        pixels, width = np.asarray(self._file), self._file.size[0]
        for top in range(0, len(pixels), band_rows(width)):
            rows = pixels[top : top + band_rows(width), :width]
            band = Image.frombytes(self._file.mode, (width, len(rows)), rows.tobytes())
            yield Band(top, top + len(rows), band)

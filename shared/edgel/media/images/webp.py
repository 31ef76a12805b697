"""WebP files, which libwebp reduces as it decodes them."""

import math
from collections.abc import Iterator
from typing import BinaryIO

import pyvips

from edgel.media.containers import chunks
from edgel.media.file import read_at
from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band
from edgel.media.images.file import ImageFile
from edgel.media.images.vips import vips_bands
from edgel.media.metadata import pillow_metadata

# RGBA in libwebp's output, and in the two copies that libvips makes of it.
_BYTES_PER_DECODED_PIXEL = 12
# Lossless files, alpha and animations are held at full size before they are reduced.
_BYTES_PER_LOSSLESS_PIXEL = 5
_LOSSY = b"VP8 "


class WebpFile(ImageFile):
    def _read_header(self, stream: BinaryIO) -> None:
        self._data = data = read_at(stream)
        header = self._opened(1)
        check_pixels(header.width, header.height)
        self.stored_size = header.width, header.height
        found = dict(chunks(stream))
        kinds = b"EXIF", b"XMP ", b"XMP\0", b"ICCP"  # The third is ImageMagick's spelling.
        exif, xmp, misnamed, self.icc = (data[found.get(kind, slice(0))] for kind in kinds)
        self.metadata = pillow_metadata({"exif": exif, "xmp": xmp})._replace(xmp=xmp or misnamed)
        self.lossy, self.has_more_frames = _LOSSY in found, header.get_n_pages() > 1

    def bands(self, scale: float) -> Iterator[Band]:
        image = self._opened(self._decoded_at(scale))
        rows = self.stored_size[1] / image.height
        for top, bottom, pixels in vips_bands(image, scale * rows):
            yield Band(round(top * rows), round(bottom * rows), pixels)

    def decoder_bytes(self, scale: float) -> int:
        held = 0 if self._data[12:16] == _LOSSY else _BYTES_PER_LOSSLESS_PIXEL
        decoded = _BYTES_PER_DECODED_PIXEL * self._decoded_at(scale) ** 2
        return int(math.prod(self.stored_size) * (held + decoded))

    def _decoded_at(self, scale: float) -> float:
        # libwebp's scaler is slower than no scaler above a half, and no side may round to zero.
        wanted = max(2 * scale, 1 / min(self.stored_size))
        return wanted if wanted <= 0.5 and not self.has_more_frames else 1

    def _opened(self, scale: float) -> pyvips.Image:
        file = pyvips.Source.new_from_memory(self._data)
        return pyvips.Image.webpload_source(file, scale=scale, fail_on="error", memory=True)

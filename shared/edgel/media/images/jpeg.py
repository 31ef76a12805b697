"""JPEG files, decoded at a half, a quarter or an eighth of their size where that is enough."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from edgel.media.containers import JPEG_END, jpeg_segments
from edgel.media.file import length_of, read_at
from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band
from edgel.media.images.file import ImageFile
from edgel.media.metadata import pillow_metadata

_SCAN, _QUANTISERS = b"\xff\xda", b"\xff\xdb"
# libjpeg's words for flaws that change the picture.
_DAMAGE = ("premature end", "bad huffman", "bad arithmetic", "instead of rst", "progression")
_TAIL_BYTES = 4096


class JpegFile(ImageFile):
    banded = False
    lossy = True

    def _read_header(self, stream: BinaryIO) -> None:
        self._header = header = JpegImageFile(stream)
        self.truncated = not _ends_after(stream, stream.tell())
        check_pixels(*header.size)
        self.stored_size, self.holds_more = header.size, header.mode == "CMYK"
        self.metadata = pillow_metadata(header.info, header)
        self.icc = header.info.get("icc_profile")
        self._progressive = bool(header.info.get("progressive"))

    def bands(self, scale: float) -> Iterator[Band]:
        (width, height), divisor = self.stored_size, self._divisor(scale)
        needed = read_at(self.stream)
        if divisor == 8 and self._progressive and not self.truncated:
            needed = _block_means_only(needed, self._header.layers)
        if self._header.mode != "CMYK":
            try:
                least = {"min_width": -(-width // divisor), "min_height": -(-height // divisor)}
                pixels = simplejpeg.decode_jpeg(needed, **(least if divisor > 1 else {}))
            except ValueError as error:
                # It refuses any flaw; Pillow, like a viewer, decodes what is there. A cut file
                # that was given an end marker shows only here.
                self.truncated |= "premature end" in str(error).lower()
                self.damaged = any(sign in str(error).lower() for sign in _DAMAGE)
            else:
                yield Band(0, height, pixels)
                return
        image = JpegImageFile(io.BytesIO(needed + JPEG_END))  # missing rows come out gray
        image.draft(None, (width // divisor, height // divisor))
        image.load()
        yield Band(0, height, image)

    def decoder_bytes(self, scale: float) -> int:
        pixels = self._header.width * self._header.height
        # A progressive file's coefficients are all held, at 16 bits, whatever the scale.
        coefficients = 2 * self._header.layers * self._progressive
        return pixels * coefficients + 8 * pixels // self._divisor(scale) ** 2

    def _divisor(self, scale: float) -> int:
        return next((n for n in (8, 4, 2) if n * scale <= 1 and n <= min(self.stored_size)), 1)


def _ends_after(stream: BinaryIO, header_end: int) -> bool:
    """A preview in the header has an end marker of its own. Most files have theirs last."""
    starts = max(header_end, length_of(stream) - _TAIL_BYTES), header_end
    return any(read_at(stream, start).rfind(JPEG_END) >= 0 for start in starts)


def _block_means_only(data: bytes, components: int) -> bytes:
    """A progressive file without its scans of detail, which an eighth of the size cannot show."""
    tables, seen = [], set[int]()
    for marker, where in jpeg_segments(data):
        if marker == _QUANTISERS:
            tables.append(where.start)
        elif marker == _SCAN and where.stop <= len(data):
            scan = data[where]
            if scan[-3] == 0:
                seen.update(scan[1:-3:2])
            elif len(seen) == components:
                means = bytearray(data[: where.start - 4] + JPEG_END)
                for start in tables:
                    # libjpeg blurs a picture that lacks its detail, unless a quantiser is zero.
                    means[start + 3 : start + 5] = b"\0\0"
                return bytes(means)
    return data

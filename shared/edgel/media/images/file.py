"""A picture file: from the bands that its decoder gives to upright pixels."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from PIL import Image

from edgel.media.file import MediaFile, Part, Region, length_of
from edgel.media.images.bands import BAND_PIXELS, Band, Box, Samples, stored_pixels
from edgel.media.images.cicp import Cicp, color_space
from edgel.media.images.render import render
from edgel.media.images.shrink import shrink
from edgel.media.orientation import Turn
from edgel.media.picture import WORKING_SIDE, Picture, resized, scaled
from edgel.memory import MemoryBudget

# A narrow picture keeps this much of its shorter side, as long as the longer stays below the next.
SHORTER_SIDE = 192
LONGEST_SIDE = 1024

# The copies made of a band, and of the result, as they are converted: in bytes or in floats.
_BYTES_PER_PIXEL_IN_HAND, _BYTES_PER_DEEP_PIXEL_IN_HAND = 16, 72
# For all the decoding in one process. More lets more large pictures be decoded side by side; this
# much keeps a web process that has the models loaded under 1.5 GB.
_DECODING = MemoryBudget(500_000_000)


class ImageFile(MediaFile):
    """Each format's subclass sets these from the header, and writes `bands`."""

    stored_size: tuple[int, int]
    """Before the orientation applies."""
    held_bytes = 0
    """The memory that the decoder holds, beside the file and one band."""
    icc: bytes | None = None
    cicp: Cicp | None = None
    deep = False
    """Whether the samples have more than 8 bits."""
    banded = True
    """False if the decoder gives one array, which needs no copy beside `decoder_bytes`."""
    stretch: tuple[float, float] = (1, 1)
    """The factors across and down that make the upright picture's pixels square."""
    lossy = False
    palette = False
    holds_more = False
    """Whether it may have more than 8-bit RGBA shows: more bits, inks, layers or a cropped rim."""
    has_more_frames = False
    damaged = False
    """Whether decoding met a flaw that changes the picture."""

    @abstractmethod
    def bands(self, scale: float) -> Iterator[Band]:
        """Decode the picture from the top, at no less than this fraction of its size."""

    def decoder_bytes(self, scale: float) -> int:
        """`held_bytes`, for a decoder whose memory depends on the fraction."""
        return self.held_bytes

    @property
    def profile(self) -> bytes | Cicp | None:
        """The color space to go by, as an ICC profile or as code points."""
        return color_space(self.icc, self.cicp)

    @property
    def _turn(self) -> Turn:
        return Turn.of(self.metadata.orientation)

    def size_of(self, part: Part) -> tuple[int, int]:
        return self._stretched(*self._turn.size(self.stored_size))

    def full_image(self) -> Image.Image:
        """Upright RGB at full size, or RGBA if any pixel is transparent. No profile is applied."""
        return Image.fromarray(self._turn.apply(stored_pixels(self.bands(1))))

    def decoding_memory(self, region: Region | None, scale: float | None) -> int:
        needed, reduced = _reduction(self._stored_box(region), scale)
        in_hand = math.prod(reduced) + self.banded * min(BAND_PIXELS, math.prod(self.stored_size))
        deep = self.deep or isinstance(self.profile, Cicp)
        per_pixel = _BYTES_PER_DEEP_PIXEL_IN_HAND if deep else _BYTES_PER_PIXEL_IN_HAND
        return length_of(self.stream) + self.decoder_bytes(needed) + per_pixel * in_hand

    def _decode(self, part: Part, scale: float | None) -> Picture:
        """Threads take turns at large pictures."""
        with _DECODING.reserved(self.decoding_memory(part.region, scale)):
            box, everything = self._stored_box(part.region), self._stored_box(None)
            shown = whole = self._samples(box, scale)
            plain = shown.values.dtype == np.uint8 and not isinstance(self.profile, Cicp)
            if box != everything and (shown.has_alpha or not plain):
                whole = self._samples(everything, None)
            pixels = self._turn.apply(render(shown, whole, self.profile))
            pixels = resized(pixels, self._stretched(pixels.shape[1], pixels.shape[0]))
        return Picture(pixels, *self.size, self.metadata.taken(), self.truncated)

    def _samples(self, box: Box, scale: float | None) -> Samples:
        needed, reduced = _reduction(box, scale)
        return shrink(self.bands(needed), self.stored_size[0], box, reduced)

    def _stretched(self, width: int, height: int) -> tuple[int, int]:
        return round(width * self.stretch[0]), round(height * self.stretch[1])

    def _stored_box(self, region: Region | None) -> Box:
        """Where a region of the upright picture lies in the stored one."""
        if not region:
            return 0, 0, *self.stored_size
        turn, (across, down) = self._turn, self.stretch
        width, height = turn.size(self.stored_size)
        left, top, right, bottom = Part(region=region).box_in(self.size)
        left, right = int(left / across), min(width, math.ceil(right / across))
        top, bottom = int(top / down), min(height, math.ceil(bottom / down))
        if turn.mirror_x:
            left, right = width - right, width - left
        if turn.mirror_y:
            top, bottom = height - bottom, height - top
        return (top, left, bottom, right) if turn.swap else (left, top, right, bottom)


def needed_scale(size: tuple[int, int]) -> float:
    return max(WORKING_SIDE / max(size), min(SHORTER_SIDE / min(size), LONGEST_SIDE / max(size)))


def _reduction(box: Box, scale: float | None) -> tuple[float, tuple[int, int]]:
    """The fraction that is needed, and the box's size at twice that, or in full if smaller."""
    size = box[2] - box[0], box[3] - box[1]
    needed = scale or needed_scale(size)
    return needed, scaled(size, min(1, 2 * needed))

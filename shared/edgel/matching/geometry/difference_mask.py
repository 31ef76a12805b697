"""Showing a person where two pictures differ."""

import io

import cv2
import numpy as np
from PIL import Image

from edgel.errors import BadInput
from edgel.matching.files.comparison import is_same_shape
from edgel.matching.geometry.alignment import Affine
from edgel.matching.geometry.differences import refined
from edgel.matching.geometry.features import Features
from edgel.matching.geometry.overlap import best_overlap
from edgel.media.load import load, read_header
from edgel.media.picture import Picture, resized, scaled

LONGEST_SIDE = 1600
# Gray levels, after a blur of 1.5 pixels. Compression stays below the first.
FAINTEST, SOLID = 10, 40
MARK = 255, 0, 170


def difference_mask(data: bytes, other_data: bytes) -> bytes:
    """A PNG in the first picture's upright frame, transparent where the other shows the same."""
    one, other = _decoded(data), _decoded(other_data)
    to_other = _alignment(one, other)
    # Compared at the coarser one's resolution, since lost detail is no change of content.
    zoom = abs(np.linalg.det(to_other[:2, :2])) ** 0.5
    size, its_size = scaled(_size(one), min(zoom, 1)), scaled(_size(other), min(1 / zoom, 1))
    warp = (_scaling(_size(other), its_size) @ to_other @ _scaling(size, _size(one)))[:2]
    pixels, its_pixels = (
        cv2.resize(picture.pixels, its, interpolation=cv2.INTER_AREA).astype(np.float32)
        for picture, its in ((one, size), (other, its_size))
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(its_pixels, warp, size, None, flags, cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones(its_pixels.shape[:2], np.float32), warp, size, None, flags)
    gaps = np.abs(cv2.GaussianBlur(pixels - moved, (0, 0), 1.5)).max(axis=2)
    gaps[covered < 0.25] = SOLID
    strength = np.interp(resized(gaps, _size(one)), (FAINTEST, SOLID), (0, 255))
    mask, file = Image.new("RGBA", _size(one), MARK), io.BytesIO()
    mask.putalpha(Image.fromarray(strength.astype(np.uint8)))
    mask.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _decoded(data: bytes) -> Picture:
    header = read_header(data)
    picture = load(data, scale=min(1, LONGEST_SIDE / max(header.width, header.height)))
    size = scaled(_size(picture), min(1, LONGEST_SIDE / max(_size(picture))))
    pixels = cv2.resize(picture.pixels, size, interpolation=cv2.INTER_AREA)
    return Picture(np.asarray(pixels), picture.width, picture.height)


def _alignment(one: Picture, other: Picture) -> Affine:
    """From `one`'s pixels to `other`'s, of shape `(3, 3)`."""
    first, second = Features(one), Features(other)
    same_shape = is_same_shape(first.full_size, second.full_size)
    frame_on_frame = _scaling(first.size, second.size)
    if overlap := best_overlap(first, second):
        affine = np.vstack([refined(overlap).seen_from(first).to_moved, (0, 0, 1)])
        # An estimate is a fraction of a pixel off, which would outline every edge of a true copy.
        if not same_shape or np.abs((affine - frame_on_frame) * (*first.size, 1)).max() > 1:
            return _scaling(second.size, _size(other)) @ affine @ _scaling(_size(one), first.size)
    elif not same_shape:
        raise BadInput("These two pictures cannot be laid over each other.")
    return _scaling(_size(one), _size(other))


def _scaling(size: tuple[int, int], to: tuple[int, int]) -> Affine:
    """Whole numbers are the middles of pixels."""
    x, y = np.divide(to, size)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _size(picture: Picture) -> tuple[int, int]:
    return picture.pixels.shape[1], picture.pixels.shape[0]

"""Which of two files of different sizes was made from the other. The larger may be the copy."""

import cv2
import numpy as np
from PIL import Image

from edgel.images.picture import scaled
from edgel.matching.bit_rate import FILTERING, explains_difference
from edgel.matching.original import Original
from edgel.matching.pair import BLOCKIER, ROUNDING, SHARPER, Lesser, View, fine_detail, tone_limit
from edgel.matching.recompression import (
    Box,
    coding_error,
    fit,
    gray,
    recompressed,
    rms,
    sample_box,
)
from edgel.matching.residual import shows_the_same

Filter = Image.Resampling
_FILTERS = Filter.LANCZOS, Filter.BICUBIC, Filter.BILINEAR, Filter.BOX, Filter.NEAREST

# Past the smaller one's size, photos have 0.45 times that detail or more, and enlargements 0.33
# or less. The measure needs sizes that are well apart.
LEAST_EXTRA_DETAIL, WELL_APART = 0.36, 0.7
# A `Fit.distance`. A source whose filter is unknown lies at 1 or more, and a slight enlargement,
# whose own compression hides the blocks of the smaller file, at 0.65 to 0.9.
NEAREST_SOURCE = 0.9
# Each filter is tried on a sample of this side, so it sets the cost for small pictures.
FILTER_SAMPLE_SIDE = 96


def lesser_at_two_sizes(large: View, small: View) -> Lesser | None:
    up, down = _filter_behind(small.image, large), _filter_behind(large.image, small)
    if up is not None and down is None:
        return Lesser.FIRST if _confirms(small.image, up, large) else None
    if not _confirms(large.image, down, small):
        return None
    if down is not None:
        return Lesser.SECOND if up is None else Lesser.EITHER
    return Lesser.SECOND if _has_all_detail(large, small) else Lesser.UNKNOWN


def _filter_behind(source: Image.Image, copy: View) -> Filter | None:
    """The filter with which the source, saved as the copy was, gives the copy; if one does."""
    if copy.file.coding not in ("jpeg", "lossless"):
        return None
    box = sample_box(copy.image, copy.file.jpeg, FILTER_SAMPLE_SIDE)
    part, remainders = copy.image.crop(box), {}
    for how in _FILTERS:
        picture = _resized_part(source, copy.image.size, box, how)
        if not copy.file.jpeg:
            if (gap := rms(gray(picture) - gray(part))) < ROUNDING / 2:
                remainders[how] = gap
        elif (found := fit(picture, part, copy.file.jpeg)).is_source:
            remainders[how] = found.remainder
        if remainders.get(how) == 0:
            break
    return min(remainders, key=remainders.__getitem__, default=None)


def _confirms(source: Image.Image, how: Filter | None, copy: View) -> bool:
    if how is None:  # Reducing by whole numbers first is three times as quick, and as good.
        reference = source.resize(copy.image.size, Filter.LANCZOS, reducing_gap=3)
    else:
        reference = source.resize(copy.image.size, how)
        reference = recompressed(reference, copy.file.jpeg) if copy.file.jpeg else reference
    return shows_the_same(reference, copy.image, True, tone_limit(copy.file))


def _has_all_detail(large: View, small: View) -> bool:
    """Whether the large picture is neither an enlargement nor the more degraded of the two."""
    if large.file.coding == "palette" != small.file.coding:
        return False
    box = sample_box(small.image, small.file.jpeg)
    part = small.image.crop(box)
    reference = _resized_part(large.image, small.image.size, box, Filter.LANCZOS)
    detail = fine_detail(part) / fine_detail(reference)
    scale = small.image.width / large.image.width
    limit = BLOCKIER if small.file.coding == "lossy" and scale <= WELL_APART else SHARPER
    if detail > limit or _is_too_noisy(reference, part, small.file):
        return False
    if small.file.coding == "lossy":
        whole = large.image.resize(small.image.size, Filter.LANCZOS, reducing_gap=3)
        if not explains_difference(whole, small.image, small.file.coded_bytes, resized=True):
            return False
    if small.file.jpeg:
        found = fit(reference, part, small.file.jpeg)
        if found.is_descendant or (scale > WELL_APART and found.distance < NEAREST_SOURCE):
            return False
    if scale > WELL_APART or detail < 0.97:
        return True
    large_part = large.image.crop(sample_box(large.image, None))
    reduced = large_part.resize(scaled(large_part.size, scale), Filter.LANCZOS)
    extra = rms(gray(large_part) - gray(reduced.resize(large_part.size, Filter.LANCZOS)))
    return extra > LEAST_EXTRA_DETAIL * fine_detail(reduced)


def _is_too_noisy(reference: Image.Image, copy: Image.Image, file: Original) -> bool:
    """Whether they differ by more than the copy's own coding and another filter explain."""
    if file.coding in ("lossy", "palette"):
        return False
    expected = rms(np.asarray(cv2.pyrDown(coding_error(reference, file.jpeg)))) if file.jpeg else 0
    tones, its_tones = (np.asarray(cv2.pyrDown(gray(image))) for image in (reference, copy))
    filtering = FILTERING * rms(np.asarray(cv2.Laplacian(tones, -1)))
    return rms(its_tones - tones) > 1.3 * expected + filtering + ROUNDING


def _resized_part(image: Image.Image, size: tuple[int, int], box: Box, how: Filter) -> Image.Image:
    """`image.resize(size).crop(box)`, without resizing the rest."""
    if how is Filter.NEAREST:  # It rounds the places in a part otherwise, and it is quick.
        return image.resize(size, how).crop(box)
    left, right = (edge * image.width / size[0] for edge in box[::2])
    top, bottom = (edge * image.height / size[1] for edge in box[1::2])
    return image.resize((box[2] - box[0], box[3] - box[1]), how, (left, top, right, bottom))

"""Whether the pixels of one file are only a resized, recompressed or converted form of another's.

Two steps must agree. The first asks which could have been made from which, since the larger
picture or the larger file is not always the better. The second, `shows_the_same`, looks for edits.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from edgel.images.picture import scaled
from edgel.matching.original import Original
from edgel.matching.recompression import (
    Box,
    Fit,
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

# In gray levels: what rounding alone leaves, and how far a lossy format moves an even area.
ROUNDING, LOSSY_TONE = 0.6, 1.1
# A reduced copy has at most 1.03 times the fine detail of its source, brought to its size.
SHARPER = 1.04
# On a smooth picture the blocks of WebP pass for more detail than that.
BLOCKIER = 1.2
TOO_FAR_FOR_A_SOURCE = 1.5
# Past the smaller one's size, photos have 0.45 times that detail or more, and enlargements 0.33
# or less. The measure needs sizes that are well apart.
LEAST_EXTRA_DETAIL, WELL_APART = 0.36, 0.7
# Each filter is tried on a sample of this side, so it sets the cost for small pictures.
FILTER_SAMPLE_SIDE = 96


class Lesser(Enum):
    """Which of two pictures has nothing that the other lacks."""

    FIRST = auto()
    SECOND = auto()
    EITHER = auto()
    """Their pixels are as good as each other."""
    UNKNOWN = auto()
    """They look the same, yet neither is shown to come from the other: two frames, perhaps."""


class _View(NamedTuple):
    """A file, and its pixels in a form that both files of a pair can take."""

    file: Original
    image: Image.Image


def lesser_of(first: Original, second: Original) -> Lesser | None:
    """None if the files show different things."""
    if not is_same_shape(first.image.size, second.image.size):
        return None
    for images in _common_forms(first, second):
        views = _View(first, images[0]), _View(second, images[1])
        if images[0].size == images[1].size:
            found = _at_one_size(*views)
        elif images[0].size > images[1].size:
            found = _at_two_sizes(*views)
        else:
            found = _swapped(_at_two_sizes(*views[::-1]))
        if found:
            return found
    return None


def is_same_shape(size: tuple[Any, Any], other: tuple[Any, Any]) -> Any:
    """Whether one size is the other scaled and rounded. The sides may be arrays of sides."""
    return abs(size[0] * other[1] - size[1] * other[0]) <= np.maximum(sum(size), sum(other))


def _common_forms(first: Original, second: Original) -> Iterator[tuple[Image.Image, Image.Image]]:
    """A converter may apply a color profile or drop it, and fill in transparency or drop it."""
    forms = [(first.image, second.image)]
    if first.profile != second.profile:
        forms.append((first.in_srgb(), second.in_srgb()))
    for one, other in forms:
        if one.mode == other.mode:
            yield one, other
        else:
            yield _on_white(one), _on_white(other)
            yield one.convert("RGB"), other.convert("RGB")


def _on_white(image: Image.Image) -> Image.Image:
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _swapped(lesser: Lesser | None) -> Lesser | None:
    if lesser in (Lesser.FIRST, Lesser.SECOND):
        return Lesser.FIRST if lesser is Lesser.SECOND else Lesser.SECOND
    return lesser


def _at_one_size(first: _View, second: _View) -> Lesser | None:
    if first.image.tobytes() == second.image.tobytes():
        return Lesser.EITHER
    if first.file.coding == second.file.coding == "lossless":
        return None
    fits = _fit(first.image, second), _fit(second.image, first)
    sides = (Lesser.SECOND, first, second, fits), (Lesser.FIRST, second, first, fits[::-1])
    derived = [side for side in sides if _is_derived(side[1], side[2], *side[3])]
    if not derived:
        return (
            Lesser.UNKNOWN if shows_the_same(first.image, second.image, False, LOSSY_TONE) else None
        )
    lesser, source, copy, (its_fit, _) = derived[0]
    reference = source.image
    if its_fit and its_fit.reproduces and copy.file.jpeg:
        # With the compression's own errors on both sides, the faintest edit stands out.
        reference = recompressed(reference, copy.file.jpeg)
    if not shows_the_same(reference, copy.image, False, _tone_limit(copy.file)):
        return None
    return lesser if len(derived) == 1 else Lesser.EITHER


def _is_derived(source: _View, copy: _View, forward: Fit | None, backward: Fit | None) -> bool:
    """`forward` fits the source to the copy, if that is a JPEG; `backward` is the other way."""
    if forward and backward:
        if forward.exact or backward.exact:
            return forward.exact
        if _coarseness(copy.file) > _coarseness(source.file):
            return forward.is_source
        return _coarseness(copy.file) < _coarseness(source.file) and (
            backward.reproduces and backward.is_descendant
        )
    if forward:
        return forward.exact or forward.is_source
    if copy.file.coding == "lossless" or (backward and (backward.exact or backward.is_source)):
        return False
    if source.file.coding == "lossless":
        return True
    box = sample_box(source.image, None)
    detail = _fine_detail(copy.image.crop(box)) / _fine_detail(source.image.crop(box))
    if backward and backward.distance > TOO_FAR_FOR_A_SOURCE:
        return detail < BLOCKIER
    if backward:
        # Phones shoot HEIC and export JPEG, often too finely for its blocks to tell.
        return detail < SHARPER and (backward.is_descendant or copy.file.format != "HEIF")
    return detail < 0.98 and copy.file.byte_count < 0.85 * source.file.byte_count


def _at_two_sizes(large: _View, small: _View) -> Lesser | None:
    up, down = _filter_behind(small.image, large), _filter_behind(large.image, small)
    if up is not None and down is None:
        return Lesser.FIRST if _confirms(small.image, up, large) else None
    if not _confirms(large.image, down, small):
        return None
    if down is not None:
        return Lesser.SECOND if up is None else Lesser.EITHER
    return Lesser.SECOND if _has_all_detail(large, small) else Lesser.UNKNOWN


def _filter_behind(source: Image.Image, copy: _View) -> Filter | None:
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


def _confirms(source: Image.Image, how: Filter | None, copy: _View) -> bool:
    if how is None:  # Reducing by whole numbers first is three times as quick, and as good.
        reference = source.resize(copy.image.size, Filter.LANCZOS, reducing_gap=3)
    else:
        reference = source.resize(copy.image.size, how)
        reference = recompressed(reference, copy.file.jpeg) if copy.file.jpeg else reference
    return shows_the_same(reference, copy.image, True, _tone_limit(copy.file))


def _has_all_detail(large: _View, small: _View) -> bool:
    """Whether the large picture is neither an enlargement nor the more degraded of the two."""
    if large.file.coding == "palette" != small.file.coding:
        return False
    box = sample_box(small.image, small.file.jpeg)
    part = small.image.crop(box)
    reference = _resized_part(large.image, small.image.size, box, Filter.LANCZOS)
    detail = _fine_detail(part) / _fine_detail(reference)
    scale = small.image.width / large.image.width
    limit = BLOCKIER if small.file.coding == "lossy" and scale <= WELL_APART else SHARPER
    if detail > limit or _is_too_noisy(reference, part, small.file):
        return False
    if small.file.jpeg and fit(reference, part, small.file.jpeg).is_descendant:
        return False
    if scale > WELL_APART or detail < 0.97:
        return True
    large_part = large.image.crop(sample_box(large.image, None))
    reduced = large_part.resize(scaled(large_part.size, scale), Filter.LANCZOS)
    extra = rms(gray(large_part) - gray(reduced.resize(large_part.size, Filter.LANCZOS)))
    return extra > LEAST_EXTRA_DETAIL * _fine_detail(reduced)


def _is_too_noisy(reference: Image.Image, copy: Image.Image, file: Original) -> bool:
    """Whether they differ by more than the copy's own coding and another filter explain."""
    if file.coding in ("lossy", "palette"):
        return False
    expected = rms(np.asarray(cv2.pyrDown(coding_error(reference, file.jpeg)))) if file.jpeg else 0
    tones, its_tones = (np.asarray(cv2.pyrDown(gray(image))) for image in (reference, copy))
    filtering = 0.05 * rms(np.asarray(cv2.Laplacian(tones, -1)))
    return rms(its_tones - tones) > 1.3 * expected + filtering + ROUNDING


def _resized_part(image: Image.Image, size: tuple[int, int], box: Box, how: Filter) -> Image.Image:
    """`image.resize(size).crop(box)`, without resizing the rest."""
    if how is Filter.NEAREST:  # It rounds the places in a part otherwise, and it is quick.
        return image.resize(size, how).crop(box)
    left, right = (edge * image.width / size[0] for edge in box[::2])
    top, bottom = (edge * image.height / size[1] for edge in box[1::2])
    return image.resize((box[2] - box[0], box[3] - box[1]), how, (left, top, right, bottom))


def _fit(picture: Image.Image, jpeg: _View) -> Fit | None:
    if not (settings := jpeg.file.jpeg):
        return None
    box = sample_box(jpeg.image, settings)
    return fit(picture.crop(box), jpeg.image.crop(box), settings)


def _fine_detail(picture: Image.Image) -> float:
    tones = gray(picture)
    return rms(tones - cv2.GaussianBlur(tones, (0, 0), 1)) + 0.01


def _coarseness(file: Original) -> int:
    return sum(file.jpeg.tables[0]) if file.jpeg else 0


def _tone_limit(copy: Original) -> float:
    if copy.jpeg:  # A block's mean is rounded to an eighth of its table's first step.
        return ROUNDING + max(table[0] for table in copy.jpeg.tables) / 16
    return ROUNDING if copy.coding == "lossless" else LOSSY_TONE

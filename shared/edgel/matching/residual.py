"""Whether two pictures of one size differ only as resampling and compression make them differ.

1. Subtract them in YCrCb, and blur the difference by one step of a Gaussian pyramid.
2. Fit and take out what another resampling filter explains: a little blur, and a small shift.
3. What is left must follow neither the picture's tones nor the place in the frame, or it is a
   change of exposure or color.
4. At each level of the pyramid, no spot may stand out from the others that have as much
   contrast round them. Compression errs everywhere alike, and an edit in one place.
5. Small print is checked at full size too, since the blur of step 1 would hide a changed digit.

The limits lie just above what JPEG, WebP and AVIF copies of real photos reach at quality 50.
A higher limit finds more copies, and misses a fainter edit.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edgel.images.picture import Pixels
from edgel.matching.features import Floats


class Level(NamedTuple):
    """In gray levels, for one level of the pyramid."""

    floor: float
    """A spot may exceed `OUTLIER_FACTOR` times the usual difference by this much."""
    ceiling: float
    """No spot may exceed this, however many others do."""


LUMA_LEVELS = Level(5.5, 19), Level(2.8, 10), Level(1.6, 6), Level(1, 4)
# Most formats keep color at half the size, so its finest level is loose.
CHROMA_LEVELS = Level(14, 40), Level(4.5, 16), Level(2.4, 9), Level(1.5, 6)
OUTLIER_FACTOR, USUAL_PERCENTILE = 4, 90
CONTRAST_CLASSES = 8, 24, 64
# In square pixels. A Gaussian of radius r gives r² / 2, and sharpening gives less than 0.
SHARPEST, SOFTEST = -0.035, 0.185
EDGE = 5  # gray levels of slope or curvature, from which a pixel counts in full
LARGEST_SHIFT = 0.55  # pixels; halving a picture with an odd side gives 0.5
# Coding shifts whole tones, but hardly by their place or across planes, so that limit is lower.
GRADING_SHARE = 0.7
EXACT_TOLERANCE = 1  # gray levels
# On print, copies reach 2.2 times the 99th percentile, or stay under the floor in gray levels.
# A changed digit of 7 pixels or more reaches 2.6 times. Less blur lets the codec's ringing in.
PRINT_FACTOR, PRINT_FLOOR, PRINT_BLUR = 2.4, 29, 0.6
# Print has this much even ground. A lower share would spend time on photos of foliage.
EVEN_SHARE = 0.25
# Full size is checked in strips, which bounds the memory.
STRIP_PIXELS = 2_000_000
# Fits and percentiles read about this many pixels.
SAMPLED_PIXELS = 60_000


def shows_the_same(reference: Image.Image, copy: Image.Image, resized: bool, tone: float) -> bool:
    """Both are RGB or both RGBA. `tone` is how far the copy's coding may move an even area."""
    (luma, *others), (its_luma, *its_others) = _halved_planes(reference), _halved_planes(copy)
    # The lower of the two, so that a thing which only one shows does not raise its own limit.
    contrast = np.minimum(_contrast(luma), _contrast(its_luma))
    if _is_reproduced(luma - its_luma, contrast):
        planes = zip((luma, *others), (its_luma, *its_others), strict=True)
        return all(cv2.norm(*pair, cv2.NORM_INF) <= EXACT_TOLERANCE for pair in planes)
    difference, blur, shift = _unexplained(luma, its_luma, resized)
    if not SHARPEST <= blur <= SOFTEST or shift > LARGEST_SHIFT:
        return False
    if _is_toned(luma, luma, difference, tone) or _has_outlier(difference, contrast, LUMA_LEVELS):
        return False
    for number, (plane, its_plane) in enumerate(zip(others, its_others, strict=True)):
        difference, _, _ = _unexplained(plane, its_plane, resized)
        around = np.maximum(contrast, np.minimum(_contrast(plane), _contrast(its_plane)))
        levels = CHROMA_LEVELS if number < 2 else LUMA_LEVELS
        if _is_toned(plane, luma, difference, tone) or _has_outlier(difference, around, levels):
            return False
    return not _has_other_print(reference, copy, resized)


def _has_other_print(reference: Image.Image, copy: Image.Image, resized: bool) -> bool:
    """Whether a spot stands out among hard edges on even ground, as on a page or a screen."""
    rows = max(STRIP_PIXELS // reference.width, 1)
    for top in range(0, reference.height, rows):
        box = 0, top, reference.width, min(top + rows, reference.height)
        tones, its_tones = (_premultiplied(image.crop(box))[..., :3] for image in (reference, copy))
        tones, its_tones = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (tones, its_tones))
        contrast = np.minimum(_contrast(tones), _contrast(its_tones))
        even, edges = contrast < CONTRAST_CLASSES[1], contrast >= CONTRAST_CLASSES[2]
        if even.mean() < EVEN_SHARE or edges.mean() <= (~even).mean() / 2:
            continue
        plane, its_plane = (
            np.asarray(cv2.GaussianBlur(each.astype(np.float32), (5, 5), PRINT_BLUR), np.float32)
            for each in (tones, its_tones)
        )
        gaps = np.abs(_unexplained(plane, its_plane, resized)[0][edges])
        if gaps.max() > max(PRINT_FLOOR, PRINT_FACTOR * (np.percentile(gaps, 99) + 1)):
            return True
    return False


def _premultiplied(image: Image.Image) -> NDArray[Any]:
    return np.asarray(image.convert("RGBa") if image.mode == "RGBA" else image)


def _halved_planes(image: Image.Image) -> list[Floats]:
    """Y, Cr, Cb and perhaps alpha, by which the colors are then multiplied."""
    pixels = _premultiplied(image)
    # Sixteen bits keep the fractions that the blur makes, in half the memory of floats.
    halved = cv2.pyrDown(np.left_shift(pixels, 8, dtype=np.uint16)).astype(np.float32) / 256
    planes = [*cv2.split(cv2.cvtColor(halved[..., :3], cv2.COLOR_RGB2YCrCb))]
    return [np.asarray(plane) for plane in planes] + (
        [halved[..., 3]] if image.mode == "RGBA" else []
    )


def _contrast(plane: NDArray[Any]) -> Pixels:
    """The range of tones within about one JPEG block of each pixel."""
    tones = cv2.convertScaleAbs(plane, beta=128 if plane.min() < 0 else 0)
    return np.asarray(cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)))


def _is_reproduced(difference: Floats, contrast: Pixels) -> bool:
    """Whether nearly all detail is equal to the bit, so that no coding noise can hide an edit."""
    detail = _sampled(difference)[_sampled(contrast) >= CONTRAST_CLASSES[0]]
    return bool(np.count_nonzero(detail) < 0.08 * detail.size)


def _unexplained(plane: Floats, copy: Floats, resized: bool) -> tuple[Floats, float, float]:
    """The difference less its best fit by blur and shift; and that blur, and the largest shift."""
    difference = copy - plane
    terms = [np.asarray(cv2.Laplacian(plane, -1, scale=1 / 4))]
    if resized:
        across, down = (np.linspace(0, 1, side, dtype=np.float32) for side in plane.shape[::-1])
        for order, ramp in (((1, 0), across), ((0, 1), down[:, None])):
            slope = cv2.Sobel(plane, -1, *order, ksize=1, scale=1 / 4)
            terms += [slope * ramp, slope * (1 - ramp)]
    samples = np.stack([_sampled(term) for term in terms]).astype(float)
    # Codecs wipe out faint texture, which would pass for a strong blur. So edges decide.
    counted = samples * np.minimum(np.abs(samples).max(axis=0) / EDGE, 1) ** 4
    ridge = 0.05 * samples.shape[1] * np.eye(len(terms))  # A flat picture fits nothing.
    weights = np.linalg.solve(counted @ samples.T + ridge, counted @ _sampled(difference))
    for term, weight in zip(terms, weights.tolist(), strict=True):
        difference -= weight * term
    return difference, float(weights[0]), float(np.abs(weights[1:]).max(initial=0))


def _is_toned(plane: Floats, luma: Floats, difference: Floats, limit: float) -> bool:
    """Whether a tone curve, a split toning, a gradient or a vignette explains the difference."""
    coarse = [np.asarray(cv2.pyrDown(cv2.pyrDown(each))) for each in (plane, luma, difference)]
    places = np.meshgrid(*(np.linspace(-1, 1, side) for side in coarse[0].shape[::-1]))
    tones, lightness, changes, across, down = (
        _sampled(v).astype(float) for v in [*coarse, *places]
    )
    curve = np.vander(tones - tones.mean(), 3)
    wider = np.column_stack([curve, lightness, across, down, across**2 + down**2])
    by_curve, by_all = (terms @ np.linalg.lstsq(terms, changes)[0] for terms in (curve, wider))
    beyond = np.sqrt(np.mean((by_all - by_curve) ** 2))
    return bool(np.sqrt(np.mean(by_curve**2)) > limit or beyond > GRADING_SHARE * limit)


def _has_outlier(difference: Floats, contrast: Pixels, levels: tuple[Level, ...]) -> bool:
    class_of = np.digitize(np.arange(256), CONTRAST_CLASSES).astype(np.uint8)
    for level in levels:
        gaps = np.abs(difference)
        if (largest := gaps.max()) > level.ceiling:
            return True
        if largest > level.floor:
            classes = cv2.LUT(contrast, class_of)
            for number in np.unique(classes[gaps > level.floor]):
                its_gaps = gaps[classes == number]
                usual = np.percentile(_sampled(its_gaps), USUAL_PERCENTILE)
                if its_gaps.max() > level.floor + OUTLIER_FACTOR * usual:
                    return True
        difference, contrast = (
            np.asarray(cv2.pyrDown(difference)),
            np.asarray(cv2.pyrDown(contrast)),
        )
    return False


def _sampled(values: NDArray[Any]) -> NDArray[Any]:
    # An odd step does not fall in with the blocks of a codec.
    return values.ravel()[:: values.size // SAMPLED_PIXELS | 1]

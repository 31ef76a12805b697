"""Which of two files of one size was made from the other. The larger file is often the copy."""

from PIL import Image

from edgel.matching.bit_rate import explains_difference
from edgel.matching.original import Original
from edgel.matching.pair import BLOCKIER, LOSSY_TONE, SHARPER, Lesser, View, fine_detail, tone_limit
from edgel.matching.recompression import (
    Fit,
    fit,
    recompressed,
    sample_box,
)
from edgel.matching.residual import shows_the_same

# A `Fit.distance` from which the other file is the noisier of the two.
TOO_FAR_FOR_A_SOURCE = 1.5


def lesser_at_one_size(first: View, second: View) -> Lesser | None:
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
    if not shows_the_same(reference, copy.image, False, tone_limit(copy.file)):
        return None
    return lesser if len(derived) == 1 else Lesser.EITHER


def _is_derived(source: View, copy: View, forward: Fit | None, backward: Fit | None) -> bool:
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
    if copy.file.coding == "lossy" and not explains_difference(
        source.image, copy.image, copy.file.coded_bytes, resized=False
    ):
        return False
    if source.file.coding == "lossless":
        return True
    box = sample_box(source.image, None)
    detail = fine_detail(copy.image.crop(box)) / fine_detail(source.image.crop(box))
    if backward and backward.distance > TOO_FAR_FOR_A_SOURCE:
        return detail < BLOCKIER
    if backward:
        # Phones shoot HEIC and export JPEG, often too finely for its blocks to tell.
        return detail < SHARPER and (backward.is_descendant or copy.file.format != "HEIF")
    return detail < 0.98 and copy.file.coded_bytes < 0.85 * source.file.coded_bytes


def _fit(picture: Image.Image, jpeg: View) -> Fit | None:
    if not (settings := jpeg.file.jpeg):
        return None
    box = sample_box(jpeg.image, settings)
    return fit(picture.crop(box), jpeg.image.crop(box), settings)


def _coarseness(file: Original) -> int:
    return sum(file.jpeg.tables[0]) if file.jpeg else 0

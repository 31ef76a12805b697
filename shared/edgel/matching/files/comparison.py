"""Comparing the pixels of two files. There are two questions, and each has limits of its own.

1. Is it the same picture, with one framing and no visible difference?
2. Can one file go? It must hold no more detail (`derivation.py`), and show no sign of an edit.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from edgel.matching.files.derivation import Derivation, View, adds_no_detail, has_finer_color
from edgel.matching.files.jpeg_grid import BLOCK, TO_STORED
from edgel.matching.files.original import Original
from edgel.matching.files.residual import CONTRAST_CLASSES, Residual, contrast_of, residual
from edgel.matching.files.small_print import print_differences

# Past the first limits a difference is visible. Past the second it may be an edit: they lie just
# above what copies by real tools reach. `benchmarks/duplicates.py --pairs` tests both.
VISIBLE = Residual(blur=0.3, tone=2.5, tint=2.5, saturation=0.25, spot=2)
EDITED = Residual(blur=0.08, tone=1, tint=0.9, saturation=0.008, spot=1)
# Copies stay under these values of `Fit.smoothing` and `Rounding.shrunk`, and denoising does not.
SMOOTHED, SHRUNK = 0.04, 0.015


class Doubt(Enum):
    """Why neither of two files that show the same picture can go."""

    COLORS = auto()
    SHARPNESS = auto()
    GRAIN = auto()
    SPOT = auto()
    PRINT = auto()
    FINER_COLOR = auto()
    ORDER = auto()
    """Either could hold detail that the other has lost."""
    TURNED = auto()


class Comparison(NamedTuple):
    lesser: tuple[Original, ...] = ()
    """The files whose pixels hold nothing that the other's lack: none, one or both."""
    doubt: Doubt | None = None


def compare(first: Original, second: Original) -> Comparison | None:
    """None if the files show different things."""
    if not is_same_shape(first.image.size, second.image.size):
        # Stripping the metadata drops the orientation too. The user may have meant to.
        stored = _as_stored(first), _as_stored(second)
        is_turned = is_same_shape(*(file.image.size for file in stored)) and compare(*stored)
        return Comparison(doubt=Doubt.TURNED) if is_turned else None
    large, small = sorted((first, second), key=lambda file: file.image.size, reverse=True)
    best = None
    for image, its_image in _common_forms(large, small):
        found = _compare(View(large, image), View(small, its_image))
        if found and found.lesser:
            return found
        best = best or found
    return best


def is_same_shape(size: tuple[Any, Any], other: tuple[Any, Any]) -> Any:
    """Whether one size is the other scaled and rounded. The sides may be arrays of sides."""
    return abs(size[0] * other[1] - size[1] * other[0]) <= np.maximum(sum(size), sum(other))


def _as_stored(file: Original) -> Original:
    if not (file.jpeg and file.jpeg.orientation in TO_STORED):
        return file
    image = file.image.transpose(TO_STORED[file.jpeg.orientation])
    return replace(file, image=image, jpeg=replace(file.jpeg, orientation=1))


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


def _compare(large: View, small: View) -> Comparison | None:
    if _are_equal(large, small):
        return Comparison((large.file, small.file))
    if min(small.image.size) < BLOCK or _is_plain(small.image) or _is_plain(large.image):
        return None
    down, up = Derivation(large, small), Derivation(small, large)
    derived = [one for one, other in ((down, up), (up, down)) if adds_no_detail(one, other)]
    # Otherwise the better file is the reference, whichever of the two that is.
    worse = up if up.scale == 1 and up.fit.ratio < down.fit.ratio else down
    likeliest = derived[0] if derived else worse
    if len(derived) == 1 and likeliest.is_exact:
        return Comparison((likeliest.copy.file,))
    reference, copy = likeliest.reference, likeliest.copy.image
    found = residual(reference, copy, resized=likeliest.scale != 1)
    if any(abs(value) > limit for value, limit in zip(found, VISIBLE, strict=True)):
        return None
    in_print = print_differences(likeliest.source.image, reference, copy)
    if in_print.spot > 1 and (found.spot > 1 or in_print.spot > 1.5):
        return None
    # Each lossy saving fades small patches of color.
    fading = 1 if likeliest.copy.file.coding == "lossless" else 3
    fit = likeliest.fit
    is_smoothed = bool(derived) and (fit.smoothing > SMOOTHED or fit.rounding.shrunk > SHRUNK)
    doubts = {
        Doubt.SPOT: found.spot > EDITED.spot or _is_changed_in_one_place(likeliest),
        Doubt.COLORS: found.tone > EDITED.tone
        or found.tint > EDITED.tint
        or not -fading * EDITED.saturation <= found.saturation <= EDITED.saturation,
        # Compression itself blurs a little.
        Doubt.SHARPNESS: not -EDITED.blur <= found.blur <= 2 * EDITED.blur or is_smoothed,
        Doubt.GRAIN: not likeliest.is_within_loss,
        Doubt.ORDER: len(derived) != 1,
        Doubt.PRINT: max(in_print) > 1,
    }
    doubt = next((doubt for doubt, holds in doubts.items() if holds), None)
    if not doubt and has_finer_color(likeliest):  # Last, since it blurs at full size.
        doubt = Doubt.FINER_COLOR
    return Comparison(doubt=doubt) if doubt else Comparison((likeliest.copy.file,))


def _is_plain(image: Image.Image) -> bool:
    """In a picture of one color, nothing tells which file came first."""
    return bool(np.ptp(np.array(image.getextrema()), axis=-1).max() < CONTRAST_CLASSES[0])


def _are_equal(one: View, other: View) -> bool:
    if one.image.size != other.image.size:
        return False
    # A JPEG that was turned without loss is decoded with other rounding.
    settings, its_settings = one.file.jpeg, other.file.jpeg
    turned = (
        settings
        and its_settings
        and settings.orientation != its_settings.orientation
        and sorted(settings.tables[0]) == sorted(its_settings.tables[0])
    )
    gaps = cv2.absdiff(np.asarray(one.image), np.asarray(other.image))
    return bool(gaps.max() <= 4 and gaps.mean() < 0.5 if turned else not gaps.any())


def _is_changed_in_one_place(derivation: Derivation) -> bool:
    """Where most of the picture is reproduced to the bit, the faintest difference is an edit."""
    if not derivation.reproduction:
        return False
    images = derivation.reference, derivation.reproduction, derivation.copy.image
    source, again, copy = (np.asarray(each.convert("L")) for each in images)
    differs = again != copy
    on_detail = differs[contrast_of(again) >= CONTRAST_CLASSES[0]]
    if not differs.any() or on_detail.sum() > 0.08 * on_detail.size:
        return False
    # A coefficient that another encoder rounded the other way is no further from the source.
    source, again, copy = (each[differs].astype(float) for each in (source, again, copy))
    return bool(np.mean((copy - source) ** 2 - (again - source) ** 2) > 1)

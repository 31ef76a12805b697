"""Whether one picture is an edited copy of another, and which of the two lost something."""

from enum import IntEnum

import cv2
import numpy as np

from edgel.images.picture import resized
from edgel.search.matching.differences import Differences, differences, refined
from edgel.search.matching.framing import Beyond, beyond, is_skewed, tilt
from edgel.search.matching.landmarks import Floats, Landmarks
from edgel.search.matching.overlap import Mask, Overlap, best_overlap

LEAST_LIKENESS = 0.75
LEAST_DETAIL = 500  # pixels
# Shares of the pixels with detail that may differ.
NOISE_SHARE, RETOUCHED_SHARE, LETTERING_SHARE = 0.002, 0.01, 0.4
INK_GAP = 20  # gray levels
VIVID = 24  # chroma


class Loss(IntEnum):
    NONE = 0
    QUALITY = 1
    """Color, sharpness or highlights."""
    CONTENT = 2
    """It was cut, framed or written on."""


Losses = tuple[Loss, Loss]


def losses(one: Landmarks, other: Landmarks) -> Losses | None:
    """What each lost in the edit that links them, or None if they are different pictures."""
    overlap = best_overlap(one, other)
    if overlap is None or overlap.likeness < LEAST_LIKENESS:
        return None
    overlap = refined(overlap)
    reframed = _reframed(overlap)
    if reframed is None or _recolored(overlap):
        return None
    found = differences(overlap)
    lettered = _lettered(overlap, found)
    if lettered is None:
        return None
    degraded = _degraded(overlap, found)
    base, moved = (
        Loss.CONTENT if side in reframed | lettered else Loss(side in degraded) for side in (0, 1)
    )
    return (base, moved) if overlap.base is one else (moved, base)


def _reframed(overlap: Overlap) -> set[int] | None:
    """The sides (0 is the base) that were cut or framed, or None if no edit frames them so."""
    views = overlap, overlap.reversed()
    outside = [beyond(view) for view in views]
    if outside == [Beyond.NOTHING] * 2:
        return set()
    if Beyond.OTHER_PICTURES in outside or outside == [Beyond.SCENERY] * 2 or is_skewed(overlap):
        return None
    if Beyond.SCENERY in outside:
        wide = outside.index(Beyond.SCENERY)
        return None if _zoomed(views[wide]) else {1 - wide}
    return {side for side in (0, 1) if outside[side] != Beyond.NOTHING}


def _zoomed(overlap: Overlap) -> bool:
    """Whether the moved picture, a part of the base, is a closer shot and not a crop.

    A crop has no more pixels than the part that it was cut from. One that was enlarged
    afterwards is told from a closer shot by being dead level and equally exposed.
    """
    gain = overlap.zoom * max(overlap.moved.full_size) / max(overlap.base.full_size)
    return gain > 1.02 and (tilt(overlap) > 0.12 or _tone_gap(overlap) > 3)


def _tone_gap(overlap: Overlap) -> float:
    base, moved = (np.percentile(gray[overlap.inside], (20, 50, 80)) for gray in overlap.grays)
    return float(np.abs(base - moved).max())


def _recolored(overlap: Overlap) -> bool:
    """Whether vivid colors have other hues, as on one product in two colors."""
    base = _chroma(overlap.base)
    moved = overlap.laid_over(_chroma(overlap.moved))
    lengths = np.linalg.norm(base, axis=2), np.linalg.norm(moved, axis=2)
    vivid = overlap.inside & (np.minimum(*lengths) > VIVID)
    turned = vivid & ((base * moved).sum(axis=2) < 0.7 * lengths[0] * lengths[1])
    return bool(turned.sum() > 0.1 * vivid.sum() + 100)


def _chroma(picture: Landmarks) -> Floats:
    chroma = cv2.cvtColor(picture.colors, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32) - 128
    return resized(chroma, picture.size)


def _lettered(overlap: Overlap, found: Differences) -> set[int] | None:
    """The side that was written on, if any, or None if the two differ in some other way."""
    detail, differing = found.detailed.sum(), found.differing.sum()
    plain = _is_plain(overlap)
    retouched = max(found.blurs) > 1 or _tone_gap(overlap) > 10
    allowed = 2 if plain else detail * (RETOUCHED_SHARE if retouched else NOISE_SHARE) + 10
    if detail < LEAST_DETAIL or differing > LETTERING_SHARE * detail:
        return None
    if differing <= allowed:
        return set()
    # On a form or a drawing, what is written is the content.
    if plain:
        return None
    gap = (found.tones[0] - found.tones[1]) * overlap.inside
    marked = _lines_of_text(np.abs(gap) > INK_GAP)
    if (found.differing & ~_grown(marked, 11)).sum() > allowed:
        return None
    base, moved = (energy[marked].sum() for energy in found.energies)
    one_ink = abs(np.vdot(gap[marked], np.abs(gap[marked]))) > 0.9 * np.vdot(
        gap[marked], gap[marked]
    )
    if one_ink or max(base, moved) > 5 * min(base, moved):
        return {int(moved > base)}
    return None


def _lines_of_text(changed: Mask) -> Mask:
    """The changes that form long, low runs. A person who has moved does not."""
    runs = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 13), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(runs)
    width, height = boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]
    lines = (width >= 24) & (width >= 1.8 * height)
    lines[0] = False
    # Words that stand apart, and strokes that the ground hides, lie on the same rows.
    return changed & lines[labels].any(axis=1, keepdims=True)


def _grown(mask: Mask, side: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)) > 0


def _is_plain(overlap: Overlap) -> bool:
    """Whether both are colorless marks on one ground: documents, drawings, silhouettes."""
    for picture, gray in zip((overlap.base, overlap.moved), overlap.grays, strict=True):
        tones = gray[overlap.inside]
        light, dark = np.percentile(tones, (90, 10))
        grounds = np.mean(tones > light - 12) + np.mean(tones < min(dark + 12, 40, light - 12))
        if grounds < 0.55 or _colorfulness(picture) > 6:
            return False
    return True


def _colorfulness(picture: Landmarks) -> float:
    return float(_chroma(picture).std(axis=(0, 1)).max())


def _degraded(overlap: Overlap, found: Differences) -> set[int]:
    colors = _colorfulness(overlap.base), _colorfulness(overlap.moved)
    clipped = [np.mean(picture.colors > 250) for picture in (overlap.base, overlap.moved)]
    return {
        side
        for side, other in ((0, 1), (1, 0))
        if found.blurs[other] > 0.7
        or colors[side] < colors[other] / 4 - 0.1
        or (clipped[side] > clipped[other] + 0.01 and _tone_gap(overlap) > 10)
    }

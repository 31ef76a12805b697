"""Whether one picture is a version of another, and which of the two lost something in the edit."""

from enum import IntEnum

import numpy as np

from edgel.matching.geometry.captions import captioned_sides
from edgel.matching.geometry.differences import Differences, differences, refined
from edgel.matching.geometry.features import Features, Floats
from edgel.matching.geometry.framing import Outside, is_skewed, outside_of
from edgel.matching.geometry.overlap import Overlap, best_overlap

# Lower finds more heavily retouched versions, and more second shots of one scene.
MIN_SIMILARITY = 0.68
VIVID = 24  # chroma
# Of the pixels with detail. A higher share allows a larger stamp, and another shot of the scene.
MARKED_SHARE = 0.12


class Loss(IntEnum):
    NONE = 0
    QUALITY = 1
    """Color, sharpness or highlights."""
    CONTENT = 2
    """It was cut, framed or written on."""


Losses = tuple[Loss, Loss]


def losses(one: Features, other: Features, same_time: bool) -> Losses | None:
    """What each lost in the edit that links them, or None if they are different pictures.

    `same_time` says that both were taken in one second, so that a changed part is a retouch.
    """
    overlap = best_overlap(one, other)
    if overlap is None or overlap.similarity < MIN_SIMILARITY:
        return None
    overlap = refined(overlap)
    outside = [outside_of(view) for view in (overlap, overlap.reversed())]
    reframed = _reframed(overlap, outside)
    if reframed is None or _recolored(overlap):
        return None
    found = differences(overlap)
    captioned = captioned_sides(overlap, found)
    if captioned is None and not _is_marked(found, outside, same_time):
        return None
    degraded = _degraded(overlap, found)
    base, moved = (
        Loss.CONTENT if side in reframed | (captioned or set()) else Loss(side in degraded)
        for side in (0, 1)
    )
    return (base, moved) if overlap.base is one else (moved, base)


def _is_marked(found: Differences, outside: list[Outside], same_time: bool) -> bool:
    """In what cannot be a second shot, a few changes need not look like lines of text."""
    few = found.differing.sum() <= MARKED_SHARE * found.detailed.sum()
    return bool(few and (same_time or set(outside) == {Outside.BORDER, Outside.NOTHING}))


def _reframed(overlap: Overlap, outside: list[Outside]) -> set[int] | None:
    """The sides (0 is the base) that were cut or framed, or None if no edit frames them so."""
    if outside == [Outside.NOTHING] * 2:
        return set()
    if Outside.OTHER_PICTURES in outside or outside == [Outside.SCENERY] * 2 or is_skewed(overlap):
        return None
    if Outside.SCENERY in outside:
        wide = outside.index(Outside.SCENERY)
        return None if _zoomed(overlap.reversed() if wide else overlap) else {1 - wide}
    return {side for side in (0, 1) if outside[side] != Outside.NOTHING}


def _zoomed(overlap: Overlap) -> bool:
    """Whether the moved picture, a part of the base, is a closer shot and not a crop.

    A crop has no more pixels than the part that it was cut from. One that was enlarged
    afterwards is told from a closer shot by being dead level and equally exposed.
    """
    gain = overlap.zoom * max(overlap.moved.full_size) / max(overlap.base.full_size)
    tilt = abs((overlap.degrees + 45) % 90 - 45)  # from the nearest quarter turn
    return gain > 1.02 and (tilt > 0.12 or overlap.tone_gap > 3)


def _recolored(overlap: Overlap) -> bool:
    """Whether vivid colors have other hues, as on one product in two colors."""
    base, moved = overlap.tints
    if _is_tinted(base) != _is_tinted(moved):
        return False
    lengths = np.linalg.norm(base, axis=1), np.linalg.norm(moved, axis=1)
    vivid = np.minimum(*lengths) > VIVID
    turned = vivid & (np.vecdot(base, moved) < 0.7 * lengths[0] * lengths[1])
    return bool(turned.sum() > 0.1 * vivid.sum() + 6)


def _is_tinted(chroma: Floats) -> bool:
    """Whether one warm hue lies over nearly everything, as in sepia."""
    lengths, (red, blue) = np.linalg.norm(chroma, axis=1), chroma.mean(axis=0)
    one_hue = np.hypot(red, blue) > 0.99 * lengths.mean()
    return bool(one_hue and red > 0 > blue and np.percentile(lengths, 10) > 6)


def _degraded(overlap: Overlap, found: Differences) -> set[int]:
    colors = [0 if _is_tinted(chroma) else chroma.std(axis=0).max() for chroma in overlap.tints]
    # A picture that was darkened has no highlights left, and one that was brightened too many.
    brightest = [picture.colors.max(axis=2) for picture in (overlap.base, overlap.moved)]
    misexposed = [1 if tones.max() < 180 else np.mean(tones > 250) for tones in brightest]
    return {
        side
        for side, other in ((0, 1), (1, 0))
        if found.blurs[other] > 0.7
        or colors[side] < colors[other] / 4 - 0.1
        or (misexposed[side] > misexposed[other] + 0.01 and overlap.tone_gap > 10)
    }

"""Saying in words how one picture differs from another as a whole: its frame, tone and color."""

from collections.abc import Iterator

import numpy as np

from edgel.matching.geometry.features import Features
from edgel.matching.geometry.overlap import Overlap, best_overlap, blurred

# The least that is reported: gray levels of brightness or tint, a ratio of contrast or
# saturation, and the share of a picture that the other does not show.
LEVELS, RATIO, CROPPED_SHARE = 1.5, 1.04, 0.03


def changes(one: Features, other: Features) -> list[str]:
    """Phrases such as "mirrored" and "brighter", which describe `other` beside `one`."""
    if not (overlap := best_overlap(one, other)):
        return ["too different to align"]
    overlap = overlap.seen_from(one)
    return [*_of_frame(overlap), *_of_tone(overlap), *_of_color(overlap)]


def _of_frame(overlap: Overlap) -> Iterator[str]:
    mirrored, degrees = overlap.is_mirrored, round(overlap.degrees)
    if mirrored and abs(degrees) != 180:
        yield "mirrored"
    if abs(degrees) == 180:
        yield "flipped upside down" if mirrored else "turned by 180°"
    elif degrees:
        yield f"turned {'right' if degrees > 0 else 'left'} by {abs(degrees)}°"
    if overlap.shares[0] < 1 - CROPPED_SHARE:
        yield "cropped"
    elif overlap.shares[1] < 1 - CROPPED_SHARE:
        yield "wider in its frame"


def _of_tone(overlap: Overlap) -> Iterator[str]:
    tones, its_tones = (gray[overlap.inside] for gray in overlap.grays)
    # The median ignores a caption or a retouched spot.
    lift = np.median(its_tones - tones)
    spread, its_spread = (np.ptp(np.percentile(each, (20, 80))) + 20 for each in (tones, its_tones))
    if abs(lift) > LEVELS:
        yield "brighter" if lift > 0 else "darker"
    elif max(spread, its_spread) > RATIO * min(spread, its_spread):
        yield "higher in contrast" if its_spread > spread else "lower in contrast"


def _of_color(overlap: Overlap) -> Iterator[str]:
    # The blur evens out how differently two small JPEGs keep color.
    tints, its_tints = (blurred(each, 6)[overlap.inside][::7] for each in overlap.chromas)
    chroma, its_chroma = (np.linalg.norm(each, axis=1).mean() + 1 for each in (tints, its_tints))
    gain = its_chroma / chroma
    if its_chroma < LEVELS < chroma / 2:
        yield "black and white"
    elif np.median(np.linalg.norm(its_tints - gain * tints, axis=1)) > LEVELS * max(gain, 1):
        yield "recolored"
    elif max(gain, 1 / gain) > RATIO:
        yield "more vivid" if gain > 1 else "paler"

"""From a picture of any size and shape to its lines of text.

1. Detect lines in a small copy. Most photos end here.
2. Decode the picture larger, cut out each line, and recognize it.
3. Where lines were too thin or could not be read, detect again at twice the scale.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from edgel.media.file import Region
from edgel.media.picture import Pixels, scaled
from edgel.ocr.detection import Area, Candidate, detect
from edgel.ocr.gate import QUICK
from edgel.ocr.order import in_reading_order
from edgel.ocr.recognition import LINE_HEIGHT, Reading, recognize
from edgel.ocr.strips import Strip
from edgel.ocr.tiles import tiles
from edgel.schema.lines import Line

Decode = Callable[[Region, float], Pixels]
"""Gives x, y, width and height of the picture, at between once and twice a scale."""

# Small print on a screen is 10 px high, so a larger first scale mostly just costs more.
LARGEST_FIRST_SCALE = 0.6
# But a small picture has smaller letters. It is detected at up to this size and this scale.
SMALL_PIXELS, LARGEST_SMALL_SCALE = 400_000, 1.5
# Lines are cut from a copy with this many times the first scale, but no more pixels than this.
CUTTING_SCALE, CUTTING_PIXELS = 3, 4_000_000
# Lines this high read as well from the first copy, which saves decoding the file again.
SHARP_HEIGHT = 28
# A picture is given the scale of a part of it that is no longer than this times its width.
LONGEST_SHAPE = 3
LONGEST_SECTION = 16_000
LEAST_SIDE = 8
# Each closer look may cover this many times the pixels of the first. More serves small print, and
# costs time on foliage and brickwork.
CLOSER_LOOKS, CLOSER_LOOK_COST = 2, 4
# A line that is read with less confidence gets a closer look, and is dropped after the last.
LEGIBLE = 0.7
SURE = 0.88


def read_lines(
    size: tuple[int, int], decode: Decode, effort: int, alive: Callable[[], None]
) -> list[Line]:
    """The lines in reading order, for one of the gate's efforts.

    `alive` is called between steps, none of which takes long.
    """
    short = min(size)
    if short < LEAST_SIDE:
        return []
    area = short * min(max(size), LONGEST_SHAPE * short)
    first = max(
        min(LARGEST_FIRST_SCALE, (effort / area) ** 0.5),
        min(LARGEST_SMALL_SCALE, (min(effort, SMALL_PIXELS) / area) ** 0.5),
    )
    cutting = min(1, CUTTING_SCALE * first, (CUTTING_PIXELS / area) ** 0.5)
    length = max(LONGEST_SHAPE * short, min(LONGEST_SECTION, CUTTING_PIXELS // short))
    axis, readings = int(size[1] > size[0]), []
    for section in tiles(max(size), length, length // 16):
        start, stop = section.whole.start, section.whole.stop
        region = (0, start, short, stop - start) if axis else (start, 0, stop - start, short)
        for reading in _read_region(decode, region, first, cutting, effort > QUICK, alive):
            strip = reading.strip
            strip = strip._replace(x=strip.x + region[0], y=strip.y + region[1])
            if section.core.start <= strip[axis] < section.core.stop:
                readings.append(reading._replace(strip=strip))
    lines = in_reading_order(_without_chance_readings(readings))
    return [Line(text, _box(strip, size)) for text, strip in lines]


def _read_region(
    decode: Decode,
    region: Region,
    first: float,
    cutting: float,
    expects_text: bool,
    alive: Callable[[], None],
) -> list[Reading]:
    """The strips are in the pixels of the full picture, from the region's corner."""
    alive()
    pixels = decode(region, cutting if expects_text else first)
    scale = first * region[2] / pixels.shape[1]
    candidates = detect(pixels, scale, [(0, 0, pixels.shape[1], pixels.shape[0])])
    has_small = any(each.strip.height < SHARP_HEIGHT for each in candidates)
    if has_small and pixels.shape[1] < int(cutting * region[2]):
        alive()
        smaller, pixels = pixels, decode(region, cutting)
        growth = pixels.shape[1] / smaller.shape[1]
        candidates = [each._replace(strip=each.strip.scaled(growth)) for each in candidates]
        scale /= growth
    readings = _read_closely(pixels, scale, candidates, expects_text, alive)
    return [r._replace(strip=r.strip.scaled(region[2] / pixels.shape[1])) for r in readings]


def _read_closely(
    pixels: Pixels,
    scale: float,
    candidates: list[Candidate],
    expects_text: bool,
    alive: Callable[[], None],
) -> list[Reading]:
    readings: list[Reading] = []
    for look in range(CLOSER_LOOKS + 1):
        is_last, doubts = look == CLOSER_LOOKS or scale > 1, []
        # The longest lines tell best which way up the text is.
        for strip, is_thin in sorted(candidates, key=lambda each: -each.strip.length):
            alive()
            reading = recognize(pixels, strip, readings) if is_last or not is_thin else None
            if reading and reading.confidence >= LEGIBLE:
                readings.append(reading)
            # A large patch is a paragraph of small print, or in most photos no text at all.
            elif strip.height * scale < LINE_HEIGHT or (expects_text and not look):
                doubts.append(strip)
        if is_last or not doubts:
            break
        areas = list(_areas_around(doubts, pixels, scale, CLOSER_LOOK_COST / 4 ** (look + 1)))
        scale *= 2
        candidates = detect(pixels, scale, areas, [each.strip for each in readings])
    return readings


def _without_chance_readings(readings: list[Reading]) -> list[Reading]:
    """Windows and wheels read as letters. One alone must be sure, and stand beside a sure word."""
    words = [each for each in readings if sum(map(str.isalnum, each.text)) > 1]
    if not any(word.confidence >= SURE for word in words):
        return []
    return [each for each in readings if len(each.text) > 1 or each.confidence >= SURE]


def _areas_around(
    strips: Sequence[Strip], pixels: Pixels, scale: float, share: float
) -> Iterator[Area]:
    """Boxes around groups of strips, the smallest first, up to a share of the picture."""
    cell = 8 / scale
    height, width = pixels.shape[:2]
    marked = np.zeros([side + 1 for side in scaled((height, width), 1 / cell)], np.uint8)
    for strip in strips:
        cv2.fillConvexPoly(marked, strip.scaled(1 / cell).corners().astype(np.int32), (1,))
    # A line that was only partly seen goes on to its sides.
    widened = cv2.dilate(marked, np.ones((3, 5), np.uint8))
    groups = cv2.findContours(widened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    room = share * marked.size
    for x, y, across, down in sorted(map(cv2.boundingRect, groups[0]), key=lambda b: b[2] * b[3]):
        left, top, right, bottom = (math.ceil(cell * n) for n in (x, y, x + across, y + down))
        yield left, top, right, bottom
        if (room := room - across * down) <= 0:
            return


def _box(strip: Strip, size: tuple[int, int]) -> tuple[float, float, float, float]:
    corners = np.clip(strip.corners() / size, 0, 1)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return left, top, right - left, bottom - top

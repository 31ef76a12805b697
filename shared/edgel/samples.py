"""Drawn pictures, for a first search by someone who has none at hand."""

import colorsys
import math
import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw

from edgel.store.disk import draft_in, publish
from edgel.store.store import Store

SIZE = (640, 480)
OVERSAMPLING = 2
EACH = 8

Color = tuple[int, ...] | str


class _Canvas:
    """Draws a subject whose coordinates run from -1 to 1, at a random place and size."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.image = Image.new("RGB", (SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING))
        self._draw = ImageDraw.Draw(self.image)
        self._scale = self.image.height * rng.uniform(0.3, 0.42)
        self._facing = rng.choice([-1, 1])
        self._centre = [side * rng.uniform(0.45, 0.55) for side in self.image.size]

    def hue(self, around: float = 0.5, spread: float = 0.5, strength: float = 0.75) -> Color:
        hue = (around + self._rng.uniform(-spread, spread)) % 1
        rgb = colorsys.hsv_to_rgb(hue, strength, self._rng.uniform(0.75, 0.98))
        return tuple(round(255 * channel) for channel in rgb)

    def scenery(self, ground: Color, horizon: float) -> None:
        self._draw.rectangle((0, 0, *self.image.size), self.hue(0.56, 0.06, 0.25))
        self.shape(ground, -9, horizon, 9, horizon, 9, 9, -9, 9)

    def shape(self, color: Color, *xy: float) -> None:
        self._draw.polygon(list(map(self._point, xy[::2], xy[1::2])), color)

    def box(self, color: Color, left: float, top: float, right: float, bottom: float) -> None:
        self.shape(color, left, top, right, top, right, bottom, left, bottom)

    def oval(
        self, color: Color, x: float, y: float, wide: float, high: float | None = None
    ) -> None:
        turns = [step * math.tau / 72 for step in range(72)]
        points = [(x + wide * math.cos(t), y + (high or wide) * math.sin(t)) for t in turns]
        self.shape(color, *(value for point in points for value in point))

    def _point(self, x: float, y: float) -> tuple[float, float]:
        return self._centre[0] + x * self._scale * self._facing, self._centre[1] + y * self._scale


def _house(canvas: _Canvas) -> None:
    canvas.scenery(canvas.hue(0.28, 0.05, 0.5), 0.6)
    canvas.box("dimgray", 0.4, -0.85, 0.6, -0.2)
    canvas.box(canvas.hue(strength=0.35), -0.8, -0.1, 0.8, 0.9)
    canvas.shape(canvas.hue(0.02, 0.04), -1, -0.1, 0, -0.95, 1, -0.1)
    canvas.box("saddlebrown", -0.55, 0.25, -0.2, 0.9)
    canvas.box("white", 0.15, 0.15, 0.55, 0.55)


def _boat(canvas: _Canvas) -> None:
    canvas.scenery(canvas.hue(0.58, 0.04), 0.55)
    canvas.box("saddlebrown", -0.03, -1, 0.03, 0.5)
    canvas.shape("white", 0.08, -0.95, 0.85, 0.35, 0.08, 0.35)
    canvas.shape(canvas.hue(), -0.08, -0.75, -0.7, 0.35, -0.08, 0.35)
    canvas.shape(canvas.hue(0.03, 0.1), -1, 0.48, 1, 0.48, 0.65, 0.85, -0.7, 0.85)


def _car(canvas: _Canvas) -> None:
    canvas.scenery("gray", 0.45)
    paint = canvas.hue()
    canvas.shape(paint, -0.8, 0, -0.5, -0.5, 0.35, -0.5, 0.75, 0)
    canvas.box(paint, -1.2, -0.05, 1.25, 0.45)
    canvas.shape("azure", -0.62, -0.07, -0.43, -0.4, 0.3, -0.4, 0.55, -0.07)
    for x in (-0.7, 0.75):
        canvas.oval("black", x, 0.48, 0.27)
        canvas.oval("silver", x, 0.48, 0.12)


def _fish(canvas: _Canvas) -> None:
    canvas.scenery(canvas.hue(0.54, 0.05, 0.6), -9)
    fins = canvas.hue(0.05, 0.12)
    canvas.shape(fins, -0.5, 0, -1.25, -0.5, -1.1, 0, -1.25, 0.5)
    canvas.shape(fins, -0.3, -0.3, -0.15, -0.8, 0.45, -0.3)
    canvas.oval(canvas.hue(0.1, 0.1), 0.15, 0, 0.9, 0.48)
    canvas.oval("white", 0.68, -0.1, 0.11)
    canvas.oval("black", 0.7, -0.1, 0.05)


def _flower(canvas: _Canvas) -> None:
    canvas.scenery(canvas.hue(0.28, 0.05, 0.4), 0.85)
    canvas.box("green", -0.04, -0.3, 0.04, 1.1)
    canvas.oval("green", 0.28, 0.6, 0.28, 0.1)
    petals = canvas.hue(0.9, 0.15)
    for turn in (step * math.tau / 7 for step in range(7)):
        canvas.oval(petals, 0.42 * math.cos(turn), 0.42 * math.sin(turn) - 0.35, 0.22)
    canvas.oval("gold", 0, -0.35, 0.26)


def _tree(canvas: _Canvas) -> None:
    canvas.scenery(canvas.hue(0.15, 0.1, 0.2), 0.75)
    canvas.box("saddlebrown", -0.1, 0.5, 0.1, 1)
    needles = canvas.hue(0.36, 0.06, 0.9)
    for top, half in ((-1.05, 0.42), (-0.65, 0.6), (-0.15, 0.8)):
        canvas.shape(needles, 0, top, half, top + 0.8, -half, top + 0.8)


SUBJECTS: dict[str, Callable[[_Canvas], None]] = {
    "boat": _boat,
    "car": _car,
    "fish": _fish,
    "flower": _flower,
    "house": _house,
    "tree": _tree,
}


def write_samples(store: Store) -> Path:
    """Put the samples into the store's `samples` folder, and return it."""
    store.create()
    folder = store.path / "samples"
    for subject, draw in SUBJECTS.items():
        for number in range(1, EACH + 1):
            canvas = _Canvas(random.Random(f"{subject} {number}"))
            draw(canvas)
            with draft_in(store.path) as draft:
                canvas.image.reduce(OVERSAMPLING).save(draft, "JPEG", quality=90)
                publish(draft, folder / subject / f"{subject}-{number}.jpg")
    return folder

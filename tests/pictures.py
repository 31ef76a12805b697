"""Seeded, drawn pictures for tests."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

_CANVAS = (640, 480)


def scene(seed, size=(320, 240)):
    """A colorful scene full of corners and texture. One seed gives one scene at every size."""
    rng = np.random.default_rng(seed)
    palette = rng.integers(0, 256, (5, 3))

    def color():
        return tuple(np.clip(rng.choice(palette) + rng.integers(-50, 50, 3), 0, 255).tolist())

    wash = np.array([[color() for _ in range(3)] for _ in range(3)], np.uint8)
    image = Image.fromarray(wash).resize(_CANVAS, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    slope = rng.uniform(0, np.pi)
    along = np.array([np.cos(slope), np.sin(slope)])
    for reach in [*rng.uniform(70, 190, 8), *rng.uniform(12, 55, 45)]:
        centre = rng.uniform((0, 0), _CANVAS)
        kind, fill = rng.integers(4), color()
        if kind == 0:
            half = rng.uniform(0.3, 0.8, 2) * reach
            draw.ellipse([*(centre - half), *(centre + half)], fill, color(), 3)
        elif kind == 1:
            for stripe in range(rng.integers(2, 6)):
                start = centre + stripe * reach / 4 * along[::-1] * (1, -1)
                draw.line([*start, *(start + along * reach * rng.uniform(1, 2))], fill, 5)
        else:
            corners = centre + rng.uniform(-reach, reach, (rng.integers(3, 7), 2))
            draw.polygon(corners.ravel().tolist(), fill, color(), 2)
    mottle = Image.fromarray(rng.integers(0, 256, (60, 80), np.uint8)).convert("RGB")
    image = Image.blend(image, mottle.resize(_CANVAS, Image.Resampling.BICUBIC), 0.08)
    return image.resize(size, Image.Resampling.BICUBIC)


def encoded(image, image_format="JPEG", **options):
    """The bytes of `image` saved as a file."""
    out = io.BytesIO()
    image.save(out, image_format, **options)
    return out.getvalue()


def write_scenes(folder, count, first_seed=0):
    """Write `count` scenes as JPEGs named after their seeds, and return their paths."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    for seed in range(first_seed, first_seed + count):
        paths.append(Path(folder, f"scene-{seed:04}.jpg"))
        scene(seed).save(paths[-1], quality=90)
    return paths

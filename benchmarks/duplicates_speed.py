"""The time of whole `edgel duplicates` commands, for `benchmarks/duplicates.py --time`."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from edgel import Library
from edgel_web.app import create_app

COPY_SHARE, NEW_PICTURES, FRAMES = 0.02, 100, 2000
SIZE, FRAME_SIZE = (512, 384), (1280, 720)
# The largest part of a collage. Each photo is decoded once, and kept at this size.
PART_SIZE = 336, 252


class Seconds(NamedTuple):
    wall: float
    cpu: float


def photos_under(folder: Path) -> list[Path]:
    """The JPEGs that are large enough to have a copy of a third of their size."""
    paths = sorted(folder.resolve().rglob("*.jpg"))
    return [path for path in paths if "formats" not in path.parts and path.stat().st_size > 12_000]


def write_copy(source: Path, stem: Path, rng: random.Random) -> Path:
    """Reduced or recompressed once: a third to full size, at a quality of 50 to 90."""
    image, scale = Image.open(source).convert("RGB"), min(1, rng.uniform(1 / 3, 4 / 3))
    how = rng.choice(
        [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR]
    )
    path = stem.with_suffix(rng.choice([".jpg", ".webp", ".avif"]))
    ImageOps.scale(image, scale, how).save(path, quality=rng.randint(50, 90), max_threads=1)
    return path


def measure_speed(pictures: Path, size: int, scratch: Path, model: bool) -> dict[str, object]:
    rng, photos, folder = random.Random(0), photos_under(pictures), scratch / "pictures"
    copies = round(COPY_SHARE * size)
    written = _write_photos(photos, folder, range(size - copies), rng)
    for source in rng.sample(written, copies):
        write_copy(source, source.with_name(f"{source.stem}-copy"), rng)
    index = "index", folder, "--no-words" if model else "--no-model"
    store, twin = scratch / "store", scratch / "twin"
    indexing = _timed(store, 2, *index)
    shutil.copytree(store, twin)
    first, on_two = _timed(store, 1, "duplicates"), _timed(twin, 2, "duplicates")
    spare = len(Library(store).duplicates().spare())
    _write_photos(photos, folder, range(len(photos) + size, len(photos) + size + NEW_PICTURES), rng)
    _timed(store, 2, *index)
    rerun = _timed(store, 1, "duplicates")
    counts = min(FRAMES, size) // 4, min(FRAMES, size)
    frames = {n: _time_frames(photos[0], n, scratch / f"{n}").wall for n in counts}
    times = {
        "first indexing pass, on two processes": indexing,
        "duplicates": first,
        "duplicates on two processes": on_two,
        f"duplicates after {NEW_PICTURES} new pictures": rerun,
    }
    identical = max(size - NEW_PICTURES, 2)
    return {
        "seconds": {name: seconds._asdict() for name, seconds in times.items()},
        "duplicates as a share of indexing, in CPU time": round(first.cpu / indexing.cpu, 3),
        "rerun as a share of the first run": round(rerun.wall / first.wall, 3),
        "speed-up of two processes": round(first.wall / on_two.wall, 2),
        "spare files": [spare, copies],
        "ms a frame": {count: round(1000 * wall / count, 1) for count, wall in frames.items()},
        f"one page of {identical} identical files": _page_of_identical(
            photos[0], identical, scratch / "same"
        ),
    }


def _write_photos(
    photos: list[Path], folder: Path, numbers: range, rng: random.Random
) -> list[Path]:
    """Each photo once, and when they run out, collages of parts of four."""
    paths = []
    parts = cache(lambda path: np.asarray(ImageOps.fit(Image.open(path).convert("RGB"), PART_SIZE)))
    for number in numbers:
        paths.append(path := folder / f"{number // 500}" / f"{number}.jpg")
        path.parent.mkdir(parents=True, exist_ok=True)
        if number < len(photos):
            shutil.copyfile(photos[number], path)
            continue
        collage = np.empty((*SIZE[::-1], 3), np.uint8)
        x, y = (rng.randint(side - most, most) for side, most in zip(SIZE, PART_SIZE, strict=True))
        for cell in (collage[:y, :x], collage[:y, x:], collage[y:, :x], collage[y:, x:]):
            part, (height, width, _) = parts(rng.choice(photos)), cell.shape
            top, left = (len(part) - height) // 2, (part.shape[1] - width) // 2
            cell[:] = part[top : top + height, left : left + width]
        Image.fromarray(collage).save(path, quality=90)
    return paths


def _time_frames(photo: Path, count: int, scratch: Path) -> Seconds:
    """A still scene with sensor noise and no EXIF, which is the hardest kind."""
    (folder := scratch / "frames").mkdir(parents=True)
    scene = np.asarray(Image.open(photo).convert("RGB").resize(FRAME_SIZE), np.int16)
    rng = np.random.default_rng(0)
    for number in range(count):
        noise = rng.integers(-3, 4, (*scene.shape[:2], 1), np.int16)
        frame = Image.fromarray((scene + noise).clip(0, 255).astype(np.uint8))
        frame.save(folder / f"{number}.jpg", quality=88)
    _timed(scratch / "store", 2, "index", folder, "--no-model")
    return _timed(scratch / "store", 1, "duplicates")


def _page_of_identical(photo: Path, count: int, scratch: Path) -> dict[str, float]:
    (folder := scratch / "files").mkdir(parents=True)
    Image.open(photo).resize((64, 48)).save(folder / "0.jpg")
    for number in range(1, count):
        shutil.copyfile(folder / "0.jpg", folder / f"{number}.jpg")
    library = Library(scratch / "store")
    library.index(folder, model=False)
    job, client = library.wait(library.start_duplicates().id), create_app(library).test_client()
    start = time.perf_counter()
    reply = client.get(f"/api/v1/duplicates/{job.id}?limit=1")
    assert reply.get_json()["spare_files"] == count - 1, reply.text
    return {"bytes": len(reply.data), "seconds": round(time.perf_counter() - start, 2)}


def _timed(store: Path, processes: int, *arguments: object) -> Seconds:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [Path(sys.executable).with_name("edgel"), *map(str, arguments), "--store", store]
    environment = os.environ | {"EDGEL_PROCESSES": str(processes)}
    wall, before = time.perf_counter(), cpu()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return Seconds(round(time.perf_counter() - wall, 2), round(cpu() - before, 2))

"""Different pictures."""

import numpy as np
from PIL import Image, ImageDraw

from tests.collection.cases import (
    EXPOSURE,
    SIZE,
    SUBSECOND,
    Right,
    bill,
    camera,
    half,
    noisy,
    original,
)
from tests.pictures import scene


def bills_that_differ_in_one_digit(photo, out):
    bill(photo).save(out / "a.png")
    bill(photo, "88.10").save(out / "b.png")
    bill(photo, "38.70").save(out / "c.jpg", quality=75)
    bill(photo, "39.10").resize((280, 396)).save(out / "d.jpg", quality=80)
    bill(photo, "38.18").save(out / "e.webp", quality=75)
    bill(photo, ink="#a00000").save(out / "red.jpg", quality=90)
    return Right()


def small_print_that_differs_in_one_digit(photo, out):
    def statement(amount):
        page = Image.new("RGB", (400, 330), "white")
        for row in range(12):
            line = f"Account {row * 7919} paid {amount if row == 7 else '136.50'}"
            ImageDraw.Draw(page).text((20, 10 + row * 26), line, "black", font_size=16)
        return page

    source = original(statement("136.50"), out, quality=60)
    source.resize((280, 231), Image.Resampling.LANCZOS).save(out / "same.jpg", quality=75)
    statement("138.50").resize((180, 148), Image.Resampling.LANCZOS).save(out / "other.webp")
    return Right({"same.jpg": "smaller"})


def albums_with_one_cover(photo, out):
    photo.save(out / "a.tif", save_all=True, append_images=[scene(1, SIZE)])
    photo.save(out / "b.tif", save_all=True, append_images=[scene(2, SIZE), scene(3, SIZE)])
    photo.save(out / "cover.png")
    return Right()


def animations_and_their_poster(photo, out):
    photo.save(out / "poster.jpg", quality=90)
    frames = [half(Image.blend(photo, scene(1, SIZE), step / 2)) for step in range(3)]
    for name in ("clip.gif", "clip.webp", "clip.png"):
        frames[0].save(out / name, save_all=True, append_images=frames[1:], duration=200)
    return Right()


def stereo_pair_and_its_left_eye(photo, out):
    half(photo).save(out / "pair.mpo", save_all=True, append_images=[half(scene(1, SIZE))])
    photo.save(out / "left.jpg", quality=95)
    return Right()


def captions(photo, out):
    for number, words in enumerate(("THE BUS IS EARLY", "ME ON A MONDAY")):
        meme = photo.copy()
        ImageDraw.Draw(meme).text((60, 200), words, "white", font_size=24, stroke_width=1)
        meme.save(out / f"{number}.jpg", quality=90 - 10 * number)
    return Right()


def noon_in_three_months(photo, out):
    for month in (1, 2, 3):
        frame = noisy(np.asarray(photo) * (1 - 0.04 * month), month)
        frame.save(out / f"{month}.jpg", quality=90, exif=camera(f"2023:0{month}:10 12:00:00"))
    return Right()


def walker_without_exif(photo, out):
    for step in range(3):
        frame = noisy(photo, step)
        ImageDraw.Draw(frame).ellipse((90 + 60 * step, 150, 96 + 60 * step, 166), (150, 40, 40))
        frame.save(out / f"{step}.jpg", quality=88 - step)
    return Right()


def frames_that_differ_only_in_noise(photo, out):
    for step, name in enumerate(("a.jpg", "b.jpg", "c.png", "d.png")):
        noisy(photo, step).save(out / name, quality=88)
    noisy(photo, 4).save(out / "e.jpg", quality=92)
    return Right()


def bracket(photo, out):
    light = (np.asarray(photo) / 255) ** 2.2
    for number, stops in enumerate((0, -0.3, 2)):
        exif = camera(more={SUBSECOND: str(10 + 30 * number), EXPOSURE: 2.0**stops / 500})
        frame = noisy(np.clip(light * 2.0**stops, 0, 1) ** (1 / 2.2) * 255, number)
        frame.save(out / f"{number}.jpg", quality=92, exif=exif)
    return Right()

"""Edits are somebody's work, so both stay."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from tests.collection.cases import SIZE, Right, camera, half, noisy, original


def retouched(photo, out):
    vivid = ImageEnhance.Color(original(photo, out)).enhance(1.5)
    vivid.filter(ImageFilter.UnsharpMask(2, 80)).save(out / "edit.jpg", quality=95)
    return Right(versions=("original.jpg", "edit.jpg"))


def with_something_painted_out(photo, out):
    edit = original(photo, out)
    edit.paste(edit.crop((40, 40, 80, 90)), (200, 100))
    edit.save(out / "edit.jpg", quality=90, exif=camera())
    return Right(versions=("original.jpg", "edit.jpg"))


def slight_edits(photo, out):
    source = original(photo, out)
    spotted = source.copy()
    ImageDraw.Draw(spotted).ellipse((200, 100, 204, 104), "white", "black")
    edits = {
        "brighter": ImageEnhance.Brightness(source).enhance(1.04),
        "warmer": Image.fromarray(cv2.multiply(np.asarray(source), (1.04, 1, 0.96, 0))),
        "gray": source.convert("L"),
        "soft": source.filter(ImageFilter.GaussianBlur(1)),
        "sharp": source.filter(ImageFilter.UnsharpMask(1.5, 60)),
        "spot": spotted,
        "trimmed": source.crop((3, 2, 357, 238)),
    }
    for name, edit in edits.items():
        edit.save(out / f"{name}.jpg", quality=85)
    return Right()


def graded_by_place_or_by_lightness(photo, out):
    source = np.asarray(original(photo, out), float)
    gradient = np.linspace(-4, 4, SIZE[0])[:, None]
    lightness = source.mean(2, keepdims=True)
    toning = (lightness - lightness.mean()) / lightness.std() * (2.5, 0, -2.5)
    for name, change in (("gradient", gradient), ("toned", toning)):
        half(noisy(source + change, 0, sigma=0)).save(out / f"{name}.webp", quality=85)
    return Right()


def cropped(photo, out):
    original(photo, out).crop((60, 30, 300, 210)).save(out / "crop.jpg", quality=95)
    return Right(versions=("original.jpg", "crop.jpg"))


def dim_with_a_small_bright_copy(photo, out):
    dim = original(photo.point(lambda value: value * 0.65), out)
    half(ImageOps.autocontrast(dim, preserve_tone=True)).save(out / "small.jpg", quality=70)
    return Right(versions=("original.jpg", "small.jpg"))


def signed_with_an_unsigned_thumbnail(photo, out):
    half(photo).save(out / "thumbnail.jpg", quality=70)
    ImageDraw.Draw(photo).text((220, 210), "Example Studio", "white", font_size=16)
    photo.save(out / "full.jpg", quality=92)
    return Right()


def corrected_clock(photo, out):
    original(photo, out)
    photo.save(out / "corrected.jpg", quality=90, exif=camera("2021:08:01 10:11:49"))
    half(photo).save(out / "small.jpg", quality=90, exif=camera("2019:02:03 04:05:06"))
    return Right(versions=("original.jpg", "corrected.jpg", "small.jpg"))

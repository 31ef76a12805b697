"""Copies that add nothing."""

import io

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageFilter

from tests.collection.cases import (
    Right,
    aged,
    bill,
    camera,
    half,
    noisy,
    original,
)
from tests.pictures import encoded


def reduced(photo, out):
    source = original(photo, out, quality=95)
    source.reduce(2).save(out / "half.jpg", quality=85, exif=camera())
    source.resize((250, 167)).save(out / "message.jpg", quality=70)
    source.save(out / "web.webp", quality=85)
    source.resize((120, 80)).save(out / "third.avif", quality=60, speed=10)
    source.save(out / "pasted.png")
    reasons = {"half.jpg": "smaller: 180 × 120", "message.jpg": "smaller: 250 × 167, no EXIF"}
    return Right(reasons | {"web.webp": "converted", "third.avif": "smaller", "pasted.png": "EXIF"})


def turned_by_its_tag(photo, out):
    exif = camera()
    exif[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(out / "a.jpg", quality=92, exif=exif)
    half(photo).save(out / "b.jpg", quality=80)
    return Right({"b.jpg": "smaller"})


def bill_and_its_jpeg(photo, out):
    bill(photo).save(out / "scan.png")
    bill(photo).resize((280, 396), Image.Resampling.LANCZOS).save(out / "mail.jpg", quality=80)
    return Right({"mail.jpg": "smaller"})


def larger_file_without_exif(photo, out):
    original(photo, out, quality=88).save(out / "saved.jpg", quality=95, subsampling=0)
    return Right({"saved.jpg": "recompressed, no EXIF"})


def older_and_larger_files_made_from_one_without_exif(photo, out):
    source = original(photo, out, quality=75, exif=b"")
    for name, quality in (("same.jpg", 75), ("finer.jpg", 95), ("lossless.png", 0)):
        source.save(out / name, quality=quality)
        aged(out / name, 2001)
    return Right({"same.jpg": "recompressed", "finer.jpg": "recompressed", "lossless.png": "conv"})


def heic_and_its_export(photo, out):
    pillow_heif.from_pillow(photo).save(out / "a.heic", quality=50, exif=camera().tobytes())
    decoded = pillow_heif.open_heif(out / "a.heic").to_pillow()
    decoded.save(out / "export.jpg", quality=92, exif=camera())
    return Right({"export.jpg": "converted"})


def enlarged(photo, out):
    source = original(photo, out, exif=b"")
    source.resize((540, 360), Image.Resampling.LANCZOS).save(out / "big.jpg", quality=90)
    return Right({"big.jpg": "enlarged"})


def enlarged_in_ways_that_cannot_be_retraced(photo, out):
    source = original(photo, out, exif=b"")
    source.reduce(2).resize((720, 480)).save(out / "soft.jpg", quality=90)
    cubic = cv2.resize(np.asarray(source), (720, 480), interpolation=cv2.INTER_CUBIC)
    Image.fromarray(cubic).save(out / "cubic.webp", quality=90)
    return Right()


def smooth_picture_enlarged_a_little(photo, out):
    source = original(noisy(photo.filter(ImageFilter.GaussianBlur(2)), 0), out)
    larger = cv2.resize(np.asarray(source), (468, 312), interpolation=cv2.INTER_LANCZOS4)
    Image.fromarray(larger).save(out / "larger.jpg", quality=95, exif=camera())
    return Right()


def lossless_file_made_from_a_coarse_copy(photo, out):
    photo.save(out / "good.webp", quality=95)
    Image.open(io.BytesIO(encoded(photo, quality=50))).save(out / "pasted.png")
    return Right()


def recovered_from_a_disk(photo, out):
    data = encoded(photo, quality=92, progressive=True)
    (out / "whole.jpg").write_bytes(data)
    (out / "padded.jpg").write_bytes(data[: len(data) * 3 // 10].ljust(len(data) + 4096, b"\0"))
    (out / "cut.jpg").write_bytes(encoded(photo, quality=98)[:-40])
    half(photo).save(out / "small.jpg", quality=80)
    for name in ("padded.jpg", "cut.jpg"):
        aged(out / name, 2001)
    return Right({"small.jpg": "smaller"})

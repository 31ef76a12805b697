"""Files that duplicate finders get wrong, and the helpers that write them.

Each function of a module here is a case: it writes a folder, and says what is right.
"""

import os
import struct
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from tests.pictures import scene

SIZE = 360, 240
TAKEN, SUBSECOND, EXPOSURE, CAPTION, MAKER_NOTE = 0x9003, 0x9291, 0x829A, 0x010E, 0x927C


class Right(NamedTuple):
    spare: Mapping[str, str] = {}
    """Each spare file, with a part of its reason. No other file may be spare."""
    versions: tuple[str, ...] = ()
    """These share a group of versions."""


def noisy(pixels, seed, sigma=2):
    pixels = np.asarray(pixels, float)
    noise = np.random.default_rng(seed).normal(0, sigma, (*pixels.shape[:2], 1))
    return Image.fromarray(np.rint(pixels + noise).clip(0, 255).astype(np.uint8))


def photo_of(seed, size=SIZE):
    return noisy(scene(seed, size), seed)


def camera(taken="2021:08:01 10:11:12", more=None, place=None):
    exif = Image.Exif()
    exif[0x010F], exif[0x0110] = "Example", "Model 1"
    exif[0x8769] = {TAKEN: taken} | (more or {})
    if place:
        exif[0x8825] = {1: "N", 2: (place, 0.0, 0.0)}
    return exif


def original(photo, out, name="original.jpg", quality=90, **options):
    """Saves the camera's file, and returns what a program reads from it."""
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    photo.save(out / name, quality=quality, **{"exif": camera(), **options})
    return Image.fromarray(np.asarray(Image.open(out / name)))


def half(photo):
    return photo.resize((photo.width // 2, photo.height // 2), Image.Resampling.LANCZOS)


def aged(path, year):
    os.utime(path, ((year - 1970) * 31_557_600,) * 2)


def bill(photo, total="38.10", ink="black"):
    page = Image.new("RGB", (420, 594), "white")
    page.paste(half(photo), (200, 20))
    draw = ImageDraw.Draw(page)
    for row, item in enumerate(("Standing charge", "Fresh water", "Waste water", "Total")):
        top = 220 + 40 * row
        draw.rectangle((30, top, 390, top + 40), outline="black")
        draw.text((40, top + 12), item, "black", font_size=13)
        draw.text((340, top + 12), total if row == 3 else "12.70", ink, font_size=13)
    return page


def xmp(*keywords):
    items = "".join(f"<rdf:li>{word}</rdf:li>" for word in keywords)
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
        'xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def with_iptc_caption(jpeg, caption):
    record = b"\x1c\x02\x78" + struct.pack(">H", len(caption)) + caption
    block = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + jpeg[2:]

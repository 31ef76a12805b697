"""Smaller files that have something of their own."""

import struct

import cv2
import numpy as np
from PIL import ImageCms, ImageDraw, PngImagePlugin

from tests.collection.cases import (
    CAPTION,
    MAKER_NOTE,
    SUBSECOND,
    Right,
    camera,
    half,
    original,
    with_iptc_caption,
    xmp,
)
from tests.pictures import encoded


def metadata_that_the_original_lacks(photo, out):
    small = half(original(photo, out))
    described, text = camera(), PngImagePlugin.PngInfo()
    described[CAPTION] = "At the lake"
    text.add_text("parameters", "a lake, seed 7")
    small.save(out / "caption.jpg", exif=described)
    small.save(out / "place.jpg", exif=camera(place=48.0))
    small.save(out / "subsecond.jpg", exif=camera(more={SUBSECOND: "25"}))
    small.save(out / "keywords.jpg", xmp=xmp("lake"))
    small.save(out / "keywords.webp", xmp=xmp("boat"))
    packed = PngImagePlugin.PngInfo()
    packed.add_text("XML:com.adobe.xmp", xmp("swan").decode(), zip=True)
    small.save(out / "keywords.png", pnginfo=packed)
    small.save(out / "comment.jpg", comment="From the album")
    small.save(out / "text.png", pnginfo=text)
    (out / "iptc.jpg").write_bytes(with_iptc_caption(encoded(small), b"The lake"))
    (out / "motion.jpg").write_bytes(encoded(small) + b"\0\0\0\x14ftypmp42" + bytes(range(200)))
    return Right()


def metadata_that_the_original_includes(photo, out):
    small = half(original(photo, out, exif=camera(place=48.0), xmp=xmp("lake", "boat")))
    small.save(out / "fewer.jpg", exif=camera(), xmp=xmp("boat"))
    small.save(out / "elsewhere.jpg", quality=60, exif=camera(place=12.0))
    return Right({"fewer.jpg": "no place, less metadata"})


def metadata_that_differs_only_inside_a_field(photo, out):
    def faces(*names):
        return xmp(*(f'<rdf:Description dc:name="{n}" dc:x="{x}"/>' for x, n in enumerate(names)))

    note = camera(more={MAKER_NOTE: b"lens 1"})
    small = half(original(photo, out, exif=note, xmp=faces("cat", "dog")))
    small.save(out / "same.jpg", exif=note, xmp=faces("cat", "dog"))
    small.save(out / "swapped.jpg", xmp=faces("dog", "cat"))
    small.save(out / "note.jpg", exif=camera(more={MAKER_NOTE: b"lens 2"}))
    return Right({"same.jpg": "smaller"})


def motion_photo_and_its_still(photo, out):
    still = encoded(photo, quality=90)
    (out / "still.jpg").write_bytes(still)
    (out / "motion.jpg").write_bytes(still + b"\0\0\0\x14ftypmp42" + bytes(range(200)))
    return Right({"still.jpg": "no embedded video"})


def transparency(photo, out):
    cut_out = photo.convert("RGBA")
    ImageDraw.Draw(cut_out).rectangle((0, 0, 40, 240), (255, 255, 255, 0))
    half(cut_out).save(out / "cut out.png")
    cut_out.convert("RGB").save(out / "flat.jpg", quality=95)
    return Right()


def sixteen_bits(photo, out):
    for name, low_bits in (("a.png", 0), ("b.png", 77)):
        cv2.imwrite(out / name, np.asarray(half(photo), np.uint16)[..., ::-1] * 256 + low_bits)
    photo.save(out / "larger.png")
    return Right()


def wide_colors(photo, out):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red = int.from_bytes(profile[profile.index(b"rXYZ") + 4 :][:4]) + 8
    profile[red : red + 4] = struct.pack(">i", 31_000)
    photo.save(out / "plain.jpg", quality=92)
    half(photo).save(out / "wide.jpg", icc_profile=bytes(profile))
    return Right()

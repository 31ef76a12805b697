"""What a file holds besides its pixels: rewritten metadata is the same, and new metadata is not."""

import struct

import numpy as np
import pytest
from PIL import ExifTags, Image

from edgel.matching.files.original import decode
from edgel.media.load import load
from tests.images.tagged import XMP, camera_exif, png_text, segment, tagged
from tests.images.twins import ORIGINAL, WRITTEN_BY_PILLOW, stored_as
from tests.metadata import xmp
from tests.pictures import encoded

Tag = ExifTags.Base
TAKEN = "2019:07:04 12:30:00"


def maker_note(base=100, owner=b"Someone\0", padding=b""):
    """A directory with offsets from the start of the EXIF, as Canon writes it."""
    first = base + 2 + 3 * 12 + 4
    entries = (1, 3, 4, first), (2, 3, 1, 7), (9, 2, 8, first + 8 + len(padding))
    directory = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return b"\3\0" + directory + bytes(4) + b"\x08\0\1\0\2\0\3\0" + padding + owner


def photo(name="JPEG", tags=(), **options):
    exif = camera_exif()
    shot = {Tag.DateTimeOriginal: TAKEN, Tag.ApertureValue: 4.375, Tag.MakerNote: maker_note()}
    exif.get_ifd(ExifTags.IFD.Exif).update(shot | dict(tags))
    return encoded(ORIGINAL, name, exif=exif.tobytes(), **options)


def png(texts=(), *chunks, **profiles):
    info = png_text(texts, **profiles)
    for kind, content in chunks:
        info.add(kind, content)
    return encoded(ORIGINAL, "PNG", pnginfo=info)


def with_xmp(attributes="", elements=""):
    return encoded(ORIGINAL, xmp=xmp(attributes, elements).encode())


def avif(primaries, transfer):
    data = encoded(ORIGINAL, "AVIF", speed=10)
    at = data.index(b"nclx") + 4
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def chromaticities(green):
    return b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, *green, 15000, 6000)


def adobe_rgb_exif():
    exif = Image.Exif()
    exif[Tag.WhitePoint] = 0.313, 0.329
    exif[Tag.PrimaryChromaticities] = 0.64, 0.33, 0.21, 0.71, 0.15, 0.06
    return exif


SOURCE = photo(
    xmp=XMP, comment="Från sjön", dpi=(180, 180), extra=segment(0xE3, b"a maker's segment")
)
REWRITTEN = {
    "EXIF as a PNG's raw profile": lambda: png(exif=camera_exif().tobytes()),
    "EXIF as PNG text": lambda: png(
        {
            "exif:Model": "Box",
            "exif:ApertureValue": "140/32",
            "exif:GPSLatitude": "38/1, 30/1, 0/1",
            "exif:PixelXDimension": "96",
            "exif:thumbnail:Compression": "6",
        }
    ),
    "EXIF as XMP": lambda: with_xmp('photoshop:DateCreated="2019-07-04T12:30:00"'),
    "XMP as a PNG's raw profile": lambda: png(xmp=XMP),
    "XMP in ImageMagick's WebP": lambda: photo("WEBP", xmp=XMP).replace(b"XMP ", b"XMP\0"),
    "a segment as a PNG's raw profile": lambda: png(app3=b"a maker's segment"),
    "a comment as PNG text": lambda: png({"comment": "Från sjön"}),
    "a MakerNote at other offsets": lambda: photo(
        tags={Tag.MakerNote: maker_note(640, padding=bytes(6))}
    ),
    "a rounded aperture": lambda: photo(tags={Tag.ApertureValue: 4.403}),
    "the encoder's name": lambda: png({"software": "A converter", "Thumb::Image::Width": "192"}),
    "new dimensions": lambda: with_xmp('exif:PixelXDimension="96"'),
    "the resolution in other units": lambda: encoded(ORIGINAL, "PNG", dpi=(177.8, 177.8)),
    "a screen's resolution": lambda: encoded(ORIGINAL, "PNG", dpi=(96, 96)),
    "sRGB as chromaticities": lambda: png({}, chromaticities((30000, 60000))),
    "sRGB as code points": lambda: avif(1, 13),
}
NEW = {
    "a date as PNG text": lambda: png({"exif:DateTimeOriginal": "2018:07:04 12:30:00"}),
    "a model as PNG text, beside the EXIF": lambda: png(
        {"exif:Model": "Another"}, exif=camera_exif().tobytes()
    ),
    "a date as XMP": lambda: with_xmp('exif:DateTimeOriginal="2019-07-04T13:30:00"'),
    "a time zone": lambda: with_xmp('exif:DateTimeOriginal="2019-07-04T12:30:00+02:00"'),
    "a place as PNG text": lambda: png({"exif:GPSLatitude": "38/1, 30/1, 1/10"}),
    "a caption": lambda: png({"Description": "The lake"}),
    "a rating": lambda: png({"xmp:Rating": "4"}),
    "keywords as a raw profile": lambda: png(iptc=b"\x1c\x02\x19\0\x04hill"),
    "an edit history": lambda: with_xmp("", "<photoshop:History>Crop</photoshop:History>"),
    "another segment": lambda: png(app3=b"another segment"),
    "an owner in the MakerNote": lambda: photo(
        tags={Tag.MakerNote: maker_note(owner=b"Another\0")}
    ),
    "another aperture": lambda: photo(tags={Tag.ApertureValue: 5.0}),
    "Display P3 as code points": lambda: avif(12, 13),
    "linear light as code points": lambda: avif(1, 8),
    "Adobe RGB as chromaticities": lambda: png({}, chromaticities((21000, 71000))),
    "Adobe RGB in EXIF": lambda: encoded(ORIGINAL, exif=adobe_rgb_exif()),
    "a few bytes of EXIF that are no TIFF": lambda: encoded(ORIGINAL, exif=b"Exif\0\0a caption"),
    "a gamma": lambda: png({}, (b"gAMA", (100_000).to_bytes(4))),
    **{
        f"a print resolution in {name}": lambda name=name: encoded(ORIGINAL, name, dpi=(600, 600))
        for name in ("PNG", "JPEG", "TIFF", "BMP")
    },
}


@pytest.mark.parametrize("name", REWRITTEN)
def test_rewritten_metadata_is_nothing_new(name):
    assert not decode(REWRITTEN[name]()).facts - decode(SOURCE).facts


@pytest.mark.parametrize("name", NEW)
def test_new_metadata_is_the_files_own(name):
    assert decode(NEW[name]()).facts - decode(SOURCE).facts


def test_a_jpeg_whose_exif_cannot_be_parsed_is_compared_by_its_bytes_alone():
    assert decode(encoded(ORIGINAL, exif=b"Exif\0\0no TIFF, but a caption", dpi=(72, 72))) is None


@pytest.mark.parametrize("name", ["PNG", "TIFF"])
def test_the_same_metadata_gives_the_same_facts_in_another_format(name):
    assert decode(tagged(name)).facts == decode(tagged("JPEG")).facts != frozenset()


@pytest.mark.parametrize("name", WRITTEN_BY_PILLOW)
def test_duplicates_compare_the_pixels_that_indexing_sees(name):
    stored, exif = stored_as(ORIGINAL, 6)
    data = encoded(stored, name, exif=exif.tobytes())
    assert np.array_equal(decode(data).image, load(data, scale=1).pixels)


@pytest.mark.parametrize("name", ["PNG", "TIFF", "WEBP"])
def test_colors_under_transparency_are_kept(name):
    image = ORIGINAL.convert("RGBA")
    image.putalpha(ORIGINAL.convert("L").point(lambda level: level // 16))
    assert np.array_equal(decode(encoded(image, name, lossless=True, exact=True)).image, image)

"""Regions, and pictures too large to hold at once."""

import io
import subprocess
import sys
import weakref

import cv2
import numpy as np
import pytest
from PIL import Image

from edgel.descriptors.registry import MODEL_FREE
from edgel.errors import BadInput
from edgel.media.images import bands, vips
from edgel.media.load import decoding_memory, load
from tests.images.twins import ORIGINAL, assert_shows, difference, stored_as
from tests.pictures import encoded, scene


@pytest.fixture
def _narrow_bands(monkeypatch):
    """Send small pictures the way of large ones."""
    monkeypatch.setattr(bands, "BAND_PIXELS", 192 * 19)
    monkeypatch.setattr(vips, "_FETCH_PIXELS", 192 * 7)


@pytest.mark.usefixtures("_narrow_bands")
@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("PNG", {}),
        ("TIFF", {}),
        ("TIFF", {"big_tiff": True}),
        ("TIFF", {"compression": "tiff_lzw", "strip_size": 3000}),
    ],
)
def test_bands_give_the_same_pixels(name, options, mode):
    image = ORIGINAL.convert(mode)
    stored, exif = stored_as(image, 6)
    assert_shows(encoded(stored, name, exif=exif, **options), image, 0)


@pytest.mark.usefixtures("_narrow_bands")
@pytest.mark.parametrize(
    ("mode", "compression"), [("1", "group4"), ("RGB", "jpeg"), ("CMYK", "packbits")]
)
def test_bands_of_other_tiff_compressions(mode, compression):
    image = ORIGINAL.convert(mode)
    assert_shows(encoded(image, "TIFF", compression=compression, strip_size=5000), image, 5)


@pytest.mark.usefixtures("_narrow_bands")
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_bands_of_deep_color(suffix):
    samples = np.asarray(ORIGINAL)[..., ::-1] * np.uint16(257)
    assert_shows(cv2.imencode(suffix, samples)[1].tobytes(), within=0)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("name", ["PNG", "TIFF", "WEBP"])
def test_what_libvips_reduces_matches_what_pillow_reduces(name, mode):
    image = scene(5, (2048, 1536)).convert(mode)
    quick = {"compress_level": 1, "lossless": True, "method": 0, "quality": 0}
    ours, pillows = load(encoded(image, name, **quick)), load(encoded(image, "BMP"))
    assert ours.pixels.shape == pillows.pixels.shape
    assert difference(ours, Image.fromarray(pillows.pixels)) < 2
    for descriptor in MODEL_FREE:
        a, b = (descriptor.describe(picture).ravel() for picture in (ours, pillows))
        assert np.corrcoef(a, b)[0, 1] > 0.95, descriptor.name


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP", "BMP"])
def test_a_scale_gives_more_than_the_descriptors_need(name):
    image = ORIGINAL.resize((1536, 1024))
    data = encoded(image, name, compress_level=1, method=0, quality=90)
    assert load(data, scale=1).pixels.shape == (1024, 1536, 3)
    half = load(data, scale=0.4)
    assert 0.4 * 1536 <= half.pixels.shape[1] <= 0.8 * 1537
    assert difference(half, image) < 3


@pytest.mark.usefixtures("_narrow_bands")
@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["PNG", "TIFF", "WEBP"])
def test_a_region_is_in_the_upright_pictures_pixels(name, orientation):
    stored, exif = stored_as(ORIGINAL, orientation)
    picture = load(encoded(stored, name, exif=exif, lossless=True), (100, 10, 70, 50))
    assert (picture.pixels == np.asarray(ORIGINAL)[10:60, 100:170]).all()
    assert (picture.width, picture.height) == ORIGINAL.size


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_small_region_of_a_large_jpeg_keeps_its_detail(zoom):
    detail = scene(2, (320 * zoom, 240 * zoom))
    image = Image.new("RGB", (4000, 3000))
    image.paste(detail, (2000, 1000))
    picture = load(encoded(image, quality=95), (2000, 1000, *detail.size))
    assert picture.pixels.shape[1] >= 256
    assert difference(picture, detail) < 5


def test_libvips_and_not_the_slow_decoder_takes_a_plain_tiff():
    data = encoded(Image.new("RGB", (3000, 2000)), "TIFF", compression="packbits")
    by_pillow = encoded(Image.new("RGB", (3000, 2000)), "TIFF", compression="zstd")
    assert decoding_memory(data) + 60e6 < decoding_memory(by_pillow)


def test_a_region_is_cut_to_the_picture_and_refused_outside_it():
    data = encoded(ORIGINAL, "PNG")
    assert load(data, (150, 100, 500, 500)).pixels.shape == (28, 42, 3)
    with pytest.raises(BadInput, match="outside the picture, which is 192 × 128"):
        load(data, (192, 0, 10, 10))


def test_a_dark_region_of_a_deep_picture_stays_dark():
    ramp = np.tile(np.arange(256, dtype=np.uint16) * 257, (20, 1))
    picture = load(encoded(Image.fromarray(ramp), "PNG"), (0, 0, 30, 20))
    assert picture.pixels[0, :, 0].tolist() == list(range(30))


LOAD_AND_REPORT = """
import sys, psutil, time
from pathlib import Path
from concurrent.futures import ThreadPoolExecutor
from edgel.images.load import load
data, peak = Path(sys.argv[1]).read_bytes(), 0
with ThreadPoolExecutor() as pool:
    loading = pool.submit(load, data)
    while not loading.done():
        peak = max(peak, psutil.Process().memory_info().rss)
        time.sleep(0.005)
print(loading.result().width, round(loading.result().pixels.mean()), peak // 10**6)
"""


@pytest.mark.parametrize(
    ("name", "options"),
    [("JPEG", {}), ("PNG", {"compress_level": 1}), ("TIFF", {"compression": "packbits"})],
)
def test_200_megapixels_are_never_in_memory_at_once(tmp_path, name, options):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "large", name, **options)
    command = [sys.executable, "-W", "error", "-c", LOAD_AND_REPORT, tmp_path / "large"]
    width, level, megabytes = map(int, subprocess.check_output(command).split())
    assert (width, level) == (16320, 90)
    assert megabytes < 200
    assert decoding_memory((tmp_path / "large").read_bytes()) < 200e6


@pytest.mark.parametrize("name", ["JPEG", "WEBP", "BMP", "AVIF", "JXL"])
def test_the_memory_estimate_covers_the_pixels_and_needs_only_the_header(name):
    quick = {"speed": 10, "effort": 1, "method": 0}
    data = encoded(Image.new("RGB", (2400, 1600)), name, **quick)
    header = data[:-20] + bytes(20)
    assert decoding_memory(header) < decoding_memory(header, scale=1) > 2 * 3 * 2400 * 1600


def test_the_bytes_of_a_stream_outlive_the_lazy_decoder():
    class Wiping(io.BytesIO):
        """What it has given turns to zeros once nothing refers to it, as freed memory may."""

        def read(self, count=-1):
            if count >= 0:
                return super().read(count)
            given.append(memory := np.frombuffer(super().read(), np.uint8).copy())
            weakref.finalize(view := memory[:], memory.fill, 0)
            return view

    given = []
    pixels = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    assert (load(Wiping(encoded(Image.fromarray(pixels), "PNG")), scale=1).pixels == pixels).all()

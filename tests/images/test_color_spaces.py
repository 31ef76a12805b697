"""HDR and wide color given as code points, and AVIF's crop box."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin

from edgel.images.load import load
from tests.images.twins import ORIGINAL, assert_shows
from tests.pictures import encoded

PQ, HLG, BT2020 = 16, 18, 9
SRGB_TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]


def hdr_signal(light, transfer):
    """Linear sRGB, with reference white at 1, as BT.2100 signals from 0 to 1."""
    nits = 203 * light @ np.transpose(SRGB_TO_BT2020)
    if transfer == PQ:
        power = (nits / 10000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    luminance = (nits / 1000 @ [0.2627, 0.6780, 0.0593])[..., None] + 1e-9
    scene = nits / 1000 * luminance ** (1 / 1.2 - 1)
    curve = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), curve)


def hdr_file(name, light, transfer):
    signal = hdr_signal(light, transfer)
    if name == "HEIF":
        samples = np.rint(signal * 65535).astype(np.uint16)
        file = pillow_heif.from_bytes("RGB;16", samples.shape[1::-1], samples.tobytes())
        nclx = {"color_primaries": BT2020, "transfer_characteristics": transfer}
        out = io.BytesIO()
        file.save(out, quality=95, chroma=444, matrix_coefficients=9, full_range_flag=1, **nclx)
        return out.getvalue()
    image = Image.fromarray(np.rint(signal * 255).astype(np.uint8))
    if name == "PNG":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([BT2020, transfer, 0, 1]))
        return encoded(image, name, pnginfo=chunks)
    data = encoded(image, name, quality=100, subsampling="4:4:4")
    at = data.index(b"nclx") + 4
    return data[:at] + struct.pack(">HH", BT2020, transfer) + data[at + 4 :]


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("name", ["HEIF", "AVIF", "PNG"])
def test_hdr_looks_like_its_plain_twin(name, transfer):
    levels = np.asarray(ORIGINAL) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    assert_shows(hdr_file(name, light, transfer), within=5)


def test_highlights_keep_their_detail_and_midtones_their_level():
    steps = np.array([0.18, 1, 2, 4.9]).repeat(8)
    light = np.broadcast_to(steps[:, None], (8, 32, 3))
    gray, *bright = load(hdr_file("PNG", light, PQ)).pixels[0, ::8, 1].tolist()
    assert gray == pytest.approx(118, abs=2)
    assert 220 < bright[0] < bright[1] - 5 < bright[2] - 10 <= 245


def with_crop_box(data, fractions):
    """The file with a `clap` property in place of its ICC profile, which has the same length."""
    clap = struct.pack(">I4sIIIIiIiI", 40, b"clap", *fractions)
    at = data.index(b"prof") - 8
    length = int.from_bytes(data[at : at + 4])
    assert length == len(clap)
    data = bytearray(data[:at] + clap + data[at + length :])
    # The association is the only one of a property with that number; it must be essential.
    ipco = data.index(b"ipco") + 4
    number = 1
    while ipco < at:
        ipco, number = ipco + int.from_bytes(data[ipco : ipco + 4]), number + 1
    data[data.index(number, data.index(b"ipma") + 15)] |= 0x80
    return bytes(data)


@pytest.mark.parametrize("orientation", [1, 6])
def test_an_avifs_crop_box_applies_before_its_rotation(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(ORIGINAL, "AVIF", quality=95, icc_profile=bytes(28), exif=exif)
    expected = ORIGINAL.crop((20, 40, 120, 120)).rotate(-90 * (orientation == 6), expand=True)
    assert_shows(with_crop_box(data, (100, 1, 160, 2, -26, 1, 16, 1)), expected, 4)

"""From samples of any depth and color space to the 8-bit sRGB that a viewer shows."""

import io
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from edgel.media.images.bands import Samples, band_rows
from edgel.media.images.cicp import Cicp, Floats, to_srgb
from edgel.media.picture import Pixels

_USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# How far past a usual white, or below zero, resampling and noise may take a picture.
_OVERSHOOT = 1.1
_MODES = {"GRAY": "L", "RGB ": "RGB", "CMYK": "CMYK"}
# A profile that moves no color by more levels than this is not worth its time.
_MAX_IGNORED_SHIFT = 3
# The range and the backdrop are judged on at most so many pixels a side.
_MAX_JUDGED_SIDE = 2048


def render(part: Samples, whole: Samples, profile: bytes | Cicp | None = None) -> Pixels:
    """`part` as RGB. Its range and its backdrop are those that suit the `whole` picture."""
    stride = -(-max(whole.values.shape) // _MAX_JUDGED_SIDE)
    whole = whole._replace(values=whole.values[::stride, ::stride])
    if isinstance(profile, Cicp):
        part, whole = (
            _from_code_points(part, whole, profile),
            _from_code_points(whole, whole, profile),
        )
    values = part.values
    if values.dtype == np.uint8 and part.has_alpha:
        *colors_by_channel, alpha = cv2.split(values)
        clear = cv2.bitwise_not(alpha) * np.uint8(_backdrop(*_layers(whole, (0, 255))))
        values = np.atleast_3d(cv2.merge([cv2.add(color, clear) for color in colors_by_channel]))
    elif values.dtype != np.uint8:
        levels = _levels(whole)
        colors, clear = _layers(part, levels)
        backdrop = _backdrop(*_layers(whole, levels))
        values = np.rint(255 * np.clip(colors + backdrop * clear, 0, 1)).astype(np.uint8)
    if not part.cmyk and values.shape[2] == 1:
        values = np.asarray(cv2.cvtColor(values, cv2.COLOR_GRAY2RGB))
    transform = _icc_transform(profile, part.cmyk) if isinstance(profile, bytes) else None
    if not (transform or part.cmyk):
        return values
    size = values.shape[1], values.shape[0]
    image = Image.frombytes("CMYK" if part.cmyk else "RGB", size, values.tobytes())
    if transform:
        return np.asarray(transform.apply(image.convert(transform.input_mode)))
    return np.asarray(image.convert("RGB"))


def in_srgb(image: Image.Image, profile: bytes | Cicp) -> Image.Image:
    """An RGB or RGBA image of any size with its profile applied. Transparency stays."""
    pixels = np.array(image)
    whole = Samples(pixels[::16, ::16, :3].copy())
    for rows in np.array_split(pixels[..., :3], -(-image.height // band_rows(image.width))):
        rows[:] = render(Samples(rows), whole, profile)
    return Image.fromarray(pixels)


def is_srgb(profile: bytes | Cicp) -> bool:
    """Whether it is an RGB profile that changes nothing seen."""
    return (
        isinstance(profile, bytes)
        and profile[16:20] == b"RGB "
        and not _icc_transform(profile, False)
    )


def _from_code_points(part: Samples, whole: Samples, cicp: Cicp) -> Samples:
    """`part` as 8-bit sRGB. Code points imply that the samples use their whole range."""

    def signal_and_alpha(samples: Samples) -> tuple[Floats, Floats]:
        colors, clear = _layers(samples, (0, 255 if samples.values.dtype == np.uint8 else 65535))
        return colors / np.maximum(1 - clear, 1e-6), 1 - clear

    signal, alpha = signal_and_alpha(part)
    values = to_srgb(signal, signal_and_alpha(whole)[0], cicp) * alpha
    if part.has_alpha:
        values = np.dstack([values, alpha])
    return Samples(np.rint(255 * values).astype(np.uint8))


def _levels(samples: Samples) -> tuple[float, float]:
    """The values of black and white.

    Deep files rarely say how much of their range is in use. A picture that fits one of the usual
    ranges well is shown in it; any other is stretched from its darkest to its lightest.
    """
    values = samples.values
    if samples.has_alpha:
        seen = values[values[..., -1] > 0]
        values = seen[:, :-1] / seen[:, -1:] if len(seen) else values
    low, high = map(float, np.percentile(values, (0.05, 99.95)))  # not a few stuck pixels
    if high - low <= 1e-5 * abs(high):
        low, high = float(values.min()), float(values.max())
    white = next((white for white in _USUAL_WHITES if high <= white * _OVERSHOOT), high)
    fits = low >= white * (1 - _OVERSHOOT) and high >= white / 2 and high - low >= white / 4
    flat = high - low <= 1e-5 * abs(high)
    return (0, white) if fits or flat else (low, high)


def _layers(
    samples: Samples, levels: tuple[float, float]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The picture over black, from 0 to 1, and how much of a backdrop shows through it."""
    black, white = levels
    values = samples.values.astype(np.float32)
    alpha: NDArray[Any] = np.ones(1, np.float32)
    if samples.has_alpha:
        opaque = 255 if samples.values.dtype == np.uint8 else 1
        values, alpha = values[..., :-1], values[..., -1:] / opaque
    return np.divide(values - black * alpha, white - black), 1 - alpha


def _backdrop(colors: NDArray[np.float32], clear: NDArray[np.float32]) -> int:
    """1 for white, or 0 for black where white would hide the picture, as it does white ink."""

    def contrast(values: NDArray[np.float32]) -> float:
        return float(cv2.meanStdDev(values)[1].sum())

    return int(3 * contrast(colors + clear) + 1e-3 >= contrast(colors))


@lru_cache(maxsize=16)
def _icc_transform(profile: bytes, cmyk: bool) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged, does not suit the picture or changes nothing seen."""
    mode = _MODES.get(profile[16:20].decode("latin-1"))
    if mode is None or cmyk != (mode == "CMYK"):
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
    cube = np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * np.uint8(51)
    probe = Image.fromarray(cube).convert(mode)
    change = cv2.absdiff(np.asarray(transform.apply(probe)), np.asarray(probe.convert("RGB")))
    return transform if change.max() > _MAX_IGNORED_SHIFT else None

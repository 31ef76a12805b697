"""From samples of any depth and color space to the 8-bit sRGB that a viewer shows."""

import io
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from edgel.images.picture import Pixels
from edgel.images.shrink import Samples

_USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_OVERSHOOT = 1.1
_MODES = {"GRAY": "L", "RGB ": "RGB", "CMYK": "CMYK"}
_UNSEEN_LEVELS = 3


def render(part: Samples, whole: Samples, profile: bytes | None = None) -> Pixels:
    """`part` as RGB. Its range and its backdrop are those that suit the `whole` picture."""
    values = part.values
    if values.dtype != np.uint8 or part.has_alpha:
        levels = _levels(whole)
        colors, clear = _layers(part, levels)
        backdrop = _backdrop(*_layers(whole, levels))
        values = np.rint(255 * np.clip(colors + backdrop * clear, 0, 1)).astype(np.uint8)
    if not part.cmyk and values.shape[2] == 1:
        values = np.asarray(cv2.cvtColor(values, cv2.COLOR_GRAY2RGB))
    transform = _to_srgb(profile, part.cmyk) if isinstance(profile, bytes) else None
    if not (transform or part.cmyk):
        return values
    size = values.shape[1], values.shape[0]
    image = Image.frombytes("CMYK" if part.cmyk else "RGB", size, values.tobytes())
    if transform:
        return np.asarray(transform.apply(image.convert(transform.input_mode)))
    return np.asarray(image.convert("RGB"))


def _levels(samples: Samples) -> tuple[float, float]:
    """The values of black and white.

    Deep files rarely say how much of their range is in use. A picture that fits one of the usual
    ranges well is shown in it; any other is stretched from its darkest to its lightest.
    """
    values = samples.values
    if values.dtype == np.uint8:
        return 0, 255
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
def _to_srgb(profile: bytes, cmyk: bool) -> ImageCms.ImageCmsTransform | None:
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
    return transform if change.max() > _UNSEEN_LEVELS else None

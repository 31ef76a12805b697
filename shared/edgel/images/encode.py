"""Pictures held in memory, as the bytes of a file."""

import io
from typing import Any

from numpy.typing import NDArray
from PIL import Image


def as_bytes(image: Image.Image | NDArray[Any]) -> bytes:
    out = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(out, "TIFF")
    return out.getvalue()

"""The one way from a file's bytes to a picture, for indexing and for queries."""

import io

import numpy as np
from PIL import Image, ImageOps

from edgel.errors import TooLarge, UnreadablePicture
from edgel.images.picture import Picture
from edgel.settings import settings


def check_size(byte_count: int) -> None:
    if byte_count > settings().max_file_megabytes * 1e6:
        raise TooLarge("the file is larger than EDGEL_MAX_FILE_MEGABYTES")


def load(data: bytes, region: tuple[int, int, int, int] | None = None) -> Picture:
    check_size(len(data))
    try:
        opened = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"])
        image = ImageOps.exif_transpose(opened).convert("RGB")
    except (OSError, ValueError) as error:
        raise UnreadablePicture("not a picture") from error
    width, height = image.size
    if region:
        x, y, w, h = region
        image = image.crop((x, y, x + w, y + h))
    image.thumbnail((512, 512))
    return Picture(np.asarray(image), width, height)

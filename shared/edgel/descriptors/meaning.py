"""What a picture means, in the space that SigLIP shares between pictures and words."""

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.images.picture import WORKING_SIDE, Picture, Pixels, working_pixels
from edgel.models import siglip
from edgel.models.arrays import as_bytes

_WHOLE = np.ones((1, siglip.GRID, siglip.GRID), bool)


def thumbnail_pixels(picture: Picture) -> Pixels:
    """A query's picture is reduced as the library's pictures were. A thumbnail stays as it is."""
    small = max(picture.pixels.shape[:2]) <= WORKING_SIDE
    return picture.pixels if small else picture.view(working_pixels)


def describe(picture: Picture) -> NDArray[np.int8]:
    return as_bytes(siglip.embed_image(thumbnail_pixels(picture), _WHOLE))


MEANING = Descriptor("meaning", version=1, size=siglip.WIDTH, dtype=np.int8, describe=describe)

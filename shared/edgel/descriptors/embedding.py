"""What a picture shows, as DINOv2 sees it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.model import network, shape

if TYPE_CHECKING:
    from edgel.images.picture import Picture


def prepare() -> None:
    """Make the model ready (download, convert, cache), or raise `ModelUnavailable`."""
    network.prepare()


def describe(picture: "Picture") -> NDArray[np.int8]:
    """The class token, scaled to fill a byte an entry: only its direction matters."""
    token = network.run(picture.pixels)
    return np.round(token * (127 / np.abs(token).max())).astype(np.int8)


EMBEDDING = Descriptor("embedding", shape.VERSION, shape.WIDTH, np.int8, describe)

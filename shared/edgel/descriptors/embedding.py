"""What a picture shows: DINOv2's class token."""

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.images.picture import Picture
from edgel.models import network, shape


def prepare() -> None:
    """Make the model ready (download, convert, cache), or raise `ModelUnavailable`."""
    network.prepare()


def describe(picture: Picture) -> NDArray[np.int8]:
    return network.as_bytes(picture.view(network.tokens).whole)


EMBEDDING = Descriptor("embedding", shape.VERSION, shape.WIDTH, np.int8, describe)

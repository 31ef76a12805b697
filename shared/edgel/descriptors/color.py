"""A color histogram."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.images.picture import Picture, working_pixels


def describe(picture: Picture) -> NDArray[np.uint8]:
    hsv = cv2.cvtColor(picture.view(working_pixels), cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [8, 4, 4], [0, 180, 0, 256, 0, 256]).ravel()
    return np.rint(np.sqrt(counts / counts.sum()) * 255).astype(np.uint8)


COLOR = Descriptor("color", 1, 128, np.uint8, describe)

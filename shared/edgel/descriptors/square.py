"""The small square view that `color` and `edges` share. It ignores the aspect ratio."""

import cv2
import numpy as np

from edgel.images.picture import Picture, Pixels, resized, working_pixels

SIDE = 128


def square_pixels(picture: Picture) -> Pixels:
    return resized(picture.view(working_pixels), (SIDE, SIDE))


def square_gray(picture: Picture) -> Pixels:
    return np.asarray(cv2.cvtColor(picture.view(square_pixels), cv2.COLOR_RGB2GRAY))

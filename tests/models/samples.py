"""The inputs for which reference outputs are committed."""

import numpy as np

from tests.pictures import scene

TEXTS = (
    "bicycle",
    "a dog runs along a beach at sunset",
    "Zwei Kinder spielen im Schnee",
    "un château sur une île",
    "東京の夜景",
)
WINDOWS = np.zeros((3, 14, 14), bool)
WINDOWS[0], WINDOWS[1, :4, 10:], WINDOWS[2, 6:, :8] = True, True, True
WINDOWS = WINDOWS.reshape(3, -1)


def squares(side):
    return np.array([scene(seed, (side, side)) for seed in range(3)])

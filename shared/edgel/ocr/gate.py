"""How hard to look for text in a photo, told from SigLIP's vectors that the store has already.

One linear model scores the whole photo, and another each of its windows, where a small sign stands
out. Both are fitted to the reader's own output: see benchmarks/fit_text_gate.py.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS, vectors_of

WEIGHTS_FILE = Path(__file__).with_name("gate.npz")
# An effort is the pixels of the first detection, which finds letters that are 6 px high in it.
NONE, QUICK, CAREFUL, THOROUGH = 0, 200_000, 1_000_000, 3_000_000
# A photo gets a careful look by its own score, and a quick one by that plus a share of its best
# window's. Lower thresholds: more words, and more time.
CAREFUL_SCORE, QUICK_SCORE, WINDOW_SHARE = 0.6, -0.02, 0.1


class Weights(NamedTuple):
    """The last of each is the intercept."""

    meaning: NDArray[np.float32]
    windows: NDArray[np.float32]


def efforts(meanings: NDArray[Any], windows: NDArray[Any], weights: Weights) -> NDArray[np.int32]:
    """From the stored rows of both descriptors."""
    vectors = meanings.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    whole = vectors @ weights.meaning[:-1] + weights.meaning[-1]
    best = (vectors_of(windows) @ weights.windows[:-1]).max(axis=1) + weights.windows[-1]
    passed = [whole > CAREFUL_SCORE, whole + WINDOW_SHARE * best > QUICK_SCORE]
    return np.select(passed, [CAREFUL, QUICK], NONE).astype(np.int32)


@cache
def fitted_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return Weights(file[MEANING.key], file[WINDOWS.key])

"""Constants fitted to public pictures, by benchmarks/fit_vectors.py and fit_strengths.py."""

import json
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor

CENTRES_FILE = Path(__file__).with_name("centres.npz")
STRENGTHS_FILE = Path(__file__).with_name("strengths.json")


@cache
def centre(kind: Literal["photo", "drawing"], descriptor: Descriptor) -> NDArray[np.float32]:
    """The mean of a descriptor's unit vectors over many photos, or many drawings."""
    with np.load(CENTRES_FILE) as file:
        return file[f"{kind} {descriptor.key}"].astype(np.float32)


@cache
def thresholds(method: str) -> dict[str, float]:
    """The least likeness of a `fair` result and of a `strong` one; or of a copy, by descriptor."""
    return json.loads(STRENGTHS_FILE.read_text())[method]

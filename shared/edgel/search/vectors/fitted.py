"""Constants that benchmarks/fit_vectors.py, fit_meaning.py and fit_words.py fit."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.meaning import MEANING
from edgel.vector_index.spec import Floats

CENTRES_FILE = Path(__file__).with_name("centres.npz")


def centre(kind: Literal["photo", "drawing", "word"], descriptor: Descriptor) -> Floats:
    """The mean of a descriptor's unit vectors over many photos, drawings or common words."""
    return _fitted(kind, descriptor).reshape(descriptor.size)


def writing_axis() -> Floats:
    """The unit vector of `meaning` that leads from photos to pages and screens of text."""
    return _fitted("writing", MEANING).ravel()


def nuisance_axes(kind: Literal["styles", "within"], descriptor: Descriptor) -> Floats:
    """The directions in which drawings (`styles`) or photos of one class (`within`) vary most.

    They are scaled so that `x - x @ axes.T @ axes` damps them.
    """
    return _fitted(kind, descriptor)


@cache
def _fitted(kind: str, descriptor: Descriptor) -> Floats:
    """A version that has not been fitted yet gets another version's values, or else zeros."""
    with np.load(CENTRES_FILE) as file:
        names = [name for name in file if name.startswith(f"{kind} {descriptor.name}@")]
        for name in sorted(names, key=lambda name: not name.endswith(descriptor.key)):
            if (values := file[name]).shape[-1] == descriptor.size:
                return np.atleast_2d(values).astype(np.float32)
    return np.zeros((1, descriptor.size), np.float32)

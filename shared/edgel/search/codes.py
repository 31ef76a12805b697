"""Short binary codes, by which a large library is narrowed to the rows worth scoring exactly.

A bit tells on which side of a fixed plane a vector lies, so the share of bits in which two codes
differ follows the angle between their vectors (Charikar, "Similarity Estimation Techniques from
Rounding Algorithms", 2002). A code depends on its own picture alone.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.search import fitted
from edgel.search.fusion import Floats, unit
from edgel.search.selection import lowest
from edgel.store.columns import Array, Mask, Rows
from edgel.store.segment import Segment
from edgel.store.snapshot import Snapshot

Words = NDArray[np.uint64]
Distances = NDArray[np.uint16]

EXACT_UP_TO = 8192
"""So many pictures are scored exactly, with no codes."""
_VERSION = 1
BITS = {EMBEDDING: 384, LAYOUT: 512, EDGES: 512, COLOR: 384}
_CODING_ROWS = 2048
_SCANNING_ROWS = 32768
_BIT_WEIGHTS = 32
_WORDS_IN_A_BYTE = 3  # their count of bits stays below 256
_FAR = np.iinfo(np.uint16).max


class Effort(NamedTuple):
    bits: int
    """How many of each row's bits are read, at most."""
    rows: int
    """How many rows are kept."""


FOR_PHOTOS = Effort(bits=768, rows=2500)
# A drawing is far from even its best photos, which codes then tell less well from the rest.
FOR_DRAWINGS = Effort(bits=1536, rows=10_000)


def build(snapshot: Snapshot) -> None:
    if np.count_nonzero(snapshot.live) > EXACT_UP_TO:
        for segment in snapshot.pictures.segments:
            for descriptor in BITS:
                if descriptor.key in segment:
                    of_segment(segment, descriptor)


def of_segment(segment: Segment, descriptor: Descriptor) -> Words:
    """The codes of a segment's rows, of shape `(words, rows)`: each word is scanned in one run."""

    def compute() -> Words:
        stored, prior = segment[descriptor.key], fitted.centre("photo", descriptor)
        codes = np.empty((BITS[descriptor] // 64, len(stored)), np.uint64)
        for start in range(0, len(stored), _CODING_ROWS):
            rows = slice(start, start + _CODING_ROWS)
            codes[:, rows] = _packed((unit(stored[rows]) - prior) @ _planes(descriptor) > 0).T
        return codes

    return segment.derived(f"{descriptor.key}.codes{_VERSION}", compute)


def nearest(
    snapshot: Snapshot,
    weights: Mapping[Descriptor, float],
    wanted: Mapping[Descriptor, Floats],
    allowed: Mask,
    effort: Effort,
) -> Rows:
    """The allowed rows whose codes are nearest to `wanted`, ties included."""
    distances = np.zeros(len(allowed), np.uint16)
    for descriptor, (words, weight) in _budget(weights, effort.bits).items():
        code = _packed(wanted[descriptor] @ _planes(descriptor) > 0)[:words]
        for segment, span in snapshot.pictures.spans():
            if allowed[span].any():
                _add_distances(distances[span], of_segment(segment, descriptor), code, weight)
    distances |= ~allowed * np.uint16(_FAR)
    near = lowest(distances, effort.rows)
    return near[allowed[near]]


def _budget(weights: Mapping[Descriptor, float], bits: int) -> dict[Descriptor, tuple[int, int]]:
    """How many words of each descriptor's code to read, and what one bit of them counts."""
    coded = {d: weight for d, weight in weights.items() if d in BITS}
    budget = {}
    for descriptor, weight in coded.items():
        share = weight / sum(coded.values())
        words = min(BITS[descriptor] // 64, int(np.ceil(share * bits / 64)))
        budget[descriptor] = words, round(_BIT_WEIGHTS * share * bits / (64 * words))
    return budget


def _add_distances(distances: Distances, codes: Words, code: Words, weight: int) -> None:
    for start in range(0, len(distances), _SCANNING_ROWS):
        rows = slice(start, start + _SCANNING_ROWS)
        for first in range(0, len(code), _WORDS_IN_A_BYTE):
            words = slice(first, min(first + _WORDS_IN_A_BYTE, len(code)))
            differing = np.bitwise_count(codes[words, rows] ^ code[words, None])
            distances[rows] += differing.sum(axis=0, dtype=np.uint8) * np.uint16(weight)


def _packed(bits: Array) -> Words:
    return np.packbits(bits, axis=-1).view("<u8")


@cache
def _planes(descriptor: Descriptor) -> Floats:
    """Random planes at right angles. NumPy promises never to change this generator's numbers."""
    random = np.random.RandomState(_VERSION).standard_normal((descriptor.size, BITS[descriptor]))
    return (random @ np.linalg.inv(np.linalg.cholesky(random.T @ random)).T).astype(np.float32)

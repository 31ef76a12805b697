"""Whether two frames lie as an edit leaves them, and not as a moved camera does.

An edit adds no scenery: it cuts some away, or puts a border round it. A second shot pans or
zooms, so that each picture shows something of its own.
"""

from enum import Enum, auto

import cv2
import numpy as np

from edgel.matching.geometry.features import Floats
from edgel.matching.geometry.overlap import Mask, Overlap, blurred

SLACK = 0.9  # pixels by which a frame may seem to stick out
# An edit keeps angles, up to the error of the alignment. More would admit a moved camera.
LARGEST_SKEW = 0.012
FILL_TOLERANCE = 10  # gray levels
# Shares of the wider picture. Lower ones take a tile of a collage for a crop or a framed picture.
SMALLEST_CROP = 0.12
LEAST_FRAMED = 0.6
# How much of a frame must show as an edge. Less takes lines in the scene for a border.
SEAM_SHARE, TILE_SEAM_SHARE = 0.4, 0.25


class Outside(Enum):
    """What the base picture shows outside the overlap."""

    NOTHING = auto()
    FILL = auto()
    """One plain tone, such as the corners of a tilted picture."""
    BORDER = auto()
    """A frame or a caption round the other picture."""
    SCENERY = auto()
    """More of the picture that the other was cut from."""
    OTHER_PICTURES = auto()


def outside_of(overlap: Overlap) -> Outside:
    depth = _depth_outside(overlap)
    gray = overlap.base.gray
    if depth.max() <= SLACK:
        return Outside.NOTHING
    far = gray[depth > min(2, float(depth.max()) / 2)]
    if depth.max() > 4 and np.mean(np.abs(far - np.median(far)) > FILL_TOLERANCE) < 0.02:
        return Outside.FILL
    smooth = blurred(gray.astype(np.float32), 1)
    detailed = np.abs(smooth - blurred(smooth, 2)) > 2
    own_detail = detailed[depth <= 0].sum() / (detailed.sum() + 1)
    if _seam_share(overlap) >= (SEAM_SHARE if overlap.shares[0] > 0.5 else TILE_SEAM_SHARE):
        framed = max(own_detail, overlap.shares[0]) >= LEAST_FRAMED
        return Outside.BORDER if framed else Outside.OTHER_PICTURES
    # Things that stand apart on one plain ground show no seam.
    apart = detailed[(depth > 0) & (depth < 3)].mean() < 0.02 and own_detail < LEAST_FRAMED
    return Outside.OTHER_PICTURES if apart or overlap.shares[0] < SMALLEST_CROP else Outside.SCENERY


def is_skewed(overlap: Overlap) -> bool:
    """Whether angles change, as they do with the point of view."""
    most, least = np.linalg.svd(overlap.to_moved[:, :2], compute_uv=False)
    return bool(most / least > 1 + LARGEST_SKEW + 1 / min(overlap.base.size))


def _depth_outside(overlap: Overlap) -> Floats:
    """How far each pixel of the base lies outside the other frame; negative inside."""
    x, y = np.arange(overlap.base.size[0]), np.arange(overlap.base.size[1])[:, None]
    depths = [
        np.abs(a * x + b * y + c - (side - 1) / 2) - side / 2
        for (a, b, c), side in zip(overlap.to_moved, overlap.moved.size, strict=True)
    ]
    return (np.maximum(*depths) / overlap.zoom + 0.5).astype(np.float32)


def _seam_share(overlap: Overlap) -> float:
    """How much of the other picture's frame can be seen as an edge in the base."""
    corners = overlap.reversed().corners
    sides = np.roll(corners, -1, axis=0) - corners
    normals = sides[:, ::-1] * (1, -1) / np.linalg.norm(sides, axis=1, keepdims=True)
    points = corners[:, None] + np.linspace(0.03, 0.97, 48)[:, None] * sides[:, None]
    probes = points[:, :, None] + np.array([-4.5, -1.5, 1.5, 4.5])[:, None] * normals[:, None, None]
    probes = probes.reshape(-1, 4, 2).astype(np.float32)
    seen: Mask = ((probes >= -2) & (probes <= np.add(overlap.base.size, 1))).all(axis=(1, 2))
    if not seen.any():
        return 0
    gray = overlap.base.gray.astype(np.float32)
    x, y = probes[seen].T.copy()
    tones = cv2.remap(gray, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    before, across, after = np.abs(np.diff(tones, axis=0))
    return float(np.mean(across > 1.5 * np.maximum(before, after) + 4))

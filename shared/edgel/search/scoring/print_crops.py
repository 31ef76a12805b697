"""Finding a crop of print in the originals, since a page's thumbnail blurs its words away."""

from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np

from edgel.errors import ModelUnavailable, NotFound, UnreadablePicture
from edgel.matching.geometry.alignment import ANGLE_TOLERANCE, LARGEST_ZOOM
from edgel.matching.geometry.features import Keypoints, sift_keypoints
from edgel.matching.geometry.overlap import frame
from edgel.media.file import Region
from edgel.media.picture import Picture, Pixels, resized, scaled, working_gray
from edgel.ocr.gate import CAREFUL
from edgel.ocr.reader import read_lines
from edgel.search.scoring.verification import Verification
from edgel.store.originals import opened_original
from edgel.store.segments.columns import Array, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.table import ABSENT
from edgel.store.tables.text_search import rows_containing
from edgel.text_index.tokens import squeezed

# Print is at least this share of paper, which lies within so many levels of the median.
_PAPER_SHARE, _PAPER_LEVELS = 0.5, 20
# It also has this many separate marks: letters, or words.
_FEWEST_MARKS = 20
# Lines are looked up in pieces of this many characters, so that a misread letter costs only one.
_PIECE = 12
_MOST_PIECES, _MOST_PAGES = 100, 50
# A page is searched at this many pixels. More find smaller print, at about 0.2 s for each million.
_PAGE_PIXELS = 800_000
_MOST_KEYPOINTS, _FEWEST_INLIERS = 2000, 10
# Where a page repeats a passage, the place with the most inliers may be the wrong one.
_PLACES = 3


def looks_like_print(picture: Picture) -> bool:
    gray = picture.view(working_gray)
    ink = np.abs(gray - np.median(gray)) > _PAPER_LEVELS
    marks = cv2.connectedComponents(ink.astype(np.uint8))[0]
    return bool(1 - ink.mean() >= _PAPER_SHARE and marks >= _FEWEST_MARKS)


def pages_with_its_words(snapshot: Snapshot, crop: Pixels) -> Rows:
    """Rows of `pictures`, first those that hold the most of the crop's rare passages."""

    def decode(region: Region, _: float) -> Pixels:
        x, y, width, height = region
        return crop[y : y + height, x : x + width]

    lines = []
    with suppress(ModelUnavailable):
        lines = read_lines(crop.shape[1::-1], decode, CAREFUL, lambda: None)
    texts = [squeezed(line.text) for line in lines]
    pieces = [t[at : at + _PIECE] for t in texts for at in range(0, len(t) - _PIECE // 2, _PIECE)]
    votes = np.zeros(len(snapshot.text))
    for piece in pieces[:_MOST_PIECES]:
        rows = rows_containing(snapshot.text, piece)
        votes[rows] += 1 / max(1, len(rows))
    voted = np.flatnonzero(votes)
    best = voted[np.argsort(-votes[voted], kind="stable")[:_MOST_PAGES]]
    rows = snapshot.pictures.rows_of(snapshot.text.ids(best))
    return rows[rows != ABSENT]


def verify_on_original(snapshot: Snapshot, query: Picture, picture_id: str) -> Verification | None:
    """Keypoints propose where the query lies, and the strokes of the letters must agree there."""
    try:
        with opened_original(snapshot, picture_id) as (file, part):
            left, top, right, bottom = part.box_in(file.size_of(part))
            scale = min(1, (_PAGE_PIXELS / (right - left) / (bottom - top)) ** 0.5)
            page = _gray(file.decode(part, scale))
    except (NotFound, UnreadablePicture):
        return None
    crop = query.view(_gray)
    placements = _placements(query.view(_keypoints), sift_keypoints(page, 0))
    scored = [(_agreement(crop, page, affine), affine) for affine in placements]
    agreement, affine = max(scored, key=lambda each: each[0], default=(0, None))
    if affine is None:
        return None
    corners = frame((crop.shape[1], crop.shape[0])) @ affine[:, :2].T + affine[:, 2]
    outline = ((corners + 0.5) / page.shape[::-1]).astype(np.float32)
    return Verification(agreement, agreement, outline, mirrored=False, panned=False)


def _gray(picture: Picture) -> Pixels:
    gray = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY)
    factor = min(1, (_PAGE_PIXELS / gray.size) ** 0.5)
    return resized(gray, scaled((gray.shape[1], gray.shape[0]), factor))


def _keypoints(picture: Picture) -> Keypoints:
    """Also of smaller copies, since the strongest may all be finer than the page shows."""
    half = cv2.pyrDown(gray := picture.view(_gray))
    found = [sift_keypoints(each, _MOST_KEYPOINTS) for each in (gray, half, cv2.pyrDown(half))]
    return Keypoints(
        np.concatenate([each.points * 2**level for level, each in enumerate(found)]),
        np.concatenate([each.angles for each in found]),
        np.concatenate([each.descriptors for each in found]),
    )


def _placements(crop: Keypoints, page: Keypoints) -> Iterator[Array]:
    """RANSAC over mutual nearest neighbours. Letters repeat, so a ratio test would drop most."""
    if not (len(crop.points) and len(page.points)):
        return
    similarity = crop.descriptors.astype(np.float32) @ page.descriptors.astype(np.float32).T
    nearest = similarity.argmax(axis=1)
    kept = np.flatnonzero(similarity.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    turns = page.angles[nearest[kept]] - crop.angles[kept]
    agree = np.abs((turns[:, None] - turns + 180) % 360 - 180) < ANGLE_TOLERANCE
    kept = kept[agree[agree.sum(axis=1).argmax()]]
    for _ in range(_PLACES):
        if len(kept) < _FEWEST_INLIERS:
            return
        ends = page.points[nearest[kept]]
        affine, inliers = cv2.estimateAffinePartial2D(crop.points[kept], ends, maxIters=10_000)
        if inliers.sum() < _FEWEST_INLIERS:
            return
        yield np.asarray(affine)
        kept = kept[inliers.ravel() == 0]


def _agreement(crop: Pixels, page: Pixels, affine: Array) -> float:
    """The correlation of the upright strokes. Other words on the same lines give nearly 0."""
    zoom, size = float(np.hypot(*affine[:, 0])), page.shape[::-1]
    if not 1 / LARGEST_ZOOM <= zoom <= LARGEST_ZOOM:
        return 0
    sigma = max(1, zoom)  # In the page's pixels, for the coarser of the two.
    own = cv2.GaussianBlur(crop.astype(np.float32), (0, 0), sigma / zoom)
    placed = cv2.warpAffine(own, affine, size, borderValue=(np.nan,))
    its = cv2.GaussianBlur(page.astype(np.float32), (0, 0), sigma)
    strokes, its_strokes = np.diff(placed), np.diff(its)
    inside = np.isfinite(strokes)
    strokes, its_strokes = strokes[inside], its_strokes[inside]
    lengths = np.linalg.norm(strokes) * np.linalg.norm(its_strokes)
    return float(strokes @ its_strokes / (lengths + 1e-6))

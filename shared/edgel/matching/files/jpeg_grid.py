"""JPEG's 8 × 8 blocks: compressing a picture as a file was, and sampling it on the file's grid."""

import io
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from edgel.matching.files.original import JpegSettings
from edgel.matching.geometry.features import Floats
from edgel.media.orientation import Turn

BLOCK = 8
FREQUENCY = np.maximum.outer(range(BLOCK), range(BLOCK)).ravel()
"""For each DCT coefficient of a block, the higher of its two frequencies."""
# The sample is 3 × 3 tiles of this side. Larger tiles give steadier figures, and take longer.
TILES_A_SIDE, TILE_SIDE = 3, 48
_DCT = np.asarray(cv2.dct(np.eye(BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS))
_DCT_2D = np.kron(_DCT, _DCT)
# By EXIF orientation.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
TO_STORED = _TO_UPRIGHT | {6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270}


class Sample(NamedTuple):
    """The pixel positions of the tiles. Each array has the shape `(tiles a side, tile side)`."""

    rows: np.ndarray
    columns: np.ndarray

    def of(self, pixels: np.ndarray) -> np.ndarray:
        """Shape `(tile rows, tile columns, height, width, ...)`."""
        return np.array(
            [[pixels[y[0] : y[-1] + 1, x[0] : x[-1] + 1] for x in self.columns] for y in self.rows]
        )


def sample_of(tones: np.ndarray, settings: JpegSettings | None) -> Sample:
    """Tiles where the picture has most detail, spread over it, and on the grid of its blocks."""
    small = cv2.resize(tones, (96, 96), interpolation=cv2.INTER_NEAREST)
    detail = np.abs(cv2.Laplacian(small, cv2.CV_32F))
    turn = Turn.of(settings.orientation if settings else 1)
    return Sample(
        _bands(tones.shape[0], detail.sum(1), from_far_side=turn.mirror_y),
        _bands(tones.shape[1], detail.sum(0), from_far_side=turn.mirror_x),
    )


def _bands(length: int, detail: Floats, from_far_side: bool) -> np.ndarray:
    side = min(TILE_SIDE, length // BLOCK * BLOCK)
    starts = np.arange(length % BLOCK if from_far_side else 0, length - side + 1, BLOCK)
    summed = np.cumsum([0, *detail])
    places = np.linspace(0, length, len(summed))
    scores = np.interp(starts + side, places, summed) - np.interp(starts, places, summed)
    parts = np.array_split(np.arange(len(starts)), min(TILES_A_SIDE, length // side))
    return np.add.outer([starts[part[scores[part].argmax()]] for part in parts], range(side))


def blocks(tiles: np.ndarray) -> np.ndarray:
    """From `(..., height, width)` to `(blocks, 64)`."""
    cut = tiles.reshape(-1, BLOCK, tiles.shape[-1] // BLOCK, BLOCK)
    return cut.swapaxes(1, 2).reshape(-1, BLOCK**2)


def coefficients(tiles: np.ndarray, off_grid: bool = False) -> Floats:
    """The DCT of each block. `off_grid` moves the blocks away from an earlier compression's."""
    if off_grid:
        tiles = np.pad(tiles, [(0, 0)] * (tiles.ndim - 2) + [(3, 0)] * 2, "reflect")[..., :-3, :-3]
    return (blocks(tiles).astype(np.float32) - 128) @ _DCT_2D


def decoded(stored: Floats) -> Floats:
    """The coefficients that are left once a decoder has cut the tones off at black and white."""
    return (stored @ _DCT_2D.T).clip(-128, 127) @ _DCT_2D


def quantization_steps(settings: JpegSettings) -> Floats:
    """For each coefficient of lightness, in the upright picture."""
    table = np.array(settings.tables[0], np.float32).reshape(BLOCK, BLOCK).clip(min=1)
    return (table.T if Turn.of(settings.orientation).swap else table).ravel()


def recompressed(picture: Image.Image, settings: JpegSettings) -> Image.Image:
    """An upright picture as it would come out of a JPEG with these settings."""
    turned, file = settings.orientation in TO_STORED, io.BytesIO()
    stored = picture.transpose(TO_STORED[settings.orientation]) if turned else picture
    stored.save(
        file, "JPEG", qtables=settings.tables, subsampling=settings.subsampling, comment=b""
    )
    again = Image.open(file, formats=["JPEG"])
    return again.transpose(_TO_UPRIGHT[settings.orientation]) if turned else again

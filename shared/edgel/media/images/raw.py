"""Camera RAW files: by the embedded preview where that is large enough, else developed."""

import datetime
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import rawpy

from edgel.errors import UnreadablePicture
from edgel.media.file import read_at
from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band
from edgel.media.images.file import ImageFile
from edgel.media.images.raw_preview import embedded_preview, standing_in
from edgel.media.images.tiff_tags import raw_header_metadata
from edgel.media.metadata import Exif, Metadata
from edgel.media.picture import Pixels

_ORIENTATION_BY_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
# A preview whose shape differs from the sensor's by less than this shows the same frame.
_ASPECT_TOLERANCE = 0.02
# The sensor's samples (four for a linear DNG), and LibRaw's working and output images.
_BYTES_PER_SENSOR_PIXEL, _BYTES_PER_DEVELOPED_PIXEL = 8, 16


class RawFile(ImageFile):
    raw = True

    def _read_header(self, stream: BinaryIO) -> None:
        self._data = data = read_at(stream)
        with _opened(data) as raw:
            sizes = raw.sizes
            aspect = sizes.pixel_aspect
            sensor = round(sizes.width * max(1, aspect)), round(sizes.height / min(1, aspect))
            check_pixels(*sensor)
            embedded = embedded_preview(raw)
        self._preview = preview = standing_in(stream, embedded, sensor)
        self.stored_size = _framed_like(sensor, preview.stored_size) if preview else sensor
        orientation = _ORIENTATION_BY_FLIP[sizes.flip % 8]
        self.metadata = _metadata(data, embedded)._replace(orientation=orientation)

    def bands(self, scale: float) -> Iterator[Band]:
        """A preview may be cropped or edited, so it serves at every scale or at none."""
        width, height = self.stored_size
        if not (preview := self._preview):
            yield Band(0, height, _develop(self._data, half_size=scale <= 0.5))
            return
        rows = height / preview.stored_size[1]
        for top, bottom, pixels in preview.bands(scale * width / preview.stored_size[0]):
            yield Band(round(top * rows), round(bottom * rows), pixels)

    def decoder_bytes(self, scale: float) -> int:
        width, height = self.stored_size
        if preview := self._preview:
            return len(self._data) + preview.decoder_bytes(scale * width / preview.stored_size[0])
        developed = _BYTES_PER_DEVELOPED_PIXEL // (4 if scale <= 0.5 else 1)
        return width * height * (_BYTES_PER_SENSOR_PIXEL + developed)


@contextmanager
def _opened(data: bytes) -> Iterator[rawpy.RawPy]:
    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            yield raw
    except rawpy.LibRawError as error:
        raise UnreadablePicture(
            "a damaged RAW file, or one from a camera that LibRaw does not know"
        ) from error


def _framed_like(size: tuple[int, int], shape: tuple[int, int]) -> tuple[int, int]:
    """The largest part of `size` with this shape: a camera set to 16:9 crops only its preview."""
    ratio = shape[0] / shape[1] / (size[0] / size[1])
    if abs(ratio - 1) <= _ASPECT_TOLERANCE:
        return size
    return max(1, round(size[0] * min(1, ratio))), max(1, round(size[1] / max(1, ratio)))


def _develop(data: bytes, half_size: bool) -> Pixels:
    """Half size takes one pixel from each 2 × 2 cell of the sensor, and needs no demosaicing."""
    with _opened(data) as raw:
        return raw.postprocess(
            half_size=half_size,
            demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG,
            use_camera_wb=True,
            user_flip=0,
            gamma=(2.4, 12.92),  # sRGB's curve, as exports have
        )


def _metadata(data: bytes, preview: ImageFile | None) -> Metadata:
    """From the header, or else from the preview."""
    own = raw_header_metadata(io.BytesIO(data))
    in_preview = preview.metadata if preview else Metadata()
    exif = Exif(*(its or other for its, other in zip(own.exif, in_preview.exif, strict=True)))
    found = own._replace(exif=exif, xmp=own.xmp or in_preview.xmp)
    return found._replace(
        container_date=found.taken() or in_preview.taken() or _date_by_libraw(data)
    )


def _date_by_libraw(data: bytes) -> datetime.datetime | None:
    """It knows every maker's place for the date, but rawpy unpacks the sensor's data first."""
    with suppress(rawpy.LibRawError, OSError, ValueError), rawpy.imread(io.BytesIO(data)) as raw:
        date = raw.other.timestamp
        return date if date and date.year > 1970 else None
    return None

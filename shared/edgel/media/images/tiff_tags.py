"""The tags of a TIFF file, which camera RAW files mostly are too."""

import io
from contextlib import suppress
from typing import BinaryIO

from PIL import ExifTags, TiffTags
from PIL import TiffImagePlugin as Tiff

from edgel.media.file import read_at
from edgel.media.metadata import (
    Exif,
    Metadata,
    bytes_of,
    exif_from,
    photoshop_resources,
    tiff_directory,
)

Directory = Tiff.ImageFileDirectory_v2

WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR = 0, 1, 2, 3, 5, 6
"""Values of the tag PhotometricInterpretation."""
# A CR3 file has each of EXIF's directories in a box of its own, near its start.
_CR3_EXIF_BOXES, _CR3_HEADER_BYTES = (b"CMT1", b"CMT2", b"CMT4"), 1 << 17
# Faxes range from 204 × 98 to 204 × 391 dots per inch. A far greater ratio is a wrong tag.
_MAX_STRETCH = 4
_ON_ITS_SIDE = 5, 6, 7, 8
_COLOR_FILTER_ARRAY, _LINEAR_RAW = 32803, 34892
_REDUCED_RESOLUTION = 1
_UNSPECIFIED_EXTRA = 0


def tiff_metadata(stream: BinaryIO, tags: Directory) -> Metadata:
    orientation = 1
    with suppress(TypeError, ValueError):
        orientation = int(tags.get(ExifTags.Base.Orientation, 1))
    # Photoshop types IPTC as numbers, so these are taken as they are stored.
    blocks = Tiff.XMP, Tiff.PHOTOSHOP_CHUNK, Tiff.IPTC_NAA_CHUNK
    tags.tagtype |= dict.fromkeys(blocks, TiffTags.BYTE)
    xmp, resources, iptc = (bytes_of(tags.get(tag)) for tag in blocks)
    exif = exif_from(tags, stream)
    return Metadata(
        orientation, exif, xmp, photoshop_resources(resources) | photoshop_resources(iptc)
    )


def may_be_raw(tags: Directory) -> bool:
    """Whether a camera's file starts with a thumbnail, with sensor data or with no picture.

    LibRaw cannot be asked: it also takes 16-bit exports that name a camera for RAW files.
    """
    photometric = tags.get(ExifTags.Base.PhotometricInterpretation)
    thumbnail = tags.get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_RESOLUTION
    not_a_picture = thumbnail or photometric in (None, _COLOR_FILTER_ARRAY, _LINEAR_RAW)
    return ExifTags.Base.DNGVersion in tags or (ExifTags.Base.Make in tags and bool(not_a_picture))


def extra_is_alpha(tags: Directory) -> bool:
    """Whether the first channel beyond the colors, if there is one, is alpha."""
    return bool(tags.get(Tiff.EXTRASAMPLES, [1])[0] != _UNSPECIFIED_EXTRA)


def fax_stretch(tags: Directory) -> tuple[float, float]:
    """See `ImageFile.stretch`. Only a bilevel picture's resolutions are believed."""
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        ratio = float(tags[Tiff.X_RESOLUTION]) / float(tags[Tiff.Y_RESOLUTION])
        if max(tags.get(Tiff.BITSPERSAMPLE, [1])) == 1 and 1 / _MAX_STRETCH < ratio < _MAX_STRETCH:
            turned = tags.get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
            across, down = max(1, 1 / ratio), max(1, ratio)
            return (down, across) if turned else (across, down)
    return 1, 1


def raw_header_metadata(stream: BinaryIO) -> Metadata:
    """Of a RAW file that is laid out like a TIFF or a CR3. Empty for any other."""
    with suppress(Exception):
        if read_at(stream, 0, 2) in (b"II", b"MM"):
            return tiff_metadata(stream, tiff_directory(stream))
        head = read_at(stream, 0, _CR3_HEADER_BYTES)
        boxes = (head.partition(kind)[2] for kind in _CR3_EXIF_BOXES)
        return Metadata(exif=Exif(*(tiff_directory(io.BytesIO(b)) if b else {} for b in boxes)))
    return Metadata()

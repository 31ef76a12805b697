"""TIFF files and their pages. libvips decodes all but a few rare kinds: see `tiff_fallback`."""

import io
import operator
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import BinaryIO

import pyvips
from PIL import ExifTags
from PIL import TiffImagePlugin as Tiff

from edgel.errors import TooLarge, UnreadablePicture
from edgel.media.chunks import check_pages
from edgel.media.file import Part, length_of, read_at
from edgel.media.formats import check_pixels
from edgel.media.images.bands import Band
from edgel.media.images.file import ImageFile
from edgel.media.images.pillow import PillowFile
from edgel.media.images.tiff_fallback import TiffImage, deep_bands
from edgel.media.images.tiff_tags import (
    BLACK_IS_ZERO,
    CMYK,
    PALETTE,
    RGB,
    WHITE_IS_ZERO,
    YCBCR,
    Directory,
    extra_is_alpha,
    fax_stretch,
    may_be_raw,
    tiff_metadata,
)
from edgel.media.images.vips import vips_bands, vips_image
from edgel.media.metadata import tiff_directory
from edgel.media.picture import Picture
from edgel.schema.facts import Facts

_COLOR_CHANNELS = {WHITE_IS_ZERO: 1, BLACK_IS_ZERO: 1, PALETTE: 1, RGB: 3, YCBCR: 3, CMYK: 4}
_OLD_JPEG, _JPEG, _LZMA, _ZSTD = 6, 7, 34925, 50000
_SEPARATE_PLANES = 2
_FLOAT = 3
# Flags of NewSubfileType: a smaller copy of another directory, and a transparency mask.
_NO_PAGE = 1 | 4
# A TIFF whose first page is at least this large shows it, even if LibRaw rejects the rest.
_MIN_FIRST_PAGE_SIDE = 480
_PILLOW_BYTES_PER_PIXEL = 12
# libvips keeps two rows of tiles or a few strips, and libtiff one more.
_STRIPS_HELD = 3
# The first strip is decoded on trial up to this size; more would make reading a header slow.
_MAX_TRIAL_BYTES = 50_000_000
# The limit on pixels stands in for libtiff's own, which refuses large strips. Before libvips 8.17
# there is neither that limit nor the option.
_OPTIONS = dict.fromkeys({"unlimited"} & {*pyvips.Introspect.get("tiffload_source").details}, True)


def tiff_or_raw_file(stream: BinaryIO, format: str) -> ImageFile:
    if may_be_raw(tags := tiff_directory(stream)):
        from edgel.media.images.raw import RawFile

        try:
            return RawFile(stream, format)
        except UnreadablePicture as error:
            if tags.get(Tiff.IMAGEWIDTH, 0) < _MIN_FIRST_PAGE_SIDE or isinstance(error, TooLarge):
                raise
    return TiffFile(stream, tags)


class TiffFile(PillowFile):
    """The page whose directory has these tags and this number. The first opens the others."""

    def __init__(self, stream: BinaryIO, tags: Directory, directory: int = 0) -> None:
        self._tags, self._directory = tags, directory
        self._last_opened: dict[int, TiffFile] = {}
        super().__init__(stream, "TIFF")

    def _read_header(self, stream: BinaryIO) -> None:
        tags = self._tags
        width, height = self.stored_size = _checked_size(tags, length_of(stream))
        photometric = tags.get(Tiff.PHOTOMETRIC_INTERPRETATION, -1)
        bits, samples = tags.get(Tiff.BITSPERSAMPLE, [1]), tags.get(Tiff.SAMPLESPERPIXEL, 1)
        rows = tags.get(Tiff.TILELENGTH) or min(height, tags.get(Tiff.ROWSPERSTRIP, height))
        strip_bytes = rows * width * samples * -(-bits[0] // 8)
        self.metadata = metadata = tiff_metadata(stream, tags)
        self.icc, self.deep = tags.get(Tiff.ICCPROFILE), bits[0] > 8
        if _suits_libvips(tags) and self._starts_well(strip_bytes):
            self._decoder, self.held_bytes = "libvips", _STRIPS_HELD * strip_bytes
        elif bits[0] >= 16 and photometric in (WHITE_IS_ZERO, BLACK_IS_ZERO, RGB):
            self._decoder, self.held_bytes = "OpenCV", 4 * (width * height * samples * bits[0] // 8)
        else:
            self._decoder, image = "Pillow", TiffImage(io.BytesIO(read_at(stream)))
            image.seek(self._directory)
            self._adopt(image, _PILLOW_BYTES_PER_PIXEL)
            self.metadata = metadata._replace(orientation=1)  # Pillow turns a TIFF upright itself.
        colors = _COLOR_CHANNELS.get(photometric, 0)
        has_more_channels = colors > 3 or samples > colors + extra_is_alpha(tags)
        self.holds_more |= has_more_channels or max(bits) > 8 or Tiff.SUBIFD in tags
        self.lossy = tags.get(Tiff.COMPRESSION) in (_OLD_JPEG, _JPEG)
        self.palette, self.has_more_frames = photometric == PALETTE, bool(tags.next)
        self.stretch = fax_stretch(tags)

    def bands(self, scale: float) -> Iterator[Band]:
        if self._decoder == "Pillow":
            yield from super().bands(scale)
        elif self._decoder == "OpenCV":
            yield from deep_bands(read_at(self.stream), self._tags)
        else:
            cmyk = self._tags[Tiff.PHOTOMETRIC_INTERPRETATION] == CMYK
            with self._opened() as image:
                yield from vips_bands(_as_shown(image, self._tags), scale, cmyk)

    def facts(self) -> Facts:
        pages = 1 + len(self._later_directories)
        return Facts("document", pages=pages) if pages > 1 else Facts()

    def size_of(self, part: Part) -> tuple[int, int]:
        page = self._later_page(part)
        return page.size if page else super().size_of(part)

    def _decode(self, part: Part, scale: float | None) -> Picture:
        if not (page := self._later_page(part)):
            return super()._decode(part, scale)
        picture = page._decode(Part(region=part.region), scale)
        picture.taken = self.metadata.taken()
        return picture

    def _later_page(self, part: Part) -> "TiffFile | None":
        if (page := part.page or 1) > 1 and page not in self._last_opened:
            number, offset = self._later_directories[page - 2]
            tags = tiff_directory(self.stream, offset)
            self._last_opened = {page: TiffFile(self.stream, tags, number)}
        return self._last_opened.get(page)

    @cached_property
    def _later_directories(self) -> list[tuple[int, int]]:
        """The number and the offset of each later page's directory."""
        pages, offset, seen = [], self._tags.next, set[int]()
        while offset and offset not in seen:
            if offset >= length_of(self.stream):
                self.truncated = True
                break
            seen.add(offset)
            check_pages(len(seen) + 1)
            tags = tiff_directory(self.stream, offset)
            if Tiff.IMAGEWIDTH in tags and not tags.get(ExifTags.Base.NewSubfileType, 0) & _NO_PAGE:
                pages.append((len(seen), offset))
            offset = tags.next
        return pages

    def _opened(self) -> AbstractContextManager[pyvips.Image]:
        return vips_image("tiffload_source", self.stream, page=self._directory, **_OPTIONS)

    def _starts_well(self, strip_bytes: int) -> bool:
        """libvips refuses 12-bit and 64-bit samples, and at the first pixel any invalid tag."""
        with suppress(pyvips.Error), self._opened() as image:
            if strip_bytes <= _MAX_TRIAL_BYTES:
                pyvips.Region.new(image).fetch(0, 0, 1, 1)
            return True
        return False


def _checked_size(tags: Directory, byte_count: int) -> tuple[int, int]:
    if Tiff.IMAGEWIDTH not in tags or Tiff.IMAGELENGTH not in tags:
        raise ValueError("its header is missing")
    check_pixels(tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH])
    check_pixels(tags.get(Tiff.TILEWIDTH, 1), tags.get(Tiff.TILELENGTH, 1))
    tile_ends = map(operator.add, tags.get(Tiff.TILEOFFSETS, ()), tags.get(Tiff.TILEBYTECOUNTS, ()))
    # libvips would leave the missing tiles black.
    if max(tile_ends, default=0) > byte_count:
        raise ValueError("the file is cut short")
    return tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]


def _suits_libvips(tags: Directory) -> bool:
    """False for the kinds that it opens, and then fails on or misreads."""
    photometric, compression = tags.get(Tiff.PHOTOMETRIC_INTERPRETATION), tags.get(Tiff.COMPRESSION)
    planar = tags.get(Tiff.PLANAR_CONFIGURATION) == _SEPARATE_PLANES
    half_floats = (
        tags.get(Tiff.SAMPLEFORMAT, [1])[0] == _FLOAT and tags[Tiff.BITSPERSAMPLE][0] == 16
    )
    return (
        photometric in _COLOR_CHANNELS
        and (photometric != YCBCR or compression == _JPEG)
        and compression not in (_OLD_JPEG, _LZMA, _ZSTD)
        and not (planar and (Tiff.TILEOFFSETS in tags or half_floats))
    )


def _as_shown(image: pyvips.Image, tags: Directory) -> pyvips.Image:
    """The colors and the alpha, without other channels."""
    photometric = tags[Tiff.PHOTOMETRIC_INTERPRETATION]
    extras = max(0, tags.get(Tiff.SAMPLESPERPIXEL, 1) - _COLOR_CHANNELS[photometric])
    colors = image.bands - extras  # A palette has become gray or RGB.
    has_alpha = extras > 0 and extra_is_alpha(tags)
    if extras > has_alpha:
        image = image.extract_band(0, n=colors + has_alpha)
    if photometric == CMYK:
        image = image.cast("uchar", shift=True)
        return image.premultiply(max_alpha=255)[:4].cast("uchar") if has_alpha else image
    # libvips inverts unsigned samples itself.
    if photometric == WHITE_IS_ZERO and not image.format.startswith("u"):
        return image * ([-1] + [1] * has_alpha)
    return image

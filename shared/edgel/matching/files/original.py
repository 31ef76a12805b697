"""A picture file decoded at full size, with all that tells it from a copy."""

import io
from dataclasses import dataclass
from typing import Literal

from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from edgel import media
from edgel.errors import MissingDecoder, TooLarge, UnreadablePicture
from edgel.matching.files.blocks import Fact
from edgel.matching.files.facts import facts_of, is_as_shot
from edgel.media.file import plain_errors
from edgel.media.images.cicp import Cicp
from edgel.media.images.file import ImageFile
from edgel.media.images.render import in_srgb, is_srgb

Coding = Literal["jpeg", "lossy", "palette", "lossless"]

# Two pictures and their differences take about 40 bytes a pixel.
MOST_PIXELS = 110_000_000
# A palette this full was probably reduced from more colors.
FULL_PALETTE = 200


@dataclass(frozen=True)
class JpegSettings:
    tables: list[list[int]]
    subsampling: int
    orientation: int
    """The EXIF orientation. The blocks lie on the picture as it is stored."""


@dataclass(frozen=True, eq=False)
class Original:
    image: Image.Image
    """Upright RGB, or RGBA if any pixel is transparent. The color profile is not applied."""
    format: str
    coding: Coding
    jpeg: JpegSettings | None
    profile: bytes | Cicp | None
    """The color profile, unless it is sRGB."""
    facts: frozenset[Fact]
    as_shot: bool
    coded_bytes: int
    """The size of the file, less its metadata."""
    whole: bool
    """Whether `image` is all of the picture: 8 bits deep, and neither CMYK nor layered."""

    def in_srgb(self) -> Image.Image:
        return in_srgb(self.image, self.profile) if self.profile else self.image


def decode(data: bytes) -> Original | None:
    """None for a file that can only be compared by its bytes: a camera's RAW, or one that is
    damaged, has several pages or frames, or has samples with no fixed range.

    Raises `TooLarge` and `MissingDecoder`, which say nothing about the file's content.
    """
    try:
        with media.open(data) as file, plain_errors(file.format):
            return _original(file, data) if isinstance(file, ImageFile) else None
    except (TooLarge, MissingDecoder):
        raise
    except UnreadablePicture:
        return None


def jpeg_settings(file: JpegImageFile) -> JpegSettings:
    # The encoder prints a warning for steps that baseline JPEG does not have.
    tables = [[min(step, 255) for step in table] for _, table in sorted(file.quantization.items())]
    return JpegSettings(
        tables, get_sampling(file), file.getexif().get(ExifTags.Base.Orientation, 1)
    )


def _original(file: ImageFile, data: bytes) -> Original | None:
    if file.raw or file.has_more_frames:
        return None
    if file.size[0] * file.size[1] > MOST_PIXELS:
        raise TooLarge("the picture is too large to compare")
    # Before decoding, which gives a JPEG XL file a profile that it may not hold.
    metadata_bytes = sum(map(len, (file.metadata.exif_block, file.metadata.xmp, file.icc or b"")))
    image = file.full_image()
    if file.truncated or file.damaged:
        return None
    coding: Coding = "lossy" if file.lossy else "lossless"
    jpeg = None
    if file.format == "JPEG":
        # Opened anew, since Pillow raises for EXIF that it cannot parse only the first time.
        jpeg, coding = jpeg_settings(JpegImageFile(io.BytesIO(data))), "jpeg"
    elif file.palette and not image.getcolors(FULL_PALETTE):
        coding = "palette"
    return Original(
        image=image,
        format=file.format,
        coding=coding,
        jpeg=jpeg,
        profile=file.profile if file.profile and not is_srgb(file.profile) else None,
        facts=facts_of(file, data),
        as_shot=is_as_shot(file.metadata.exif),
        coded_bytes=len(data) - metadata_bytes,
        whole=not file.holds_more,
    )

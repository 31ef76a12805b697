"""Everything in a picture file besides its main pixels, as a set of facts.

One file has all the metadata of another if its facts include the other's. Whatever is not known
to be a mere detail of the encoding counts as a fact, so an unknown field is never lost.
"""

import math
import re
from collections.abc import Iterator
from numbers import Real
from xml.etree import ElementTree

from PIL import ExifTags

from edgel.matching.files.blocks import (
    ENCODER_COMMENT,
    Fact,
    chromaticities,
    digest,
    facts_in_blocks,
)
from edgel.matching.files.exif_facts import TAGS_BY_NAME, exif_facts, from_text, tags_of
from edgel.media.images.file import ImageFile
from edgel.media.images.render import is_srgb
from edgel.media.metadata import Exif, Metadata

Tag = ExifTags.Base
# In XMP and in PNG text: which program saved the file and when, and how it coded the pixels.
_ENCODING_PROPERTIES = re.compile(
    r"/(xmptk|about|parseType|CreatorTool|ModifyDate|MetadataDate|format|InstanceID|ColorMode"
    r"|ICCProfile|NativeDigest|Thumbnails(/\w+)?)$"
)
# ImageMagick also prints the source's size and name, and parts of its profile and its MakerNote.
_ENCODING_TEXT = re.compile(
    r"[Ss]oftware|unknown|exif:MakerNote|(date|icc|jpeg|png|Thumb:|exif:thumbnail):.+"
)
# It keeps a JPEG's unknown segments as a name, a length and hexadecimal digits.
_SEGMENT_AS_TEXT = re.compile(r"\napp(\d|1[0-5])\n *\d+\n((?:[0-9a-f]{2}\n?)+)", re.IGNORECASE)
_XMP_PACKET = re.compile(rb"<x:xmpmeta.*?</x:xmpmeta>", re.DOTALL)
# A TIFF header, and no more than a directory without entries needs.
_EMPTY_EXIF = re.compile(rb"(Exif\0\0)?((II\*\0|MM\0\*).{0,54})?", re.DOTALL)
# Programs write up to this many dots per inch into a file that was given no resolution.
_SCREEN_DPI = 96
_PER_CENTIMETRE = 3
# The code points of sRGB, of video that looks the same, and of "unspecified".
_SRGB_PRIMARIES, _SRGB_TRANSFERS = (1, 2), (1, 2, 6, 13)
_PHOTOSHOP_PATHS = range(2000, 3000)


def facts_of(file: ImageFile, data: bytes) -> frozenset[Fact]:
    """`data` is the content of `file`, which has been decoded."""
    metadata = file.metadata
    packet = metadata.xmp
    if not packet and (embedded := _XMP_PACKET.search(data)):  # As in a GIF.
        packet = embedded[0]
    found, tags = set(_photoshop(metadata)), [*tags_of(metadata.exif).items()]
    for source, key, text in (*_xmp(packet), *_text(metadata)):
        if segment := _SEGMENT_AS_TEXT.fullmatch(text):
            marker = bytes([0xFF, 0xE0 + int(segment[1])])
            found.add(Fact("other", marker, digest(bytes.fromhex(segment[2]))))
        elif (tag := TAGS_BY_NAME.get(key.removeprefix("/").removeprefix("exif:"))) is None:
            found.add(Fact(source, key, digest(text.encode(errors="surrogateescape"))))
        else:
            tags.append((tag, from_text(tag, text)))
    found.update(exif_facts(tags))
    if not (metadata.exif.main or _EMPTY_EXIF.fullmatch(metadata.exif_block)):
        found.add(Fact("EXIF", "unread", digest(metadata.exif_block)))
    return frozenset(found).union(
        _color_space(file), _resolution(metadata), facts_in_blocks(file, data)
    )


def is_as_shot(exif: Exif) -> bool:
    """Whether the EXIF is a camera's, and no program has noted a later change in it."""
    taken = exif.photo.get(Tag.DateTimeOriginal)
    return Tag.Model in exif.main and exif.main.get(Tag.DateTime, taken) == taken


def _color_space(file: ImageFile) -> Iterator[Fact]:
    if (icc := file.icc) and not is_srgb(icc):
        yield Fact("profile", "", icc[128:])  # The header holds a date, and its writer's name.
    cicp = file.cicp
    if cicp and not (cicp.primaries in _SRGB_PRIMARIES and cicp.transfer in _SRGB_TRANSFERS):
        yield Fact("profile", "code points", cicp)
    # So a camera marks a JPEG in Adobe RGB.
    tags = file.metadata.exif.main
    if Tag.WhitePoint in tags and Tag.PrimaryChromaticities in tags:
        yield from chromaticities((*tags[Tag.WhitePoint], *tags[Tag.PrimaryChromaticities]))


def _resolution(metadata: Metadata) -> Iterator[Fact]:
    """It gives a scan its size on paper."""
    tags = metadata.exif.main
    per_inch = 2.54 if tags.get(Tag.ResolutionUnit) == _PER_CENTIMETRE else 1
    in_exif = [tags.get(tag) for tag in (Tag.XResolution, Tag.YResolution)]
    for dpi in (*metadata.dpi, *(per_inch * float(v) for v in in_exif if isinstance(v, Real))):
        if _SCREEN_DPI + 1 < dpi < math.inf:
            yield Fact("resolution", "", int(dpi / 2.54 + 0.01))  # JFIF may have whole dots a cm.


def _xmp(packet: bytes) -> Iterator[tuple[str, str, str]]:
    """Each value on its own, so that a longer list of keywords includes a shorter one."""

    def values(element: ElementTree.Element, path: str) -> Iterator[tuple[str, str]]:
        yield from ((f"{path}/{_local(name)}", value) for name, value in element.attrib.items())
        yield path, element.text or ""
        for child in element:
            structural = "rdf-syntax-ns" in child.tag
            found = [*values(child, path if structural else f"{path}/{_local(child.tag)}")]
            yield from found
            # A record in a list, such as a face's name and place, also counts as a whole.
            fields = sorted((key, value.strip()) for key, value in found if value.strip())
            if _local(child.tag) == "li" and len(fields) > 1:
                yield path, repr(fields)

    if not packet:
        return
    try:
        found = list(values(ElementTree.fromstring(packet.strip(b"\0 \r\n")), ""))
    except ElementTree.ParseError:
        yield "XMP", "", packet.decode("latin-1")
        return
    for path, value in found:
        if value.strip() and not _ENCODING_PROPERTIES.search(path):
            yield "XMP", path, value.strip()


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _text(metadata: Metadata) -> Iterator[tuple[str, str, str]]:
    for key, text in metadata.text.items():
        by_encoder = ENCODER_COMMENT.fullmatch(text.encode(errors="surrogateescape"))
        if not text.strip() or by_encoder or _ENCODING_TEXT.fullmatch(key):
            continue
        if key.startswith("xmp:"):  # ImageMagick's print of a property.
            yield "XMP", f"/{key[4:]}", text
        else:
            yield "text", "comment" if key == "Comment" else key, text


def _photoshop(metadata: Metadata) -> Iterator[Fact]:
    for number, data in metadata.photoshop.items():
        if number in _PHOTOSHOP_PATHS:
            yield Fact("other", number, digest(data))
    for key, value in metadata.iptc():
        if key[0] == 2 and key[1]:  # The other records describe the encoding.
            yield Fact("IPTC", key, digest(value))

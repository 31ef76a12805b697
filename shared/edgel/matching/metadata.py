"""Everything in a picture file besides its main pixels, as a set of facts.

One file has all the metadata of another if its facts include the other's. Whatever is not known
to be a mere detail of the encoding counts as a fact, so an unknown field is never lost.
"""

import hashlib
import re
import struct
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin


class Fact(NamedTuple):
    source: str
    """Such as EXIF, GPS or XMP."""
    key: object
    value: object


Tag = ExifTags.Base
# How the pixels are laid out and coded, and which program last saved them.
_ENCODING_TAGS = {
    *(*range(254, 260), 262, 263, 266, 273, 274, *range(277, 285), 292, 293, 296, 297, 305),
    *(*range(317, 326), 338, 339, 347, *range(512, 522), *range(529, 533)),
    *(Tag.ExifVersion, Tag.FlashPixVersion, Tag.ComponentsConfiguration, Tag.ColorSpace),
    *(Tag.CompressedBitsPerPixel, Tag.ExifImageWidth, Tag.ExifImageHeight, 0xEA1C, 0xEA1D),
    # These are read on their own.
    *(Tag.XMLPacket, Tag.InterColorProfile, Tag.ExifOffset, Tag.GPSInfo, ExifTags.IFD.Interop),
}
_ENCODING_PROPERTIES = re.compile(
    r"/(xmptk|about|CreatorTool|ModifyDate|MetadataDate|format|InstanceID|Orientation|[XY]Resolution"
    r"|ResolutionUnit|Pixel[XY]Dimension|Image(Width|Length)|ColorSpace|ColorMode|ICCProfile)$"
)
_ENCODING_TEXT = re.compile(r"Software|date:\w+|XML:com\.adobe\.xmp|Raw profile type exif")
_ENCODER_COMMENT = re.compile(
    rb"CREATOR: gd-jpeg[^\n]*\n?|Lavc[\d.]+\0?|Created with (The )?GIMP\0?|AppleMark\n?"
)
_XMP_PACKET = re.compile(rb"<x:xmpmeta.*?</x:xmpmeta>", re.DOTALL)
_EMPTY_EXIF = 64  # bytes
_USUAL_GAMMA = 1 / 2.2
# Save for Web notes its quality in a "Ducky" segment, and may add a caption after it.
_QUALITY_SEGMENT = re.compile(rb"Ducky\0\x01\0\x04....\0\0", re.DOTALL)
_READ_SEGMENTS = (b"JFIF", b"JFXX", b"Exif\0", b"ICC_PROFILE", b"Adobe", b"MPF\0")
_XMP_SEGMENT, _PHOTOSHOP_SEGMENT = b"http://ns.adobe.com/xap/1.0/\0", b"Photoshop 3.0\0"
_PHOTOSHOP_PATHS = range(2000, 3000)
_READ_CHUNKS = {
    *b"IHDR PLTE IDAT IEND tRNS iCCP sRGB gAMA cHRM pHYs bKGD sBIT hIST tIME iDOT".split(),
    *b"tEXt zTXt iTXt eXIf".split(),
    *(b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"EXIF", b"XMP "),
}
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
# HEIF and AVIF items that are not the main picture: gain maps, depth maps, mattes and video.
_AUXILIARY = re.compile(
    rb"tmap|mpvd|moov|urn:com:(?!apple:photo:2019:meta)|auxid:2|auxiliary:depth"
)


def facts_of(image: ImageFile.ImageFile, name: str, data: bytes) -> frozenset[Fact]:
    """`image` is the loaded file `data`, in the format `name`."""
    packet = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp")
    if not packet and (embedded := _XMP_PACKET.search(data)):  # Pillow reads none in a GIF.
        packet = embedded[0]
    found = {*_exif(image.getexif()), *_xmp(packet), *_text(image)}
    if len(unread := image.info.get("exif") or b"") > _EMPTY_EXIF and not image.getexif():
        found.add(Fact("EXIF", "unread", _digest(unread)))
    if abs(image.info.get("gamma", _USUAL_GAMMA) - _USUAL_GAMMA) > 0.01:
        found.add(Fact("profile", "gamma", image.info["gamma"]))
    if name == "JPEG":
        found |= {*_jpeg_segments(data), *_photoshop(image)}
    elif name in ("PNG", "WEBP"):
        found |= {*_unknown_chunks(name, data)}
    elif name in ("HEIF", "AVIF"):
        found |= {*_boxes(data)}
    return frozenset(found)


def is_as_shot(image: Image.Image) -> bool:
    """Whether the EXIF is a camera's, and no program has noted a later change in it."""
    exif = image.getexif()
    taken = exif.get_ifd(ExifTags.IFD.Exif).get(Tag.DateTimeOriginal)
    return Tag.Model in exif and exif.get(Tag.DateTime, taken) == taken


def _exif(exif: Image.Exif) -> Iterator[Fact]:
    tags: dict[int, Any] = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    if Tag.DateTimeOriginal in tags:  # Then the other date is only that of the last saving.
        tags.pop(Tag.DateTime, None)
    if Tag.MakerNote in tags:  # It holds offsets, which change when the EXIF is written again.
        tags[Tag.MakerNote] = "present"
    gps = {tag: value for tag, value in exif.get_ifd(ExifTags.IFD.GPSInfo).items() if tag}
    for source, values in (("EXIF", tags), ("GPS", gps)):
        for tag, value in values.items():
            if tag not in _ENCODING_TAGS and (plain := _plain(value)) != b"":
                yield Fact(source, tag, plain)


def _plain(value: object) -> object:
    """One spelling of a value, however it was typed or padded."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, Real):
        return f"{float(value):.10g}"
    return _digest(value if isinstance(value, bytes) else str(value).encode(errors="replace"))


def _digest(data: bytes) -> bytes:
    content = data.strip(b"\0 \r\n")
    return content if len(content) <= 64 else hashlib.sha256(content).digest()


def _xmp(packet: bytes | str | None) -> Iterator[Fact]:
    """A fact for each value, so that a longer list of keywords includes a shorter one."""

    def values(element: ElementTree.Element, path: str) -> Iterator[tuple[str, str]]:
        yield from ((f"{path}/{_local(name)}", value) for name, value in element.attrib.items())
        yield path, element.text or ""
        for child in element:
            structural = "rdf-syntax-ns" in child.tag
            yield from values(child, path if structural else f"{path}/{_local(child.tag)}")

    if not packet:
        return
    data = packet.encode() if isinstance(packet, str) else packet
    try:
        found = list(values(ElementTree.fromstring(data.strip(b"\0 \r\n")), ""))
    except ElementTree.ParseError:
        yield Fact("XMP", "", _digest(data))
        return
    for path, value in found:
        if value.strip() and not _ENCODING_PROPERTIES.search(path):
            yield Fact("XMP", path, _plain(value))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _text(image: Image.Image) -> Iterator[Fact]:
    texts: Mapping[str, str] = getattr(image, "text", {})
    for key, text in {"comment": image.info.get("comment", b""), **texts}.items():
        data = text if isinstance(text, bytes) else text.encode()
        if data and not _ENCODING_TEXT.fullmatch(key) and not _ENCODER_COMMENT.fullmatch(data):
            yield Fact("text", key.lower(), _digest(data))


def _photoshop(image: ImageFile.ImageFile) -> Iterator[Fact]:
    for number, data in image.info.get("photoshop", {}).items():
        if number in _PHOTOSHOP_PATHS:
            yield Fact("other", number, _plain(data))
    for key, value in (IptcImagePlugin.getiptcinfo(image) or {}).items():
        if key[0] == 2 and key[1]:  # The other records describe the encoding.
            for each in value if isinstance(value, list) else [value]:
                yield Fact("IPTC", key, _plain(each))


def _jpeg_segments(data: bytes) -> Iterator[Fact]:
    """Unknown segments, and what follows the picture: more frames, a gain map or a video."""
    at, seen = 0, set[bytes]()
    while (found := _JPEG_MARKER.search(data, at)) and found[0] != b"\xff\xd9":
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        content = data[found.end() + 2 : at]
        if found[0] == b"\xff\xfe" and not _ENCODER_COMMENT.fullmatch(content):
            yield Fact("text", "comment", _digest(content))
        elif b"\xff\xe0" <= found[0] <= b"\xff\xef" and content.strip(b"\0"):
            # Pillow reads one segment of each of these kinds.
            single = next(
                (s for s in (_XMP_SEGMENT, _PHOTOSHOP_SEGMENT) if content.startswith(s)), b""
            )
            if single and single not in seen:
                seen.add(single)
            elif not (content.startswith(_READ_SEGMENTS) or _QUALITY_SEGMENT.fullmatch(content)):
                yield Fact("other", found[0], _digest(content))
    if not found:
        raise ValueError("the file is cut off")
    yield from _trailer(data[found.end() :])


def chunks(name: str, data: bytes) -> Iterator[tuple[bytes, slice]]:
    """Each chunk of a PNG or WebP file, and last, with no name, whatever follows the picture."""
    at, end = (8, len(data)) if name == "PNG" else (12, 8 + int.from_bytes(data[4:8], "little"))
    kind = b""
    while at < end and kind != b"IEND":
        if name == "PNG":
            size, kind = struct.unpack_from(">I4s", data, at)
        else:
            kind, size = struct.unpack_from("<4sI", data, at)
        yield kind, slice(at + 8, at + 8 + size)
        at += 8 + size + (4 if name == "PNG" else size % 2)
    yield b"", slice(at, None)


def _unknown_chunks(name: str, data: bytes) -> Iterator[Fact]:
    for kind, where in chunks(name, data):
        if not kind:
            yield from _trailer(data[where])
        elif kind not in _READ_CHUNKS:
            yield Fact("other", kind, _digest(data[where]))


def _boxes(data: bytes) -> Iterator[Fact]:
    """A file with auxiliary items has a fact that no other file shares."""
    at = 0
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size or len(data) - at
        usual = kind in (b"ftyp", b"meta", b"mdat", b"free")
        if not usual or (kind == b"meta" and _AUXILIARY.search(data, at, at + size)):
            yield Fact("media", "", _digest(data))
            return
        at += max(size, 8)


def _trailer(data: bytes) -> Iterator[Fact]:
    if data.strip(b"\0\xff \r\n"):
        yield Fact("media", "", _digest(data))

"""Which files are pictures, by name and by first bytes. Imports nothing heavy."""

import importlib
import re
from functools import cache
from types import ModuleType

from edgel.errors import MissingDecoder, TooLarge, UnreadablePicture
from edgel.settings import settings

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    # Most RAW files start as TIFF. These are CR2, CRW, CR3, IIQ, ORF, RW2, RAF, MRW and X3F.
    "RAW": rb"II\*\0....CR\x02|II....HEAPCCDR|....ftypcrx |(?:II\*\0|MM\0\*)....(?:IIII|MMMM)"
    rb"|IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|FOVb",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}?avi[fs])",
    "HEIF": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "PPM": rb"P[1-6]\s+[#\d]",
    "QOI": rb"qoif",
}
"""The only picture formats that are ever opened. None of them starts a program."""

# A picture's signature goes first, since HEIF and CR3 are ISO media files too.
_ALL_SIGNATURES = SIGNATURES | {
    # MP4 and MOV, Matroska, AVI, MPEG transport and program streams, FLV, ASF, Ogg and MXF.
    "video": rb"....(?:ftyp|moov|mdat|wide|free|skip|pnot)|\x1a\x45\xdf\xa3|RIFF....AVI[ X]"
    rb"|G.{187}G.{187}G|....G.{191}G.{191}G|\0\0\x01\xba|FLV\x01|\x30\x26\xb2\x75|OggS"
    rb"|\x06\x0e\x2b\x34",
    "PDF": rb".*?%PDF-\d",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in _ALL_SIGNATURES.items()),
    re.DOTALL,
)
_READ = (
    "jpg jpeg jpe jfif jif mpo png apng gif webp tif tiff bmp avif avifs heic heics heif heifs "
    "hif jxl jp2 j2k jpf jpx pbm pgm ppm pnm qoi"
)
_RAW = (
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf "
    "srw x3f"
)
_VIDEO = "3g2 3gp avi flv m2ts m4v mkv mov mp mp4 mpeg mpg mts mxf ogv vob webm wmv"
_UNREAD = {
    "Photoshop": "psd psb",
    "GIMP": "xcf",
    "Krita": "kra",
    "SVG": "svg svgz",
    "PostScript": "eps",
    "OpenEXR": "exr",
    "Radiance HDR": "hdr",
    "JPEG XR": "jxr wdp",
    "Targa": "tga",
    "PCX": "pcx",
}
_UNREAD_BY_SUFFIX = {
    suffix.encode(): name for name, suffixes in _UNREAD.items() for suffix in suffixes.split()
}
MAX_SIDE = 1_000_000
INSTALL_FORMATS = 'run pip install ".[formats]" in Edgel\'s folder'
RAW_SUFFIXES = frozenset(_RAW.encode().split())
VIDEO_SUFFIXES = frozenset(_VIDEO.encode().split())
PICTURE_SUFFIXES = frozenset(_READ.encode().split()) | RAW_SUFFIXES | _UNREAD_BY_SUFFIX.keys()


def _suffix(name: bytes) -> bytes:
    _, dot, suffix = name.rpartition(b".")
    return suffix.lower() if dot else b""


def is_picture_name(name: bytes) -> bool:
    """Whether the suffix is a picture's, in a format that is read or not."""
    return _suffix(name) in PICTURE_SUFFIXES


def is_video_name(name: bytes) -> bool:
    return _suffix(name) in VIDEO_SUFFIXES


def is_pdf_name(name: bytes) -> bool:
    return _suffix(name) == b"pdf"


def is_media_name(name: bytes) -> bool:
    return is_picture_name(name) or is_video_name(name) or is_pdf_name(name)


def is_raw_name(name: bytes) -> bool:
    return _suffix(name) in RAW_SUFFIXES


def refuse_unread(name: bytes) -> None:
    """Raise if the suffix names a picture format that is not read."""
    if unread := _UNREAD_BY_SUFFIX.get(suffix := _suffix(name)):
        raise UnreadablePicture(
            f"{unread} files (.{suffix.decode()}) are not read; export the picture as JPEG or PNG"
        )


def check_size(byte_count: int) -> None:
    limit = settings().max_file_megabytes
    if byte_count > limit * 1e6:
        raise TooLarge(
            f"the file has {byte_count / 1e6:g} MB, and the limit is {limit:g} MB "
            "(EDGEL_MAX_FILE_MEGABYTES)"
        )


def check_pixels(width: int, height: int) -> None:
    limit = settings().max_megapixels
    if width * height > limit * 1e6:
        raise TooLarge(
            f"the picture has {width} × {height} pixels, and the limit is {limit:g} megapixels "
            "(EDGEL_MAX_MEGAPIXELS)"
        )
    if max(width, height) > MAX_SIDE:
        raise TooLarge(f"the picture has {width} × {height} pixels; a side may have {MAX_SIDE:,}")
    if width < 1 or height < 1:
        raise ValueError("it has no pixels")


def format_of(head: bytes) -> str | None:
    """A key of `SIGNATURES`, "video" or "PDF". For a picture, its first 32 bytes are enough."""
    match = _SIGNATURE.match(head)
    return match.lastgroup if match else None


def starts_like_a_picture(head: bytes) -> bool:
    return format_of(head) in SIGNATURES


@cache
def can_decode_videos() -> bool:
    try:
        return bool(optional_decoder("av", "video"))
    except MissingDecoder:
        return False


def optional_decoder(module: str, format_name: str) -> ModuleType:
    """Import a decoder of the `formats` extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingDecoder(
            f"{format_name} files need the formats extra: {INSTALL_FORMATS}"
        ) from error

"""The only code that parses or decodes a user's file: `media.open` gives its metadata and parts."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pkgutil import resolve_name
from typing import BinaryIO

from edgel import system
from edgel.errors import UnreadablePicture
from edgel.media.file import MediaFile, length_of, mute_metadata_warnings, plain_errors
from edgel.media.formats import SIGNATURES, check_size, format_of, optional_decoder

Input = bytes | str | os.PathLike[str] | BinaryIO
"""A file's content, its path, or a stream that can seek. Bytes are never taken for a path."""

# The class for each format. Its module, and so its decoder, is imported at the first use.
FILE_TYPES = dict.fromkeys(SIGNATURES, "images.pillow:PillowFile") | {
    "JPEG": "images.jpeg:JpegFile",
    "PNG": "images.png:PngFile",
    "WEBP": "images.webp:WebpFile",
    "RAW": "images.raw:RawFile",
    "TIFF": "images.tiff:tiff_or_raw_file",
    "AVIF": "images.avif:AvifFile",
    "HEIF": "images.heif:HeifFile",
    "JXL": "images.jxl:JxlFile",
    "PDF": "pdf:PdfFile",
    "video": "video.file:VideoFile",
}


@contextmanager
def open(source: Input) -> Iterator[MediaFile]:
    """The file, of the type that its first bytes name. A stream that is given stays open."""
    with ExitStack() as stack:
        if isinstance(source, bytes | bytearray | memoryview):
            stream: BinaryIO = io.BytesIO(source)
        elif isinstance(source, str | os.PathLike):
            stream = stack.enter_context(system.open_file(source))
        else:
            stream = source
        stream.seek(0)
        if not (head := stream.read(1024)):
            raise UnreadablePicture("the file is empty")
        if not (name := format_of(head)):
            raise UnreadablePicture("not a picture in a format that Edgel reads")
        if name in SIGNATURES:
            check_size(length_of(stream))
        elif name == "video":
            optional_decoder("av", name)
        mute_metadata_warnings()
        with plain_errors(name):
            file = resolve_name(f"{__name__}.{FILE_TYPES[name]}")(stream, name)
        yield stack.enter_context(closing(file))

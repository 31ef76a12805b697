"""What every type of file offers: its metadata, and parts that can be decoded one by one."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from edgel.errors import BadInput, EdgelError, TooLarge, UnreadablePicture
from edgel.media.chunks import CHUNK_PAGES, tiles
from edgel.schema.facts import Facts
from edgel.schema.lines import Line

if TYPE_CHECKING:
    from edgel.media.metadata import Metadata
    from edgel.media.picture import Picture

Region = tuple[int, int, int, int]
"""x, y, width and height in the full upright picture's pixels."""

_DECODER_MODULES = r"PIL\.|edgel\.media\."


class Part(NamedTuple):
    """One picture of a file. With no field set, it is the picture that stands for the file."""

    page: int | None = None
    """Counted from 1."""
    time: float | None = None
    """Seconds from the start of a video."""
    region: Region | None = None
    """What lies outside the picture is left out."""

    def box_in(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the region, in a page or frame of this size."""
        x, y, width, height = self.region or (0, 0, *size)
        box = max(0, x), max(0, y), min(size[0], x + width), min(size[1], y + height)
        if box[2] <= box[0] or box[3] <= box[1]:
            raise BadInput(f"the region lies outside the picture, which is {size[0]} × {size[1]}")
        return box


WHOLE = Part()


class MediaFile(ABC):
    """An open file, for one thread."""

    metadata: "Metadata"
    truncated = False
    """Whether the file lacks its end. That may show only as it is decoded."""
    raw = False
    """Whether it is a camera RAW file."""
    draws_text_layer = True
    """Set it to False to decode what lies under a page's own text."""

    def __init__(self, stream: BinaryIO, format: str) -> None:
        self.stream, self.format = stream, format
        stream.seek(0)
        self._read_header(stream)

    @abstractmethod
    def _read_header(self, stream: BinaryIO) -> None:
        """Set `metadata`, and whatever `size_of` needs."""

    @property
    def size(self) -> tuple[int, int]:
        return self.size_of(WHOLE)

    def facts(self) -> Facts:
        """What only this type of file knows: its kind, length, and a video's position."""
        return Facts()

    def cover(self) -> Part:
        """The frame or the page that `WHOLE` stands for."""
        return Part(page=1) if self.facts().pages else WHOLE

    def parts(self, chunk: int) -> Iterator[tuple[Part, "Picture | None"]]:
        """The parts of one chunk (see `chunks.py`), with their pictures.

        None marks a frame that was passed over, or a page that cannot be decoded. Each step is
        short, so that a caller can tell slow progress from a decoder that hangs.
        """
        if not (pages := self.facts().pages):
            for region in tiles(*self.size):
                yield Part(region=region), self.decode(Part(region=region))
        for page in range(1, pages + 1)[chunk * CHUNK_PAGES :][:CHUNK_PAGES]:
            picture = None
            with suppress(UnreadablePicture):
                picture = self.decode(Part(page))
            yield Part(page), picture

    def text_layer(self, part: Part) -> list[Line]:
        """The lines of text that the file itself holds for a page."""
        return []

    def pictures_on(self, part: Part) -> Region | None:
        """The region around the pictures of a page whose text layer leaves them out."""
        return None

    @abstractmethod
    def size_of(self, part: Part) -> tuple[int, int]:
        """The upright size of the part's page or frame, to which a region and a scale refer."""

    def decoding_memory(self, region: Region | None, scale: float | None) -> int:
        """A generous estimate of the bytes that `decode` needs. 0 for a video or a PDF."""
        return 0

    def decode(self, part: Part = WHOLE, scale: float | None = None) -> "Picture":
        """The part as a viewer shows it, reduced to what the descriptors need.

        With a `scale`, the result has between once and twice that fraction of the full size, and
        never more than the full size. Only a RAW file's may be smaller.
        """
        with plain_errors(self.format):
            return self._decode(part, scale)

    @abstractmethod
    def _decode(self, part: Part, scale: float | None) -> "Picture": ...

    def close(self) -> None:  # noqa: B027 (most types hold nothing but the stream)
        """Release the decoder. The stream is closed by whoever opened it."""


@contextmanager
def plain_errors(format: str) -> Iterator[None]:
    """Whatever a decoder raises within becomes an `UnreadablePicture` that says why."""
    try:
        yield
    except EdgelError:
        raise
    except MemoryError as error:
        raise TooLarge("there is not enough memory to decode the picture") from error
    except Exception as error:  # each decoder has errors of its own, and raises others besides
        if type(error).__name__.startswith("DecompressionBomb"):
            raise TooLarge(
                f"this {format} file has more pixels than Pillow's MAX_IMAGE_PIXELS allows"
            ) from error
        plain = type(error) in (OSError, ValueError, SyntaxError) and str(error)
        cause = f" ({plain.strip().splitlines()[0]})" if plain else ""
        raise UnreadablePicture(f"a damaged or unsupported {format} file{cause}") from error


def mute_metadata_warnings() -> None:
    """For the whole process, since `warnings.catch_warnings` is not safe in threads.

    Pillow's warning of a decompression bomb is of another category, and is not muted.
    """
    if not any(
        getattr(rule[3], "pattern", "") == _DECODER_MODULES for rule in warnings.filters[:1]
    ):
        warnings.filterwarnings("ignore", category=UserWarning, module=_DECODER_MODULES)


def read_at(stream: BinaryIO, start: int = 0, count: int = -1) -> bytes:
    """By default the whole stream, which costs no copy if it is held in memory."""
    stream.seek(start)
    return stream.read(count)


def length_of(stream: BinaryIO) -> int:
    return stream.seek(0, os.SEEK_END)

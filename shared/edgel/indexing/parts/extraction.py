"""Decoding and describing the parts of some chunks, for one commit."""

from collections.abc import Callable, Sequence
from pathlib import Path

from edgel.descriptors.base import Descriptor
from edgel.indexing.parts.plain_text import is_plain_text
from edgel.media.file import MediaFile, Part, plain_errors
from edgel.media.picture import Picture
from edgel.media.thumbnail import thumbnail
from edgel.schema.lines import Line
from edgel.store.log.state import SegmentEntry
from edgel.store.tables.parts import PartRow, PartStatus, part_id, write_parts
from edgel.store.tables.rows import NOT_TAKEN, PictureRow, write_pictures, write_thumbnails
from edgel.store.tables.text import Origin, write_text


class Extraction:
    def __init__(self) -> None:
        self.parts: list[PartRow] = []
        self.pictures: dict[str, PictureRow] = {}
        self._thumbnails: dict[str, bytes] = {}
        self._lines: dict[str, list[Line]] = {}
        self._origins: dict[str, Origin] = {}

    def extract(
        self,
        file: MediaFile,
        file_id: str,
        chunk: int,
        descriptors: Sequence[Descriptor],
        on_progress: Callable[[], None],
    ) -> PartStatus:
        """Returns the status for the chunk's record. What was decoded before an error is kept."""
        status, cover = PartStatus.NO_PICTURE, file.cover()
        with plain_errors(file.format):
            for part, picture in file.parts(chunk):
                on_progress()
                if picture:
                    own_id = file_id if part == cover else _id_of(file_id, part)
                    own_status = self._add_text(own_id, file, part, picture)
                    row = PartRow(own_id, file_id, chunk, own_status, picture.width, picture.height)
                    self.parts.append(row._replace(**part._asdict()))
                    if own_id != file_id:  # The first pass has described the file's own picture.
                        self._describe(own_id, picture, descriptors)
                elif part.page:
                    status = PartStatus.FAILED
        return status

    def record(self, file_id: str, chunk: int, status: PartStatus) -> None:
        """Mark a chunk as done."""
        self.parts.append(PartRow(part_id(file_id, f"chunk {chunk}"), file_id, chunk, status))

    def update(self, other: "Extraction") -> None:
        self.parts += other.parts
        self.pictures |= other.pictures
        self._thumbnails |= other._thumbnails
        self._lines |= other._lines
        self._origins |= other._origins

    def write(self, store: Path) -> list[SegmentEntry]:
        return [
            *write_pictures(store, self.pictures),
            *write_thumbnails(store, self._thumbnails),
            *write_text(store, self._lines, self._origins),
            *write_parts(store, self.parts),
        ]

    def _add_text(self, own_id: str, file: MediaFile, part: Part, picture: Picture) -> PartStatus:
        # The text pass reads a long picture whole. A row with no lines spares it the tiles.
        if not (lines := file.text_layer(part)) and not part.region:
            return PartStatus.PICTURE
        self._lines[own_id] = lines
        if file.pictures_on(part):
            self._origins[own_id] = Origin.PARTLY_READ
        return PartStatus.PLAIN_TEXT if is_plain_text(picture, lines) else PartStatus.WITH_TEXT

    def _describe(self, own_id: str, picture: Picture, descriptors: Sequence[Descriptor]) -> None:
        vectors = {descriptor.key: descriptor.describe(picture) for descriptor in descriptors}
        self.pictures[own_id] = PictureRow(picture.width, picture.height, NOT_TAKEN, vectors)
        self._thumbnails[own_id] = thumbnail(picture)


def _id_of(file_id: str, part: Part) -> str:
    return part_id(file_id, f"page {part.page} time {part.time} region {part.region}")

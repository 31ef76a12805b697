"""Describing the contents that the store does not know yet."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from edgel.descriptors.base import Descriptor
from edgel.errors import UnreadablePicture
from edgel.indexing.problems import incomplete_ids
from edgel.indexing.read import Content, Unfinished
from edgel.media.metadata import Metadata
from edgel.media.thumbnail import thumbnail
from edgel.schema.facts import Facts
from edgel.store.segments.keys import id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.catalogue import seconds, taken_at
from edgel.store.tables.rows import NOT_TAKEN, PictureRow
from edgel.store.tables.table import ABSENT


class Described(NamedTuple):
    """What the catalogue records of a file's content."""

    width: int
    height: int
    truncated: bool
    metadata: Metadata
    facts: Facts
    """Those of its type of file."""
    header_read: bool = True


class Describer:
    """Computes only what the store lacks of some contents, and collects it for one commit."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.pictures: dict[str, PictureRow] = {}
        self.thumbnails: dict[str, bytes] = {}
        self.decoded = 0
        self.found: set[str] = set()
        """The contents that the store had already."""
        self._known: dict[str, PictureRow] = {}
        self._with_thumbnail: set[str] = set()

    @cached_property
    def _truncated(self) -> set[str]:
        return incomplete_ids(self._snapshot.catalogue)

    def look_up(self, ids: Iterable[str]) -> None:
        """Find what the store has of the contents that are to be described next."""
        new = list(set(ids) - self._known.keys())
        rows = self._snapshot.thumbnails.find(id_keys(new))
        with_thumbnail = {each for each, row in zip(new, rows, strict=True) if row != ABSENT}
        stored = _stored_rows(self._snapshot, new)
        self._with_thumbnail |= with_thumbnail
        self._known |= stored
        self.found |= with_thumbnail & stored.keys()

    def describe(
        self, content: Content, descriptors: Sequence[Descriptor], whole_only: bool
    ) -> Described:
        picture_id = content.id
        known = self._known.get(picture_id)
        vectors = dict(known.vectors) if known else {}
        missing = [descriptor for descriptor in descriptors if descriptor.key not in vectors]
        if known and not missing and picture_id in self._with_thumbnail:
            return self._from_header(content, known)
        with content.opened() as file:
            facts, picture = file.facts(), file.decode()
            picture.taken = file.metadata.taken()
            picture.truncated |= file.truncated
        if whole_only and picture.truncated:
            raise Unfinished
        self.decoded += 1
        for descriptor in missing:
            vectors = {key: v for key, v in vectors.items() if _name(key) != descriptor.name}
            vectors[descriptor.key] = descriptor.describe(picture)
        if picture_id not in self._with_thumbnail:
            self.thumbnails[picture_id] = thumbnail(picture)
            self._with_thumbnail.add(picture_id)
        taken = seconds(picture.taken) if picture.taken else NOT_TAKEN
        row = self._known[picture_id] = PictureRow(picture.width, picture.height, taken, vectors)
        if missing:
            self.pictures[picture_id] = row
        if picture.truncated:
            self._truncated.add(picture_id)
        return Described(picture.width, picture.height, picture.truncated, file.metadata, facts)

    def _from_header(self, content: Content, known: PictureRow) -> Described:
        size, truncated = (known.width, known.height), content.id in self._truncated
        if metadata := content.header():
            return Described(*size, truncated, metadata, Facts())
        # This machine may lack the decoder.
        with suppress(UnreadablePicture), content.opened() as file:
            facts = file.facts()
            return Described(*size, truncated or file.truncated, file.metadata, facts)
        taken = taken_at(known.taken)
        return Described(*size, truncated, Metadata(container_date=taken), Facts(), False)


def _name(descriptor_key: str) -> str:
    return descriptor_key.partition("@")[0]


def _stored_rows(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, PictureRow]:
    rows = snapshot.pictures.rows_of(ids)
    known = [picture_id for picture_id, row in zip(ids, rows, strict=True) if row != ABSENT]
    return {
        known[position]: PictureRow(
            int(segment["width"][row]),
            int(segment["height"][row]),
            int(segment["taken"][row]),
            {key: segment[key][row] for key in segment.entry.descriptors},
        )
        for segment, positions, own_rows in snapshot.pictures.locate(rows[rows != ABSENT])
        for position, row in zip(positions, own_rows, strict=True)
    }

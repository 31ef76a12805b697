"""Describing the contents that the store does not know yet."""

from collections.abc import Iterable, Sequence

from edgel.descriptors.base import Descriptor
from edgel.images.load import load
from edgel.images.thumbnail import thumbnail
from edgel.store.catalogue import seconds
from edgel.store.keys import id_keys
from edgel.store.rows import NOT_TAKEN, PictureRow
from edgel.store.snapshot import Snapshot
from edgel.store.table import ABSENT


class Unfinished(Exception):
    """A picture that lacks its end, and may yet get it."""


class Describer:
    """Computes only what the store lacks of some contents, and collects it for one commit."""

    def __init__(self, snapshot: Snapshot, ids: Iterable[str]) -> None:
        ids = list(set(ids))
        self.pictures: dict[str, PictureRow] = {}
        self.thumbnails: dict[str, bytes] = {}
        self.decoded = 0
        thumbnail_rows = snapshot.thumbnails.find(id_keys(ids))
        self._with_thumbnail = {
            i for i, row in zip(ids, thumbnail_rows, strict=True) if row != ABSENT
        }
        self._known = _stored_rows(snapshot, ids)
        self.found = self._with_thumbnail & self._known.keys()
        """The contents that the store had already."""

    def describe(
        self, picture_id: str, data: bytes, descriptors: Sequence[Descriptor], whole_only: bool
    ) -> PictureRow:
        known = self._known.get(picture_id)
        vectors = dict(known.vectors) if known else {}
        missing = [descriptor for descriptor in descriptors if descriptor.key not in vectors]
        if known and not missing and picture_id in self._with_thumbnail:
            return known
        picture = load(data)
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
        return row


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

"""Vectors for other programs: those of the library's files, and of any one picture.

All are `float32`. Those that are compared by their cosine have length 1, so that an inner product
gives it; the two papers' histograms keep their values.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.papers.aeh import AEH
from edgel.descriptors.papers.orientation import ORIENTATION
from edgel.descriptors.registry import MODEL_FREE, SECOND_PASS
from edgel.errors import BadInput, EmptyLibrary
from edgel.media.load import load
from edgel.media.thumbnail import thumbnail
from edgel.models import siglip
from edgel.schema.answer import File
from edgel.schema.page import ListRequest
from edgel.schema.vectors import DescribeRequest, Description
from edgel.search.methods.words import tokens_of
from edgel.search.query.encoder import picture_of
from edgel.search.vectors.fusion import unit
from edgel.store.segments.columns import Array
from edgel.store.snapshot import Snapshot
from edgel.store.tables.browsing import FileList
from edgel.store.tables.table import ABSENT

_BY_COSINE = (EMBEDDING, MEANING, LAYOUT, COLOR, EDGES)
DESCRIPTORS = {descriptor.name: descriptor for descriptor in (*_BY_COSINE, ORIENTATION, AEH)}
# A batch of the longest vectors takes 28 MB.
BATCH_FILES = 4096


@dataclass(frozen=True)
class VectorBatch:
    files: list[File]
    vectors: NDArray[np.float32]
    """A row for each file."""

    @property
    def ids(self) -> list[str]:
        return [file.id for file in self.files]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]


class Vectors:
    """One descriptor's vectors of some files, in the order of their paths. It yields batches."""

    def __init__(self, snapshot: Snapshot, descriptor: str, listing: ListRequest) -> None:
        if descriptor not in DESCRIPTORS:
            names = ", ".join(DESCRIPTORS)
            raise BadInput(f"There is no descriptor {descriptor}. Choose from {names}.")
        self._snapshot, self._descriptor = snapshot, DESCRIPTORS[descriptor]
        held = _held_by(snapshot)
        if not held:
            raise EmptyLibrary("The library has no pictures yet.")
        if descriptor not in held:
            names = ", ".join(held)
            raise BadInput(f"No picture has `{descriptor}` yet. The library has {names}.")
        described = snapshot.pictures.having(self._descriptor.key) & snapshot.live
        files = snapshot.held_in(snapshot.pictures, described, parts=False)
        self._list = FileList(snapshot, listing, files)
        self.shape = len(self._list), self._descriptor.size
        """That of all the batches' vectors together."""
        self.missing = len(FileList(snapshot, listing)) - len(self._list)
        """How many files pass the filters but are left out, since they lack the descriptor."""

    def __iter__(self) -> Iterator[VectorBatch]:
        rows = self._list.rows(0, len(self._list))
        for start in range(0, len(rows), BATCH_FILES):
            yield self._batch(rows[start : start + BATCH_FILES])

    def batch(self, offset: int = 0, limit: int | None = None) -> VectorBatch:
        """Some of the files as one batch; by default all of them."""
        if offset < 0 or (limit or 0) < 0:
            raise BadInput("The offset and the limit cannot be negative.")
        return self._batch(
            self._list.rows(offset, self.shape[0] if limit is None else offset + limit)
        )

    def _batch(self, rows: Array) -> VectorBatch:
        files, pictures = self._snapshot.catalogue.files(rows), self._snapshot.pictures
        stored = pictures.take(self._descriptor.key, pictures.rows_of(file.id for file in files))
        return VectorBatch(files, _exported(self._descriptor, stored))


def describe(
    snapshot: Snapshot, request: DescribeRequest, uploads: Mapping[str, bytes]
) -> Description:
    """The vectors that the picture has in the library, or would have if it were indexed."""
    if request.picture is None:
        return _of_words(request)
    names = request.descriptors or _held_by(snapshot) or [d.name for d in MODEL_FREE]
    pictures, vectors, picture = snapshot.pictures, {}, None
    [row] = rows = pictures.rows_of([request.picture])
    for descriptor in (DESCRIPTORS[name] for name in names):
        if row != ABSENT and (snapshot.live & pictures.having(descriptor.key))[row]:
            vector = pictures.take(descriptor.key, rows)
        else:
            picture = picture or picture_of(snapshot, request.picture, uploads)
            # The second pass sees a picture through its thumbnail.
            seen = load(thumbnail(picture)) if descriptor in SECOND_PASS else picture
            vector = descriptor.describe(seen)[None]
        vectors[descriptor.name] = _exported(descriptor, vector)[0].tolist()
    return Description(id=request.picture, vectors=vectors)


def _of_words(request: DescribeRequest) -> Description:
    if not (request.text or "").strip():
        raise BadInput("Give a picture or some words to describe.")
    if set(request.descriptors) - {MEANING.name}:
        raise BadInput(f"Words have only the descriptor `{MEANING.name}`.")
    vector = siglip.embed_text(tokens_of(request.text or ""))
    return Description(id=None, vectors={MEANING.name: vector.tolist()})


def _held_by(snapshot: Snapshot) -> list[str]:
    having = snapshot.pictures.having
    return [name for name, d in DESCRIPTORS.items() if (having(d.key) & snapshot.live).any()]


def _exported(descriptor: Descriptor, stored: Array) -> NDArray[np.float32]:
    vectors = stored.astype(np.float32)
    return unit(vectors) if descriptor in _BY_COSINE else vectors

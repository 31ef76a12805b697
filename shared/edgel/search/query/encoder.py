"""A query's pictures as vectors: read from the store where they can be, or else described."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.registry import SECOND_PASS
from edgel.errors import BadInput, NotFound, UnreadablePicture
from edgel.media.file import Region
from edgel.media.load import load
from edgel.media.picture import Picture
from edgel.schema.query import Query
from edgel.search.query import drawing
from edgel.search.vectors.fusion import Vectors, having, stored_vectors, unit
from edgel.store.originals import opened_original
from edgel.store.segments.columns import Array, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.table import ABSENT
from edgel.text import counted

Uploads = Mapping[str, bytes]
"""The pictures that came with a query, by id."""


@dataclass(frozen=True)
class Examples:
    """Rows of vectors: the query (in each rotation tried), the liked pictures, the unliked ones."""

    vectors: Vectors
    turns: int
    """How many rows are the query itself: 1, or 8 with `any_rotation`."""
    liked: int
    drawn: bool

    @property
    def wanted(self) -> slice:
        """The rows of the query and the liked pictures."""
        return slice(self.turns + self.liked)


class QueryEncoder:
    """Decodes each of a query's pictures at most once, and only if the store does not suffice."""

    def __init__(self, snapshot: Snapshot, query: Query, uploads: Uploads) -> None:
        self.snapshot = snapshot
        self._uploads = uploads
        self._decoded: dict[tuple[str, Region | None], Picture] = {}
        marked = {*query.like, *query.unlike}
        gone = {each for each in marked - uploads.keys() if not len(self.row_of(each))}
        self.query = query.replace(
            like=tuple(each for each in query.like if each not in gone),
            unlike=tuple(each for each in query.unlike if each not in gone),
        )
        """The query, less the marked pictures that have left the library."""
        note = f"Passed over {counted(len(gone), 'marked picture')} that the library no longer has."
        self.notes = [note] if gone else []

    def picture(self) -> Picture:
        """The query's picture, or its region."""
        return self._picture(self._picture_id, self.query.region)

    def larger_picture(self, side: int) -> Picture:
        """`picture` with a longer side of once to twice this, if it has so many pixels."""
        region, small = self.query.region, self.picture()
        scale = min(1, side / max(region[2:] if region else (small.width, small.height)))
        return picture_of(self.snapshot, self._picture_id, self._uploads, region, scale)

    def own_row(self) -> Rows:
        """The query picture's row, if it is whole and in the library."""
        return self.row_of(self.query.picture, self.query.region)

    def row_of(self, picture_id: str | None, region: Region | None = None) -> Rows:
        """A library picture's row, as an array of one or none. A region has none."""
        rows = self.snapshot.pictures.rows_of([picture_id] if picture_id and not region else [])
        rows = rows[rows != ABSENT]
        return rows[self.snapshot.live[rows]]

    def examples(self, descriptors: Sequence[Descriptor], drawn: bool = False) -> Examples:
        query = self.query
        renderings = self.picture().view(drawing.renderings) if drawn else []
        if renderings:
            turns = zip(*map(self._turned, renderings), strict=True)
            rows = [describe_drawing(turn, descriptors) for turn in turns]
        elif drawn and not len(self.own_row()):
            raise BadInput("The sketch is blank. Draw the outline in dark, clear strokes.")
        else:
            rows = [self.vectors(self._picture_id, query.region, descriptors)]
            if query.any_rotation:
                rows += [describe(turn, descriptors) for turn in self._turned(self.picture())[1:]]
        turn_count = len(rows)
        rows += [self.vectors(other, None, descriptors) for other in query.like + query.unlike]
        vectors = {d: np.vstack([row[d] for row in rows]) for d in descriptors}
        return Examples(vectors, turn_count, len(query.like), bool(renderings))

    def example(self, place: int, examples: Examples) -> tuple[str | None, Picture]:
        """The picture behind a row of `examples`, with its id if it is a liked one."""
        if place < examples.turns:
            return None, self._turned(self.picture())[place]
        liked = self.query.like[place - examples.turns]
        return liked, self._picture(liked, None)

    def colors(self) -> Array:
        return self.vectors(self._picture_id, self.query.region, [COLOR])[COLOR].ravel()

    def _turned(self, picture: Picture) -> list[Picture]:
        if not self.query.any_rotation:
            return [picture]
        sides = picture.pixels, picture.pixels[:, ::-1]
        return [Picture(np.rot90(side, turn)) for side in sides for turn in range(4)]

    def vectors(
        self, picture_id: str, region: Region | None, descriptors: Sequence[Descriptor]
    ) -> Vectors:
        """One picture's vectors: from the store if it has them, or else described now."""
        rows = self.row_of(picture_id, region)
        stored = [d for d in descriptors if having(self.snapshot, d)[rows].any()]
        if len(stored) == len(descriptors):
            return stored_vectors(self.snapshot, descriptors, rows)
        picture = self._picture(picture_id, region)
        if picture_id == self.query.picture and not len(rows) and list(descriptors) != [COLOR]:
            _refuse_blank(picture)
        described = describe(picture, [d for d in descriptors if d not in stored])
        return {**stored_vectors(self.snapshot, stored, rows), **described}

    @property
    def _picture_id(self) -> str:
        if self.query.picture is None:
            raise BadInput(f"The method {self.query.method} needs a picture to search with.")
        return self.query.picture

    def _picture(self, picture_id: str, region: Region | None) -> Picture:
        if (picture_id, region) not in self._decoded:
            picture = picture_of(self.snapshot, picture_id, self._uploads, region)
            self._decoded[picture_id, region] = picture
        return self._decoded[picture_id, region]


def picture_of(
    snapshot: Snapshot,
    picture_id: str,
    uploads: Uploads,
    region: Region | None = None,
    scale: float | None = None,
) -> Picture:
    """An upload; or a library picture, from its file if that is unchanged, else its thumbnail."""
    if picture_id in uploads:
        return load(uploads[picture_id], region, scale)
    with suppress(NotFound, UnreadablePicture), opened_original(snapshot, picture_id) as opened:
        file, part = opened
        return file.decode(part._replace(region=region or part.region), scale)
    files = snapshot.files([picture_id])[picture_id]
    row = snapshot.parts.by_id([picture_id]).get(picture_id)
    # A region refers to the whole long picture, and not to its tile.
    shown = row.file_id if row and row.region and region else picture_id
    if not (jpeg := snapshot.jpegs([shown])[0] if files else None):
        raise NotFound("That picture is not in the library.")
    thumbnail, whole = load(jpeg), row or files[0]
    return _part(thumbnail, region, whole.width, whole.height) if region else thumbnail


def describe(picture: Picture, descriptors: Iterable[Descriptor]) -> Vectors:
    return {descriptor: descriptor.describe(picture) for descriptor in descriptors}


def describe_drawing(renderings: Sequence[Picture], descriptors: Iterable[Descriptor]) -> Vectors:
    """The mean over the renderings. SigLIP is slow, and reads outlines best: it gets only those."""
    shown = {d: renderings[:1] if d in SECOND_PASS else renderings for d in descriptors}
    return {d: unit(unit(np.array([*map(d.describe, shown[d])])).sum(0)) for d in shown}


def _part(thumbnail: Picture, region: Region, width: int, height: int) -> Picture:
    x, y, w, h = region
    if x >= width or y >= height:
        raise BadInput(f"The region lies outside the picture, which is {width} × {height}.")
    rows, columns = thumbnail.pixels.shape[:2]
    down = slice(y * rows // height, -(-(y + h) * rows // height))
    across = slice(x * columns // width, -(-(x + w) * columns // width))
    return Picture(thumbnail.pixels[down, across])


def _refuse_blank(picture: Picture) -> None:
    first = picture.pixels[0, 0]
    if all((row == first).all() for row in picture.pixels):
        raise BadInput(
            "The query is blank: it is all one color. Choose a picture or a region that shows "
            "something, or search with the color method."
        )

"""The library as it stood at one commit. It never changes, and threads may share it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from edgel.schema.answer import File
from edgel.schema.filters import Filters
from edgel.schema.lines import Line
from edgel.store.log.state import State, TableName
from edgel.store.memo import Memoizing
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import id_keys
from edgel.store.segments.segment import Segment
from edgel.store.tables.catalogue import Catalogue
from edgel.store.tables.filtering import parts_with_text, passing
from edgel.store.tables.parts import Parts, PartStatus
from edgel.store.tables.pictures import Pictures
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.table import ABSENT, IdTable, PairTable, Table
from edgel.store.tables.text import TextTable

T = TypeVar("T")
NO_FILTERS = Filters()


class Snapshot(Memoizing):
    def __init__(self, state: State, segments: Sequence[Segment]) -> None:
        self.version = state.version
        self.dismissed = state.dismissed
        self.roots = tuple(state.roots)
        self.incomplete = tuple(state.incomplete)
        self.segments = segments
        self.catalogue: Catalogue = Catalogue(s for s in segments if s.entry.table == "files")
        self.thumbnails = IdTable(s for s in segments if s.entry.table == "thumbnails")
        self.text = TextTable(s for s in segments if s.entry.table == "text")
        self.parts = Parts(s for s in segments if s.entry.table == "parts")
        self.vector_tables = _by_topic(segments, "vectors", IdTable)
        self.fact_tables = _by_topic(segments, "facts", IdTable)
        self.pair_tables = _by_topic(segments, "pairs", PairTable)
        self.pictures = Pictures(
            (s for s in segments if s.entry.table == "pictures"), self.vector_tables
        )
        self._last_passing: tuple[Filters, Mask] | None = None
        self._last_allowed: tuple[Filters, RowSet] | None = None

    @property
    def tables(self) -> list[Table]:
        by_topic = (self.vector_tables, self.fact_tables, self.pair_tables)
        others = [table for tables in by_topic for table in tables.values()]
        return [self.catalogue, self.pictures, self.thumbnails, self.text, self.parts, *others]

    def facts(self, topic: str) -> IdTable:
        """What `write_facts` has stored under a topic, if anything."""
        return self.fact_tables.get(topic, IdTable([]))

    def pairs(self, topic: str) -> PairTable:
        """What `write_pairs` has stored under a topic, if anything."""
        return self.pair_tables.get(topic, PairTable([]))

    @cached_property
    def live(self) -> Mask:
        """The rows of `pictures` that searches can find: each file's, and each of its parts'."""
        return self.shown_by(self.catalogue.indexed, self.pictures)

    @cached_property
    def live_set(self) -> RowSet:
        return RowSet(self.pictures, self.live)

    @cached_property
    def one_per_file(self) -> RowSet:
        """The live rows without later parts: a sample in which a long file counts once."""
        if not self.parts.segments:
            return self.live_set
        return RowSet(self.pictures, self.shown_by(self.catalogue.indexed, self.pictures, False))

    def allowed_set(self, filters: Filters) -> RowSet:
        """The live rows of `pictures` with a file that passes the filters."""
        filters = _filters_alone(filters)
        if filters == NO_FILTERS:
            return self.live_set
        if (last := self._last_allowed) is None or last[0] != filters:
            shown = self.shown_by(self.passing(filters), self.pictures)
            if filters.has_text and self.parts.segments:
                shown &= parts_with_text(self, filters.has_text)
            last = self._last_allowed = filters, RowSet(self.pictures, shown)
        return last[1]

    def passing(self, filters: Filters) -> Mask:
        """The indexed rows of `catalogue` that pass the filters."""
        filters = _filters_alone(filters)
        if filters == NO_FILTERS:
            return self.catalogue.indexed
        if (last := self._last_passing) is None or last[0] != filters:
            last = self._last_passing = filters, passing(self, filters)
        return last[1]

    def files(
        self, ids: Iterable[str], filters: Filters = NO_FILTERS, most: int | None = None
    ) -> dict[str, list[File]]:
        """For each picture id, its files that pass the filters, in the order of their paths.

        With `most`, only so many of each picture's files are given. A part has its file's.
        """
        file_ids = {picture_id: picture_id for picture_id in ids}
        file_ids |= {part.id: part.file_id for part in self.parts.by_id(file_ids).values()}
        found: dict[str, list[File]] = {file_id: [] for file_id in file_ids.values()}
        rows = self.catalogue.rows_showing(id_keys(found))
        rows = self.catalogue.first_of_each_picture(rows[self.passing(filters)[rows]], most)
        for file in sorted(self.catalogue.files(rows), key=lambda file: os.fsencode(file.path)):
            found[file.id].append(file)
        return {picture_id: found[file_id] for picture_id, file_id in file_ids.items()}

    def rows_showing(self, keys: Array) -> Rows:
        """The indexed rows of `catalogue` that have one of these pictures or parts."""
        return self.catalogue.rows_showing(self.parts.file_keys(keys))

    @cached_property
    def file_counts(self) -> Rows:
        """For each row of `pictures`, how many indexed files have its content."""
        counts = np.zeros(len(self.pictures), np.intp)
        for span, rows, files_span, files in self.pictures.joins(self.catalogue):
            np.add.at(counts[span], rows[self.catalogue.indexed[files_span][files]], 1)
        return counts * self.pictures.current

    def jpegs(self, ids: Iterable[str]) -> list[bytes | None]:
        """The thumbnail of each picture id, if it has one."""
        rows = self.thumbnails.find(id_keys(ids))
        jpegs = iter(self.thumbnails.take_bytes("jpeg", rows[rows != ABSENT]))
        return [None if row == ABSENT else next(jpegs) for row in rows]

    def lines(self, picture_id: str) -> list[Line]:
        """The picture's lines of text in reading order; none if it has not been read."""
        [row] = self.text.rows_of([picture_id])
        return [] if row == ABSENT else self.text.lines(row)

    def holds(self, ids: Iterable[str]) -> bool:
        """Whether each of these pictures has its features and its thumbnail."""
        keys = id_keys(ids)
        return all((table.find(keys) != ABSENT).all() for table in (self.pictures, self.thumbnails))

    def shown_by(self, files: Mask, table: Table, parts: bool = True) -> Mask:
        """The current rows of a table keyed by id whose content one of `files` has.

        Without `parts`, a file counts only by the picture that has its own id.
        """
        shown = table.among(self.catalogue, files)
        if parts and self.parts.segments and table is not self.parts:
            shown |= table.among(self.parts, self.parts.among(self.catalogue, files))
        return shown & table.current

    def held_in(self, table: Table, rows: Mask, parts: bool = True) -> Mask:
        """The rows of the catalogue whose content, or a part of it, is among `rows` of a table."""
        held = self.catalogue.among(table, rows)
        if parts and self.parts.segments and table is not self.parts:
            held |= self.catalogue.among(self.parts, self.parts.among(table, rows))
        return held

    def has_features(self, *descriptor_keys: str) -> Mask:
        """The files whose own picture has these descriptors and its thumbnail."""
        described = self.held_in(self.pictures, self.pictures.having(*descriptor_keys), parts=False)
        return described & self.held_in(self.thumbnails, self.thumbnails.current, parts=False)

    def parts_lacking(self, *descriptor_keys: str) -> Mask:
        """The rows of `parts` that lack one of these descriptors, a thumbnail or a text layer."""
        whole = self.parts.among(self.pictures, self.pictures.having(*descriptor_keys))
        whole &= self.parts.among(self.thumbnails, self.thumbnails.current)
        has_no_text = self.parts.column("status") == PartStatus.PICTURE
        whole &= has_no_text | self.parts.among(self.text, self.text.current)
        return self.parts.pictured & ~whole


def _by_topic(
    segments: Sequence[Segment], table: TableName, kind: Callable[[list[Segment]], T]
) -> dict[str, T]:
    topics = defaultdict(list)
    for segment in segments:
        if segment.entry.table == table:
            topics[segment.entry.topic].append(segment)
    return {topic: kind(its_segments) for topic, its_segments in topics.items()}


def _filters_alone(options: Filters) -> Filters:
    return NO_FILTERS.replace(**{name: getattr(options, name) for name in Filters.model_fields})

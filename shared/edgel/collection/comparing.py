"""Comparing the pictures of one batch with their candidates."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from edgel.collection.standing import verdict_on
from edgel.collection.verdicts import (
    COPIES,
    DIFFERENT,
    POSTPONED,
    VERSIONS,
    Pair,
    Standing,
    Verdict,
    Verdicts,
    ordered,
)
from edgel.errors import NotFound, UnreadablePicture
from edgel.matching.files.comparison import compare, is_same_shape
from edgel.matching.files.frames import are_two_frames
from edgel.matching.files.original import Original, decode
from edgel.matching.geometry.edits import losses
from edgel.matching.geometry.features import Features
from edgel.media.formats import is_raw_name
from edgel.media.picture import Pixels
from edgel.schema.answer import File
from edgel.store.log.state import SegmentEntry
from edgel.store.snapshot import Snapshot
from edgel.store.tables.rows import NOT_TAKEN, write_pairs
from edgel.store.tables.table import ABSENT
from edgel.store.unchanged import read_unchanged

# Thumbnails are compared at this side, at which copies differ by under 15 levels.
PREVIEW_SIDE, LARGEST_PREVIEW_GAP = 48, 20
# More matches add no picture to a group, and a still scene has no end of them.
ENOUGH_VERSIONS = 3
# Shots this close in time are a burst or a bracket, and not one shot with a corrected clock.
BURST_SECONDS = 60
# About 100 kB each. Neighbouring batches share most of their pictures.
_features = lru_cache(1000)(Features.of_thumbnail)


@dataclass
class _Picture:
    files: list[File]
    thumbnail: bytes
    taken: int

    @property
    def size(self) -> tuple[int, int]:
        return self.files[0].width, self.files[0].height

    @cached_property
    def preview(self) -> Pixels:
        pixels = simplejpeg.decode_jpeg(self.thumbnail)
        return np.asarray(cv2.resize(pixels, (PREVIEW_SIDE,) * 2, interpolation=cv2.INTER_AREA))


class Comparer:
    def __init__(self, snapshot: Snapshot, pairs: Sequence[Pair]) -> None:
        """`pairs` are all that it may be asked about. Those with a picture that left are moot."""
        files = snapshot.files({picture for pair in pairs for picture in pair})
        ids = [p for p, its in files.items() if its and not is_raw_name(os.fsencode(its[0].path))]
        rows = snapshot.pictures.rows_of(ids)
        ids, rows = [*compress(ids, rows != ABSENT)], rows[rows != ABSENT]
        times = snapshot.pictures.take("taken", rows).tolist()
        self._pictures = {
            picture: _Picture(files[picture], thumbnail, taken)
            for picture, thumbnail, taken in zip(ids, snapshot.jpegs(ids), times, strict=True)
            if thumbnail
        }
        self._copies, self._versions = Verdicts(snapshot, COPIES), Verdicts(snapshot, VERSIONS)
        self._copies.fetch(pairs)
        self._versions.fetch(pairs)
        self._postponed: set[Pair] = set()
        # These hold the last pair alone, since a decoded photo is large.
        self._bytes: dict[str, bytes] = {}
        self._originals: dict[str, Original | None] = {}

    def find_source(self, picture: str, candidates: Iterable[str], misses: int) -> None:
        """Compare until one candidate makes the picture spare, the nearest thumbnails first."""
        others = self._comparable(picture, candidates)
        gaps = {p: _preview_gap(self._pictures[picture], self._pictures[p]) for p in others}
        for other in sorted(others, key=gaps.__getitem__):
            if gaps[other] > LARGEST_PREVIEW_GAP or not misses:
                return
            standing, its_standing = self.compare_files(picture, other)
            # Of two equal files, one must go on to look for a better source.
            if standing & Standing.SPARE and (picture < other or not its_standing & Standing.SPARE):
                return
            misses -= not standing

    def find_versions(self, picture: str, candidates: Iterable[str], misses: int) -> None:
        matches = 0
        for other in self._comparable(picture, candidates):
            if self._versions.decide(picture, other, self._version_verdict) == DIFFERENT:
                misses -= 1
            else:
                matches += 1
            if not misses or matches == ENOUGH_VERSIONS:
                return

    def compare_files(self, one: str, other: str) -> Verdict:
        try:
            return self._copies.decide(one, other, self._copy_verdict)
        except (NotFound, UnreadablePicture):
            self.postpone(one, other)
            return DIFFERENT

    def postpone(self, one: str, other: str) -> None:
        self._postponed.add(ordered(one, other))

    def write(self, store: Path) -> list[SegmentEntry]:
        postponed = write_pairs(store, POSTPONED, [*self._postponed], {})
        return self._copies.write(store) + self._versions.write(store) + postponed

    def _comparable(self, picture: str, candidates: Iterable[str]) -> list[str]:
        return [each for each in candidates if {picture, each} <= self._pictures.keys()]

    def _copy_verdict(self, one: str, other: str) -> Verdict:
        originals = self._decoded_pair(one, other)
        return verdict_on(*originals) if originals else DIFFERENT

    def _version_verdict(self, one: str, other: str) -> Verdict:
        first, second = self._pictures[one], self._pictures[other]
        times = first.taken, second.taken
        two_shots = first.size == second.size and times[0] != times[1] and NOT_TAKEN not in times
        if two_shots and self._share_pixels(one, other):
            return 1, 1
        if two_shots and abs(times[0] - times[1]) < BURST_SECONDS:
            return DIFFERENT
        features, its_features = (_features(each.thumbnail, *each.size) for each in (first, second))
        found = losses(features, its_features, same_time=times[0] == times[1] != NOT_TAKEN)
        if found is None or (two_shots and not any(found)):
            return DIFFERENT
        return 1 + found[0], 1 + found[1]

    def _share_pixels(self, one: str, other: str) -> bool:
        first, second = self._pictures[one], self._pictures[other]
        with suppress(NotFound, UnreadablePicture):
            if _preview_gap(first, second) <= LARGEST_PREVIEW_GAP / 4:
                originals = self._decoded_pair(one, other)
                return bool(originals and (found := compare(*originals)) and found.lesser)
        return first.thumbnail == second.thumbnail

    def _decoded_pair(self, one: str, other: str) -> tuple[Original, Original] | None:
        """None if they cannot be copies. Raises if that cannot be told now."""
        pictures = self._pictures
        if not self._comparable(one, [other]) or _look_like_frames(pictures[one], pictures[other]):
            return None
        self._bytes = {
            each: self._bytes.get(each) or read_unchanged(pictures[each].files)
            for each in (one, other)
        }
        if are_two_frames(*self._bytes.values()):
            return None
        self._originals = {p: file for p, file in self._originals.items() if p in (one, other)}
        for each in self._bytes.keys() - self._originals.keys():
            self._originals[each] = decode(self._bytes[each])
        first, second = self._originals[one], self._originals[other]
        return (first, second) if first and second else None


def _preview_gap(one: _Picture, other: _Picture) -> float:
    turns = [0] if is_same_shape(one.size, other.size) else [1, 3]
    views = (np.ascontiguousarray(np.rot90(other.preview, turn)) for turn in turns)
    return min(cv2.norm(one.preview, view) for view in views) / one.preview.size**0.5


def _look_like_frames(one: _Picture, other: _Picture) -> bool:
    """Outside JPEG, a copy in the same size and format has the same pixels, or fewer bytes."""
    file, its_file = one.files[0], other.files[0]
    suffix, its_suffix = (Path(each.path).suffix.lower() for each in (file, its_file))
    return (
        suffix == its_suffix
        and suffix in (".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic")
        and one.size == other.size
        and min(file.size, its_file.size) > 0.85 * max(file.size, its_file.size)
        and one.thumbnail != other.thumbnail
    )

"""A segment's file, of which every byte is checked before it is first used.

The log has the SHA-256 of the whole file, which is too slow to compute for one search of a large
store. So a large file also has a derived hash of each block, and a read checks only its own blocks.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from edgel.store.disk import Damaged, checksum, reading
from edgel.store.log.state import SegmentEntry
from edgel.store.segments.columns import Array, Mask, Rows, map_columns, map_file, slices_of
from edgel.store.segments.derived import derived_path, read_derived, write_derived

# Smaller blocks waste less on scattered rows; larger ones make a whole column quicker to check.
_BLOCK_BITS = 14
BLOCK_BYTES = 1 << _BLOCK_BITS
# Up to this size, checking everything at once costs less than keeping track of blocks.
SMALL_BYTES = 256 << 10
# The structure is what HDF5 reads to find the datasets. It is checked before HDF5 sees it.
_BLOCK = np.dtype([("hash", "<u8"), ("structure", "?")])
# A ragged row ends at the next row's offset, so its run of offsets is one longer.
_NEXT = np.array([[0], [1]])


class CheckedFile:
    """Reading damaged values raises `Damaged`.

    `file[column]` checks the whole column, once; `take` checks only what it reads.
    """

    def __init__(self, store: Path, entry: SegmentEntry) -> None:
        self.path = store / entry.name
        blocks = read_derived(_blocks_path(store, entry)) if entry.size > SMALL_BYTES else None
        try:
            with reading(self.path):
                self._stamp = _stamp(self.path)
                self._data = map_file(self.path)
                whole = len(self._data) == entry.size
                if not whole or (blocks is None and not is_intact(store, entry)):
                    raise Damaged("segment", self.path)
                self._unchecked = np.full(-(-entry.size // BLOCK_BYTES), blocks is not None)
                if blocks is not None:
                    self._hashes = blocks["hash"]
                    self._check(np.flatnonzero(blocks["structure"]).tolist())
                self._datasets = map_columns(self.path, self._data)
                if blocks is None:
                    keep_block_hashes(store, entry)
        except FileNotFoundError as error:
            raise Damaged("segment", self.path) from error
        self._columns = dict(self._datasets)
        self._unchecked_columns = set(self._datasets) if self._unchecked.any() else set()

    def __getitem__(self, column: str) -> Array:
        if column in self._unchecked_columns:
            self._check_column(column)
        return self._columns[column]

    def take(self, column: str, rows: Rows) -> Array:
        if self._is_checked_in_parts(column):
            self._check_rows(column, rows)
        return self._columns[column].take(rows, axis=0)

    def take_bytes(self, column: str, rows: Rows) -> list[bytes]:
        return self.take_lists([column], rows)[column]

    def take_lists(self, columns: Sequence[str], rows: Rows) -> dict[str, list[Any]]:
        """Python values, and bytes from a ragged column.

        The columns are checked together, since for a few rows a check costs more than the read.
        """
        ragged = {name: f"{name}_offsets" for name in columns if f"{name}_offsets" in self._columns}
        plain = [name for name in columns if name not in ragged]
        ends = np.array([rows, rows + 1])
        self._check_runs(dict.fromkeys(plain, ends) | dict.fromkeys(ragged.values(), ends + _NEXT))
        runs = {name: self._columns[offsets].take(ends) for name, offsets in ragged.items()}
        self._check_runs(runs)
        values = {name: self._columns[name].take(rows, axis=0).tolist() for name in plain}
        return values | {name: slices_of(self._columns[name], *runs[name]) for name in ragged}

    def was_overwritten(self) -> bool:
        """Whether the file has changed under its memory mapping. Deleting it does not count."""
        try:
            return _stamp(self.path) != self._stamp
        except OSError:
            return False

    def sound_rows(self) -> Mask:
        """The rows that touch no damaged block, and so can still be read."""
        unchecked = np.flatnonzero(self._unchecked).tolist()
        self._unchecked[[block for block in unchecked if self._is_sound(block)]] = False
        damaged_before = np.cumsum([0, *self._unchecked])
        rows = np.arange(len(self._datasets["prefix"]))

        def keep_sound(name: str, starts: Rows, stops: Rows) -> Rows:
            first, last = self._blocks_of({name: np.array([starts, stops])})
            return rows[damaged_before[last + 1] == damaged_before[first]]

        for name in self._datasets:
            if (offsets := self._datasets.get(f"{name}_offsets")) is not None:
                rows = keep_sound(f"{name}_offsets", rows, rows + 2)
                rows = keep_sound(name, offsets[rows], offsets[rows + 1])
            else:
                rows = keep_sound(name, rows, rows + 1)
        return np.isin(np.arange(len(self._datasets["prefix"])), rows)

    @cached_property
    def _layouts(self) -> dict[str, tuple[int, int]]:
        """Where each column starts in the file, and the bytes of one row."""
        columns = self._datasets.items()
        return {name: (_offset(column, self._data), column.strides[0]) for name, column in columns}

    def _is_checked_in_parts(self, column: str) -> bool:
        """Whether the caller must check the rows that it reads. A small column is checked now."""
        if column in self._unchecked_columns and self._columns[column].nbytes <= SMALL_BYTES:
            self._check_column(column)
        return column in self._unchecked_columns

    def _check_column(self, name: str) -> None:
        start, size = self._layouts[name][0], self._datasets[name].nbytes
        first, stop = start // BLOCK_BYTES, -(-(start + size) // BLOCK_BYTES)
        self._check((first + np.flatnonzero(self._unchecked[first:stop])).tolist())
        self._unchecked_columns.discard(name)

    def _check_rows(self, name: str, rows: Rows) -> None:
        """`_check_runs` for single rows. It is three times as quick once they have been checked."""
        offset, step = self._layouts[name]
        starts = rows * step + offset
        blocks = np.concatenate([starts, starts + (step - 1)]) >> _BLOCK_BITS
        if step > BLOCK_BYTES or np.count_nonzero(self._unchecked.take(blocks)):
            self._check_runs({name: np.array([rows, rows + 1])})

    def _check_runs(self, runs: Mapping[str, Rows]) -> None:
        """For each column, the starts and the stops of equally many runs of its rows."""
        if not (due := {n: each for n, each in runs.items() if self._is_checked_in_parts(n)}):
            return
        first, last = self._blocks_of(due)
        for step in range(int((last - first).max(initial=-1)) + 1):
            blocks = np.minimum(first + step, last) if step else first
            if len(unchecked := blocks[self._unchecked[blocks]]):
                self._check(set(unchecked.tolist()))

    def _blocks_of(self, runs: Mapping[str, Rows]) -> tuple[Rows, Rows]:
        """The first and the last block of each run, column after column."""
        offsets, steps = np.array([self._layouts[name] for name in runs]).T[:, :, None, None]
        places = np.array([*runs.values()]) * steps + offsets
        return places[:, 0].ravel() >> _BLOCK_BITS, (places[:, 1].ravel() - 1) >> _BLOCK_BITS

    def _check(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            if not self._is_sound(block):
                raise Damaged("segment", self.path)
            self._unchecked[block] = False

    def _is_sound(self, block: int) -> bool:
        return bool(_hash(self._data, block) == self._hashes.item(block))


def is_intact(store: Path, entry: SegmentEntry) -> bool:
    try:
        with reading(store / entry.name):
            return checksum(store / entry.name) == entry.sha256
    except FileNotFoundError:
        return False


def keep_block_hashes(store: Path, entry: SegmentEntry) -> None:
    """Store the block hashes of a file that has just been written or verified."""
    if entry.size <= SMALL_BYTES:
        return
    data = map_file(store / entry.name)
    blocks = np.ones(-(-entry.size // BLOCK_BYTES), _BLOCK)
    blocks["hash"] = np.fromiter((_hash(data, block) for block in range(len(blocks))), np.uint64)
    for column in map_columns(store / entry.name, data).values():
        start = _offset(column, data)
        blocks["structure"][-(-start // BLOCK_BYTES) : (start + column.nbytes) // BLOCK_BYTES] = 0
    write_derived(store, _blocks_path(store, entry), blocks)


def _blocks_path(store: Path, entry: SegmentEntry) -> Path:
    return derived_path(store, entry.name, f"blocks{BLOCK_BYTES}")


def _hash(data: memoryview, block: int) -> int:
    return xxh3_64_intdigest(data[block * BLOCK_BYTES : (block + 1) * BLOCK_BYTES])


def _offset(column: Array, data: memoryview) -> int:
    return column.ctypes.data - np.frombuffer(data, np.uint8).ctypes.data


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns

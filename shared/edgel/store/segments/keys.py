"""Hashes as keys, and sorted indexes over them."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from edgel.store.segments.columns import Array, Rows, Values, ragged

ID_BYTES = 32
PATH_KEY_BYTES = 16


def id_keys(ids: Iterable[str]) -> Array:
    """Picture ids as `uint8[n, 32]`."""
    return np.frombuffer(bytes.fromhex("".join(ids)), np.uint8).reshape(-1, ID_BYTES)


def hex_ids(keys: Array) -> list[str]:
    digits, step = keys.tobytes().hex(), 2 * ID_BYTES
    return [digits[start : start + step] for start in range(0, len(digits), step)]


def path_keys(paths: Iterable[bytes]) -> Array:
    """The hashes of absolute paths, as `uint8[n, 16]`."""
    digests = b"".join([hashlib.blake2s(path).digest()[:PATH_KEY_BYTES] for path in paths])
    return np.frombuffer(digests, np.uint8).reshape(-1, PATH_KEY_BYTES)


def pair_keys(ids: Array, other_ids: Array) -> Array:
    """The hashes of ordered pairs of picture ids, as `uint8[n, 16]`."""
    return path_keys(map(bytes, np.hstack([ids, other_ids])))


def distinct_rows(keys: Array) -> Rows:
    """The first row of each distinct key, in the order of the keys."""
    return np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]


def prefixes(keys: Array) -> Array:
    """Each key's first eight bytes as a number, which is much quicker to search by."""
    return np.ascontiguousarray(keys[:, :8]).view(">u8").ravel().astype(np.uint64)


@dataclass(frozen=True)
class KeyIndex:
    keys: Array
    sorted_prefixes: Array
    order: Rows | None = None
    """The row of each sorted prefix; None when the rows themselves are sorted."""

    @classmethod
    def of(cls, keys: Array) -> "KeyIndex":
        numbers = prefixes(keys)
        order = np.argsort(numbers, kind="stable")
        return cls(keys, numbers[order], order)

    def join(self, other: "KeyIndex") -> tuple[Rows, Rows]:
        """Every pair of rows with equal keys, at a cost set by the smaller side."""
        if len(other.keys) < len(self.keys):
            theirs, mine = other.join(self)
            return mine, theirs
        first = other.sorted_prefixes.searchsorted(self.sorted_prefixes)
        [found] = (other.sorted_prefixes.take(first, mode="clip") == self.sorted_prefixes).nonzero()
        if not len(found):
            return found, found
        first = first[found]
        runs = other.sorted_prefixes.searchsorted(self.sorted_prefixes[found], "right") - first
        mine = self._rows(found.repeat(runs))
        theirs = other._rows((first - runs.cumsum() + runs).repeat(runs) + np.arange(len(mine)))
        equal = _as_words(self.keys).take(mine, 0) == _as_words(other.keys).take(theirs, 0)
        return (mine, theirs) if equal.all() else (mine[equal.all(1)], theirs[equal.all(1)])

    def _rows(self, positions: Rows) -> Rows:
        return positions if self.order is None else self.order[positions]


def sorted_by(key_column: str, columns: Mapping[str, Values]) -> dict[str, Array]:
    """The columns as a segment holds them: the first row of each key, in the order of the keys."""
    keys = np.asarray(columns[key_column])
    rows = distinct_rows(keys)
    laid_out: dict[str, Array] = {}
    for name, values in {key_column: keys, "prefix": prefixes(keys), **columns}.items():
        if isinstance(values, list):
            laid_out |= ragged(name, [values[row] for row in rows.tolist()])
        else:
            laid_out[name] = values[rows]
    return laid_out


def sorted_by_path(paths: list[bytes], columns: Mapping[str, Values]) -> dict[str, Array]:
    """Likewise for a segment of `files`, with the columns that follow from its paths and ids."""
    folders = map(os.path.dirname, paths)
    keys = {"path_key": path_keys(paths), "folder_key": prefixes(path_keys(folders))}
    files = sorted_by("path_key", {**columns, **keys, "path": paths})
    return files | id_index_columns(files["id"])


def id_index_columns(ids: Array) -> dict[str, Array]:
    """The columns by which a segment of `files` is searched for picture ids."""
    index = KeyIndex.of(ids)
    return {"id_prefix": index.sorted_prefixes, "id_order": np.asarray(index.order)}


def _as_words(keys: Array) -> Array:
    return np.ascontiguousarray(keys).view(np.uint64)

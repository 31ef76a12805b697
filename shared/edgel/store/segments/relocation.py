"""Uploads and samples lie inside the store, so their paths follow it when it moves.

Whatever records a path also records the store's `home` at the time. A reader that finds the store
elsewhere puts the new place at the start of the paths in the store's own folders.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from edgel.store.segments.columns import Array, Values, unragged
from edgel.store.segments.keys import sorted_by_path

# Format 1 numbered the folders for uploads.
OWN_FOLDER = re.compile(r"uploads(-\d+)?|samples")


def is_own(path: str, home: str | Path) -> bool:
    """Whether a path lies in the uploads or samples of a store at `home`."""
    start = f"{home}{os.sep}"
    first = path[len(start) :].partition(os.sep)[0]
    return path.startswith(start) and bool(OWN_FOLDER.fullmatch(first))


def relocated(value: Any, home: str, store: Path) -> Any:
    """A path, or all the paths in a record's plain data, moved from `home` to `store`."""
    if isinstance(value, str):
        return f"{store}{value[len(home) :]}" if is_own(value, home) else value
    if isinstance(value, list | tuple):
        return [relocated(each, home, store) for each in value]
    if isinstance(value, dict):
        return {relocated(k, home, store): relocated(v, home, store) for k, v in value.items()}
    return value


def relocated_files(columns: Mapping[str, Array], home: str, store: Path) -> dict[str, Array]:
    """The columns of a segment of `files`, moved likewise, and sorted by their new keys."""
    rows = np.argsort(-columns["generation"], kind="stable")  # Of two equal paths the first stays.
    paths = map(os.fsdecode, unragged(columns, "path", rows))
    others: dict[str, Values] = {
        name: unragged(columns, name, rows) if f"{name}_offsets" in columns else column[rows]
        for name, column in columns.items()
        if name not in ("path", "prefix") and not name.endswith("_offsets")
    }
    return sorted_by_path([os.fsencode(relocated(path, home, store)) for path in paths], others)

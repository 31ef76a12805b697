"""The table of the lines of text in each picture."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np

from edgel.schema.lines import Line
from edgel.store.log.state import SegmentEntry
from edgel.store.segments.columns import Values
from edgel.store.segments.keys import id_keys
from edgel.store.tables.rows import write_rows
from edgel.store.tables.table import ABSENT, IdTable

_BOX = np.dtype(("<f4", 4))


class Origin(IntEnum):
    """How a row came about."""

    TEXT_LAYER = 0
    READ = 1
    SKIPPED = 2
    """A photo that is unlikely to hold text, and was not opened."""
    FAILED = 3
    PARTLY_READ = 4
    """The text layer of a page whose pictures await the text pass."""


class TextTable(IdTable):
    def origin(self, picture_id: str) -> Origin | None:
        rows = self.rows_of([picture_id])
        return None if rows[0] == ABSENT else Origin(self.take("origin", rows)[0])

    def lines(self, row: int) -> list[Line]:
        [text], [boxes] = (self.take_bytes(name, np.array([row])) for name in ("lines", "boxes"))
        corners = np.frombuffer(boxes, _BOX).tolist()
        # Without boxes, the one empty string that `split` gives is dropped.
        pairs = zip(text.decode().split("\n"), corners, strict=False)
        return [Line(line, tuple(box)) for line, box in pairs]


def write_text(
    store: Path,
    lines: Mapping[str, Sequence[Line]],
    origins: Mapping[str, Origin] | None = None,
    recognizer: int = 0,
) -> list[SegmentEntry]:
    """A row for each picture id, with its lines in reading order. By default, of a text layer."""
    # A text layer may hold line breaks and lone surrogates.
    texts = ["\n".join(" ".join(line.text.split()) for line in each) for each in lines.values()]
    boxes = [np.array([line.box for line in each], _BOX.base) for each in lines.values()]
    columns: dict[str, Values] = {
        "id": id_keys(lines),
        "origin": np.array([(origins or {}).get(i, Origin.TEXT_LAYER) for i in lines], np.uint8),
        "recognizer": np.full(len(lines), recognizer, np.uint32),
        "lines": [text.encode(errors="replace") for text in texts],
        "boxes": [each.tobytes() for each in boxes],
    }
    return write_rows(store, "text", columns)

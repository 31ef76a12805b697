"""Reading the text of one picture of the library, from its original."""

from collections.abc import Callable

import numpy as np

from edgel.errors import NotFound
from edgel.media.file import MediaFile, Part, Region
from edgel.media.picture import Pixels
from edgel.ocr.reader import read_lines
from edgel.schema.lines import Line
from edgel.store.originals import file_and_part, opened_original
from edgel.store.snapshot import Snapshot
from edgel.store.unchanged import unchanged_files_of
from edgel.text_index.tokens import squeezed


def read_text(
    snapshot: Snapshot, picture_id: str, effort: int, alive: Callable[[], None] = lambda: None
) -> list[Line]:
    """Raises `NotFound` if no file has the picture now, or it changed while it was read."""
    with opened_original(snapshot, picture_id) as (file, part):
        try:
            if not (layer := file.text_layer(part)):
                return _read(file, part, (0, 0, *file.size_of(part)), effort, alive)
            file.draws_text_layer, area = False, file.pictures_on(part)
            lines = _read(file, part, area, effort, alive) if area else []
            # Some scanners put the text that they have recognized behind the picture.
            known = squeezed(" ".join(line.text for line in layer))
            return layer + [line for line in lines if squeezed(line.text) not in known]
        finally:
            file_id, _ = file_and_part(snapshot, picture_id)
            if not any(unchanged_files_of(snapshot.catalogue, file_id)):
                raise NotFound("The file has changed.")


def _read(
    file: MediaFile, part: Part, area: Region, effort: int, alive: Callable[[], None]
) -> list[Line]:
    """The boxes are fractions of the whole part."""

    def decode(region: Region, scale: float) -> Pixels:
        x, y, width, height = region
        within = part._replace(region=(area[0] + x, area[1] + y, width, height))
        return file.decode(within, scale).pixels

    x, y, width, height = np.divide(area, 2 * file.size_of(part)).tolist()
    return [
        Line(text, (x + left * width, y + top * height, across * width, down * height))
        for text, (left, top, across, down) in read_lines(area[2:], decode, effort, alive)
    ]

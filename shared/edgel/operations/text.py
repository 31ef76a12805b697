"""The part of the Python API that gives a picture's text."""

import os

from edgel.errors import NotFound
from edgel.operations.browsing import Browsing
from edgel.paths import PathLike, spelled_as_in
from edgel.picture_input import is_id
from edgel.schema.picture_text import PictureText, TextLine, TextState
from edgel.store.segments.keys import hex_ids
from edgel.store.tables.parts import PartRow, PartStatus
from edgel.store.tables.text import Origin

# A file has the first of these states that one of its pages or frames has.
_STATES: dict[Origin | None, TextState] = {
    None: "unread",
    Origin.PARTLY_READ: "unread",
    Origin.FAILED: "failed",
    Origin.READ: "read",
    Origin.TEXT_LAYER: "read",
    Origin.SKIPPED: "skipped",
}


class Text(Browsing):
    def text(self, picture: PathLike, page: int | None = None) -> PictureText:
        """The text that indexing found in a file, given by id or path; or in one of its pages."""
        [file] = self.files(self._id_of(picture), most=1)
        snapshot = self.store.snapshot()
        whole = PartRow(file.id, file.id, 0, PartStatus.PICTURE, file.width, file.height)
        # A long picture is read whole, and not by its tiles.
        parts = [part for part in snapshot.parts.of_file(file.id) if not part.region] or [whole]
        if page is not None:
            if not 1 <= page <= (file.pages or 1):
                raise NotFound(f"{file.path} has no page {page}.")
            parts = [part for part in parts if (part.page or 1) == page]
        lines = [
            TextLine(text=text.text, box=text.box_in(p.width, p.height), page=p.page, time=p.time)
            for p in parts
            for text in snapshot.lines(p.id)
        ]
        origins = {snapshot.text.origin(part.id) for part in parts}
        if len(parts) < (1 if page else file.pages or 1):  # Some pages are not extracted.
            origins.add(None)
        state = next(state for origin, state in _STATES.items() if origin in origins)
        return PictureText(id=file.id, state=state, lines=lines)

    def _id_of(self, picture: PathLike) -> str:
        if isinstance(picture, str) and is_id(picture):
            return picture
        state, snapshot = self.store.state_and_snapshot()
        catalogue, path = snapshot.catalogue, spelled_as_in(state.roots, picture)
        if not len(rows := catalogue.indexed_at([os.fsencode(path)])):
            raise NotFound(f"{path} is not one of the library's files.")
        return hex_ids(catalogue.take("id", rows))[0]

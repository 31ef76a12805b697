"""The part of the Python API that lists files and labels, and gives pictures and vectors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from edgel.errors import BadInput, NotFound
from edgel.operations.gathering import Gathering
from edgel.operations.query_input import QueryInput, Words, picture_or_words
from edgel.paths import PathLike
from edgel.picture_input import identify, is_id
from edgel.runners import read_tasks
from edgel.schema.answer import File, FilePart
from edgel.schema.facts import LabelCount
from edgel.schema.filters import FilterArguments
from edgel.schema.page import ListRequest, Order, Page
from edgel.schema.vectors import DescribeRequest
from edgel.store.tables import label_counts
from edgel.store.tables.browsing import FileList
from edgel.store.unchanged import unchanged_files_of

if TYPE_CHECKING:
    from edgel.collection.vectors import Vectors


class Browsing(Gathering):
    def browse(
        self,
        folder: PathLike | None = None,
        offset: int = 0,
        limit: int = 200,
        *,
        order: Order = "path",
        reverse: bool = False,
        distinct: bool = False,
        **filters: Unpack[FilterArguments],
    ) -> Page:
        """A page of the pictures in a folder and under it; with no folder, of all of them."""
        if offset < 0 or limit < 0:
            raise BadInput("The offset and the limit cannot be negative.")
        listing = self._listing(filters, folder, order=order, reverse=reverse, distinct=distinct)
        state, snapshot = self.store.state_and_snapshot()
        return FileList(snapshot, listing).page(state.roots, offset, limit)

    def list_files(
        self,
        *,
        order: Order = "path",
        reverse: bool = False,
        distinct: bool = False,
        copy_to: PathLike | None = None,
        link_to: PathLike | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Iterator[File]:
        """Every file that passes the filters, as the library stands at this call."""
        listing = self._listing(filters, order=order, reverse=reverse, distinct=distinct)
        files = FileList(self.store.snapshot(), listing)
        self._gatherer_if_asked(copy_to, link_to)(files)
        return iter(files)

    def suggest(self, typed: str, most: int = 10) -> list[LabelCount]:
        """The library's places, keywords, people and cameras with a word that begins so."""
        return label_counts.suggestions(self.store.snapshot(), typed, most)

    def places(self, **filters: Unpack[FilterArguments]) -> list[LabelCount]:
        """The towns, regions and countries of the files that pass the filters."""
        return label_counts.places(self.store.snapshot(), self._listing(filters))

    def months(self, **filters: Unpack[FilterArguments]) -> list[LabelCount]:
        """The months of the files that pass the filters, the latest first."""
        return label_counts.months(self.store.snapshot(), self._listing(filters))

    def vectors(
        self, descriptor: str = "embedding", **filters: Unpack[FilterArguments]
    ) -> "Vectors":
        """One descriptor's vectors of the files that pass the filters, a batch at a time."""
        from edgel.collection.vectors import Vectors

        listing = self._listing(filters)
        return Vectors(self.store.snapshot(), descriptor, listing)

    def describe(
        self, image: "QueryInput | None" = None, *descriptors: str, text: str | None = None
    ) -> dict[str, NDArray[np.float32]]:
        """Any picture's vectors, as `vectors` gives them. By default, all that the library has.

        Words, given as in `search`, have the one vector `meaning`.
        """
        if image is not None and text is not None:
            raise BadInput("Give a picture or some words to describe, not both.")
        uploads: dict[str, bytes] = {}
        fields: dict[str, object] = {"text": text, "descriptors": descriptors}
        if isinstance(image := picture_or_words(image), Words):
            fields["text"] = image.text
        elif image is not None:
            fields["picture"] = identify(image, uploads)
        request = DescribeRequest.checked(fields)
        found = self.runner.ask(self.store, read_tasks.DESCRIBE, request, uploads)
        return {name: np.array(vector, np.float32) for name, vector in found.vectors.items()}

    def files(self, picture_id: str, most: int | None = None) -> list[File]:
        """The files that have this content, or the first `most` of them."""
        ids = [picture_id] if is_id(picture_id) else []
        if files := self.store.snapshot().files(ids, most=most).get(picture_id):
            return files
        raise NotFound("That picture is not in the library.")

    def unchanged_files(self, picture_id: str) -> Iterator[File]:
        """The files that have this content on disk now. Each is checked when it is reached."""
        [file] = self.files(picture_id, most=1)
        return unchanged_files_of(self.store.snapshot().catalogue, file.id)

    def parts(self, picture_id: str) -> list[FilePart]:
        """The indexed frames of a video or pages of a document, in order. A photo has none."""
        [file] = self.files(picture_id, most=1)
        parts = self.store.snapshot().parts.of_file(file.id)
        return [part.as_record() for part in parts if not part.region]

    def part(self, picture_id: str) -> FilePart | None:
        """The frame, page or tile that has this id. A photo's id gives None."""
        self.files(picture_id, most=1)
        row = self.store.snapshot().parts.by_id([picture_id]).get(picture_id)
        return row.as_record() if row else None

    def thumbnail(self, picture_id: str) -> bytes:
        """A small JPEG, which is there even when the file's folder is offline."""
        self.files(picture_id, most=1)
        if jpeg := self.store.snapshot().jpegs([picture_id])[0]:
            return jpeg
        raise NotFound("That picture has no thumbnail. Run `edgel verify --repair`.")

    def preview(self, picture_id: str, side: int = 2048, file: File | None = None) -> bytes:
        """A large upright JPEG of a picture, frame or page, from its original or from `file`."""
        from edgel.store.originals import preview_of

        files = [file] if file else self.unchanged_files(picture_id)
        return preview_of(self.store.snapshot(), picture_id, side, files)

    def _listing(
        self, filters: FilterArguments, folder: PathLike | None = None, **options: object
    ) -> ListRequest:
        known = None if folder is None else self._known_folders(folder)[0]
        fields = {"folder": known, **options}
        return ListRequest.checked(self._with_known_folders(filters) | fields)

"""Vectors for other programs."""

import hashlib

from flask import Response, jsonify

from edgel.schema.answer import File
from edgel.schema.filters import Filters
from edgel.schema.record import Record
from edgel.schema.vectors import Description, DescriptorName
from edgel_web.api.forms import InFolders, Paging, UploadedFile
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Vectors")

# A number as a Python object in two lists, and as JSON.
_NUMBER_BYTES = 100


class VectorsQuery(InFolders, Filters, Paging):
    descriptor: DescriptorName = "embedding"
    """`embedding` is DINOv2's vector, and `meaning` is SigLIP's."""


class VectorsPage(Record):
    total: int
    """How many files pass the filters and have the descriptor."""
    missing: int
    """How many more pass the filters, but lack the descriptor."""
    files: list[File]
    vectors: list[list[float]]
    """One for each of the files."""


class DescribeForm(Record):
    image: UploadedFile | None = None
    """A picture file."""
    text: str | None = None
    """In place of `image`: words. Their one vector is `meaning`."""
    descriptor: tuple[DescriptorName, ...] = ()
    """Repeat it for several. By default, each that some picture of the library has."""


@routes.get("/vectors", gives=VectorsPage)
def vectors(asked: VectorsQuery) -> Response:
    """Get one descriptor's vectors of the files that pass the filters, ordered by path."""
    filters = {name: getattr(asked, name) for name in Filters.model_fields}
    found = site().library.vectors(asked.descriptor, **filters)
    total, size = found.shape
    with site().queries.turn(min(asked.limit, total) * size * _NUMBER_BYTES):
        batch = found.batch(asked.offset, asked.limit)
        rows = batch.vectors.tolist()
        page = VectorsPage(total=total, missing=found.missing, files=batch.files, vectors=rows)
        return jsonify(page.model_dump())  # Within the turn, since this takes the most memory.


@routes.post("/describe", body="files")
def describe(form: DescribeForm) -> Description:
    """Get the vectors of any picture, or of words, to compare with the library's."""
    with site().queries.turn(form.image.size if form.image else 0):
        data = form.image.read() if form.image else None
        found = site().library.describe(data, *form.descriptor, text=form.text)
    vectors = {name: vector.tolist() for name, vector in found.items()}
    return Description(id=hashlib.sha256(data).hexdigest() if data else None, vectors=vectors)

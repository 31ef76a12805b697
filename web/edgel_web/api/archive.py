"""Downloading many files at once."""

from typing import Annotated

from flask import Response
from pydantic import BeforeValidator, Field

from edgel.schema.query import PictureId
from edgel.schema.record import Record
from edgel_web.routes import Routes, download
from edgel_web.site import site

routes = Routes("Downloads")

# As many as fit in a request's body.
MOST_ZIPPED = 7000


def _split(fields: object) -> object:
    if isinstance(fields, list) and all(isinstance(each, str) for each in fields):
        return " ".join(fields).replace(",", " ").split()
    return fields


class ZipForm(Record):
    id: Annotated[tuple[PictureId, ...], BeforeValidator(_split)] = Field(
        min_length=1, max_length=MOST_ZIPPED
    )
    """A file's id. Repeat it for several; one field holds up to 100, parted by spaces."""
    check: bool = False
    """Send no zip: only answer 204 if there would be one."""


@routes.post("/pictures/zip", body="form", gives="application/zip")
def download_zip(form: ZipForm) -> Response:
    """Get files, with their sidecars and clips, as one zip file.

    Identical files come once. `left-out.txt` in it names those that cannot be read.
    """
    if form.check:
        site().library.require_zippable(form.id, site().folders.may_serve)
        return Response(status=204)
    chunks = site().library.zipped(form.id, site().folders.may_serve)
    return download("edgel-pictures.zip", "application/zip", chunks)

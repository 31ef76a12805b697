"""The library's pictures: browsing, adding, thumbnails and originals."""

import os
from contextlib import suppress
from urllib.parse import quote

from apiflask import FileSchema
from flask import Response, send_file
from pydantic import Field

from edgel.errors import NotFound
from edgel.images.formats import format_of
from edgel.schema.answer import File
from edgel.schema.job import Job
from edgel.schema.page import Listing, Page
from edgel.schema.record import Record
from edgel.text import printable
from edgel_web.api.forms import InFolders, UploadedFile
from edgel_web.api.jobs import Accepted, accepted
from edgel_web.api.paging import Paging
from edgel_web.routes import api_routes
from edgel_web.site import site

routes = api_routes("Pictures")

_SHOWN_BY_BROWSERS = {"JPEG", "PNG", "GIF", "WEBP", "BMP", "AVIF", "HEIF", "JXL", "TIFF"}
_FOR_EVER = {"Cache-Control": "private, max-age=31536000, immutable"}


class Browsing(InFolders, Listing, Paging):
    """Which pictures to list, and which page of them."""


class Files(Record):
    files: list[File]


class Additions(Record):
    image: tuple[UploadedFile, ...] = Field(min_length=1)
    """A picture file. Repeat it for several."""


@routes.get("/pictures")
@routes.input(Browsing, location="query", arg_name="asked")
@routes.output(Page)
def browse(asked: Browsing) -> Page:
    """List the pictures in a folder and under it, with its subfolders.

    It takes the filters of a search. `total` and the subfolders count the files that pass them.
    """
    return site().library.browse(**dict(asked))


@routes.post("/pictures")
@routes.input(Additions, location="files", arg_name="form")
@routes.output(Job, status_code=202)
def add(form: Additions) -> Accepted:
    """Add pictures by upload.

    They are kept in the folder `uploads` in the store.
    """
    files = [(file.name, file.read()) for file in form.image]
    return accepted(site().library.add(files, site().folders.model))


@routes.post("/pictures/samples")
@routes.output(Job, status_code=202)
def add_samples() -> Accepted:
    """Add a few dozen drawn pictures to try Edgel on."""
    return accepted(site().library.add_samples(site().folders.model))


@routes.get("/pictures/<id>")
@routes.output(Files)
def files(id: str) -> Files:
    """List the files that have this content."""
    return Files(files=site().library.files(id))


@routes.get("/pictures/<id>/thumbnail")
@routes.output(FileSchema(), content_type="image/jpeg")
def thumbnail(id: str) -> Response:
    """Get a small JPEG, which is there even when the file's folder is offline."""
    return Response(site().library.thumbnail(id), mimetype="image/jpeg", headers=_FOR_EVER)


@routes.get("/pictures/<id>/original")
@routes.output(FileSchema(), content_type="image/*")
def original(id: str) -> Response:
    """Get the file itself."""
    for file in site().library.unchanged_files(id):
        with suppress(OSError):
            if response := _as_it_is(file):
                return response
    raise NotFound("The original is offline, has changed, or lies outside the allowed folders.")


def _as_it_is(file: File) -> Response | None:
    path = os.path.realpath(file.path)
    if not site().folders.may_serve(path):
        return None
    with open(path, "rb") as opened:
        kind = format_of(opened.read(64))
    if not kind:
        return None
    # The type follows the content and never the name, so nothing is ever served as a page.
    mimetype = f"image/{kind.lower()}" if kind in _SHOWN_BY_BROWSERS else "application/octet-stream"
    response = send_file(path, mimetype, download_name="picture", etag=file.id)
    name = quote(printable(os.path.basename(file.path)), safe="")
    response.headers["Content-Disposition"] = f"inline; filename*=UTF-8''{name}"
    response.cache_control.private = True
    return response

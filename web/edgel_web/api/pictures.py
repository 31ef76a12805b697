"""The library's pictures: browsing, thumbnails, previews and originals."""

import os
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from flask import Response, send_file
from pydantic import Field

from edgel.errors import NotFound
from edgel.media.formats import format_of, is_raw_name
from edgel.paths import resolved
from edgel.schema.answer import File, FilePart
from edgel.schema.page import ListRequest, Page
from edgel.schema.picture_text import PictureText
from edgel.schema.record import Record
from edgel.text import printable
from edgel_web.api.forms import InFolders, Paging
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Pictures")

_SHOWN_BY_BROWSERS = {"JPEG", "PNG", "GIF", "WEBP", "BMP", "AVIF", "HEIF", "JXL", "TIFF"}
_NO_ORIGINAL = "The original is offline, has changed, or lies outside the allowed folders."
_FOR_EVER = {"Cache-Control": "private, max-age=31536000, immutable"}


class Browsing(InFolders, ListRequest, Paging):
    """Which pictures to list, and which page of them."""


class TextPage(Record):
    page: int | None = Field(None, ge=1)
    """Only this page of a document; by default, all."""


class Files(Record):
    files: list[File]
    part: FilePart | None = None
    """The frame, page or tile that has this id."""


class FileParts(Record):
    parts: list[FilePart]


class PreviewSize(Record):
    side: int = Field(2048, ge=1, le=8192)
    """The most pixels on the longer side. A picture is never enlarged."""
    or_original: bool = False
    """Send the file itself if browsers show it as Edgel does."""


@routes.get("/pictures")
def browse(asked: Browsing) -> Page:
    """List the pictures in a folder and under it, with its subfolders.

    It takes the filters of a search. `total` and the subfolders count the files that pass them.
    """
    return site().library.browse(**dict(asked))


@routes.get("/pictures/<id>")
def files(id: str) -> Files:
    """List the files that have this content."""
    return Files(files=site().library.files(id), part=site().library.part(id))


@routes.get("/pictures/<id>/text")
def text(id: str, asked: TextPage) -> PictureText:
    """Get the lines of text that indexing found in a picture, each with its box."""
    site().library.files(id, most=1)  # Only an id: the library would also take a path.
    return site().library.text(id, asked.page)


@routes.get("/pictures/<id>/parts")
def parts(id: str) -> FileParts:
    """List the indexed frames of a video, or the pages of a document.

    A part's id gives its own thumbnail and preview, and serves as a query.
    """
    return FileParts(parts=site().library.parts(id))


@routes.get("/pictures/<id>/thumbnail", gives="image/jpeg")
def thumbnail(id: str) -> Response:
    """Get a small JPEG, which is there even when the file's folder is offline."""
    return Response(site().library.thumbnail(id), mimetype="image/jpeg", headers=_FOR_EVER)


@routes.get("/pictures/<id>/original", gives="image/*")
def original(id: str) -> Response:
    """Get the file itself, or the `Range` of its bytes that a video player asks for."""
    for file, path in _originals(id):
        with suppress(OSError):
            return _as_it_is(file, path)
    raise NotFound(_NO_ORIGINAL)


@routes.get("/pictures/<id>/preview", gives="image/jpeg")
def preview(id: str, asked: PreviewSize) -> Response:
    """Get a large, upright JPEG of a picture in any format.

    It is made from the original, or from a picture that was sent to /api/v1/queries.
    """
    from edgel.media.preview import browsers_show_it

    for file, path in _originals(id) if asked.or_original else ():
        with suppress(OSError):
            if browsers_show_it(path):
                return _as_it_is(file, path)
    return Response(_preview_of(id, asked.side), mimetype="image/jpeg", headers=_FOR_EVER)


def _preview_of(picture_id: str, side: int) -> bytes:
    from edgel.media.preview import preview, preview_memory

    if held := site().recent_queries.get(picture_id):
        with site().queries.turn(held.size + preview_memory(2 * side, 2 * side, side)):
            return preview(held.read(), side)
    for file, _ in _originals(picture_id):
        held_whole = 0 if file.duration or file.pages else file.size
        need = held_whole + preview_memory(file.width, file.height, side)
        with suppress(NotFound), site().queries.turn(need):
            return site().library.preview(picture_id, side, file)
    raise NotFound(_NO_ORIGINAL)


def _originals(picture_id: str) -> Iterator[tuple[File, str]]:
    """The unchanged files that may be served, each with its real path."""
    for file in site().library.unchanged_files(picture_id):
        if site().folders.may_serve(path := resolved(file.path)):
            yield file, path


def _as_it_is(file: File, path: str) -> Response:
    with open(path, "rb") as opened:
        kind = format_of(head := opened.read(1024))
    # The type follows the content and never the name, so nothing is ever served as a page.
    shown = kind in _SHOWN_BY_BROWSERS and not (kind == "TIFF" and is_raw_name(os.fsencode(path)))
    mimetype = f"image/{kind}".lower() if shown else _other_type(kind, head)
    response = send_file(path, mimetype, download_name="picture", etag=file.id)
    name = quote(printable(os.path.basename(file.path)), safe="")
    disposition = "attachment" if kind == "PDF" else "inline"  # A browser would run its scripts.
    response.headers["Content-Disposition"] = f"{disposition}; filename*=UTF-8''{name}"
    response.cache_control.private = True
    return response


def _other_type(kind: str | None, head: bytes) -> str:
    """Browsers play MOV and 3GP as MP4, and Matroska as WebM, if they know the codec."""
    if kind == "video" and head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        return "video/mp4"
    if kind == "video" and head.startswith(b"\x1a"):
        return "video/webm"
    return "application/pdf" if kind == "PDF" else "application/octet-stream"

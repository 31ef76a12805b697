"""The pages that the server renders: the app's shell, and those without JavaScript."""

import hashlib
from typing import Any

from apiflask import APIBlueprint
from flask import redirect, render_template, request, url_for
from werkzeug import Response

from edgel.indexing.clutter import SYSTEM_FOLDERS
from edgel.media.formats import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from edgel.schema.passes import is_wanted
from edgel.schema.root import Root
from edgel.search.methods import METHODS, Method
from edgel_web.api.forms import MOST_MARKED, SearchForm
from edgel_web.api.library import FolderPath
from edgel_web.api.search import answers_to
from edgel_web.routes import read
from edgel_web.site import site

routes = APIBlueprint("pages", __name__, enable_openapi=False)

PLAIN_QUERY_SIDE = 320


@routes.get("/")
def home() -> str:
    settings, passes = site().settings, site().folders.passes
    new = Root(path="", **{name: value for name, value in passes.items() if value is not None})
    defaults = [(name, field.default) for name, field in SearchForm.model_fields.items()]
    for_script = {
        "methods": {name: _described(method) for name, method in METHODS.items()},
        "suffixes": _dotted(PICTURE_SUFFIXES | VIDEO_SUFFIXES | {b"pdf"}),
        "pictureSuffixes": _dotted(PICTURE_SUFFIXES),
        "systemFolders": sorted(name.decode() for name in SYSTEM_FOLDERS),
        "newFolders": {
            "words": is_wanted("describe", new),
            "ocr": is_wanted("text", new),
            "videos": new.videos,
            "documents": new.documents,
        },
        "maxUploadBytes": settings.max_upload_bytes,
        "maxTop": settings.max_top,
        "mostMarked": MOST_MARKED,
        "defaults": {name: v for name, v in defaults if isinstance(v, str | int | float)},
    }
    return render_template("app.html", for_script=for_script)


@routes.get("/plain")
def plain() -> str:
    return render_template("plain.html", status=site().library.status(most_failed=20))


@routes.route("/plain/search", methods=["GET", "POST"])
def plain_search() -> str:
    form = read(SearchForm, request)
    [answer] = answers_to(form)
    # A link cannot carry a file, so other pages name it by its id.
    query_id = next(iter(form.id), None)
    for upload in form.image:
        query_id = hashlib.sha256(upload.read()).hexdigest()
        site().recent_queries.keep(query_id, upload)

    def page_at(offset: int) -> str:
        fields: dict[str, Any] = request.args.to_dict(flat=False)
        fields.update(id=query_id, text=form.text, method=answer.method, offset=offset)
        return url_for(".plain_search", **fields)

    return render_template(
        "results.html",
        answer=answer,
        form=form,
        picture=query_id and _picture_of(query_id),
        previous=page_at(max(0, form.offset - form.top)) if form.offset else None,
        next=page_at(form.offset + form.top) if answer.more else None,
    )


@routes.post("/plain/folders")
def plain_index() -> Response:
    site().folders.start_index(read(FolderPath, request).path)
    return redirect(url_for(".plain"), 303)


def _picture_of(query_id: str) -> str:
    """A library picture has a thumbnail even while its folder is offline."""
    if site().recent_queries.get(query_id):
        return url_for("pictures.preview", id=query_id, side=PLAIN_QUERY_SIDE)
    return url_for("pictures.thumbnail", id=query_id)


def _dotted(suffixes: frozenset[bytes]) -> list[str]:
    return sorted(f".{suffix.decode()}" for suffix in suffixes)


def _described(method: Method) -> dict[str, object]:
    return {
        "label": method.label,
        "description": method.description,
        "suits": method.suits,
        "findsClasses": method.finds_classes,
    }

"""The pages that the server renders: the app's shell, and those without JavaScript."""

from typing import Any

from apiflask import APIBlueprint
from flask import redirect, render_template, request, url_for
from werkzeug import Response

from edgel_web.api.forms import SearchForm
from edgel_web.api.library import FolderPath
from edgel_web.api.search import answer_to
from edgel_web.routes import read
from edgel_web.site import site

routes = APIBlueprint("pages", __name__, enable_openapi=False)

METHODS = {
    "look": ("Similar", "The same kind of thing, or the same scene."),
    "pose": ("Same pose", "The same subject, lying the same way."),
    "sketch": ("Sketch", "Photos of what a drawing shows."),
    "copy": ("Copies", "The source of a cropped or edited picture."),
    "color": ("Color", "The same colors, whatever they show."),
    "classic": ("Edges and color", "Layout and color alone. Needs no model."),
    "orientation": (
        "Line directions",
        "Straight lines at the same angles (Di Sciascio and Celentano).",
    ),
    "aeh": ("Angle edges", "Edges counted in 32 triangles, then color (Yasmin and others)."),
}


@routes.app_context_processor
def common() -> dict[str, Any]:
    return {"methods": METHODS}


@routes.get("/")
def home() -> str:
    settings = site().settings
    for_script = {
        "methods": METHODS,
        "maxUploadBytes": settings.max_upload_bytes,
        "maxTop": settings.max_top,
        "defaults": {
            name: f.default for name, f in SearchForm.model_fields.items() if _plain(f.default)
        },
    }
    return render_template("app.html", for_script=for_script)


@routes.get("/plain")
def plain() -> str:
    return render_template("plain.html", status=site().library.status(most_failed=20))


@routes.route("/plain/search", methods=["GET", "POST"])
def plain_search() -> str:
    return render_template("results.html", answer=answer_to(read(SearchForm, request)))


@routes.post("/plain/folders")
def plain_index() -> Response:
    site().folders.start_index(read(FolderPath, request).path)
    return redirect(url_for(".plain"), 303)


def _plain(default: object) -> bool:
    return isinstance(default, str | int | float)

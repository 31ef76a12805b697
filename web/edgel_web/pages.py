"""The pages that the server renders: the app's shell, signing in, and those without JavaScript."""

from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import current_app, redirect, render_template, request, url_for
from werkzeug import Response

from edgel.schema.record import Record
from edgel_web.access import COOKIE, same_secret, session_of
from edgel_web.api.forms import SearchForm
from edgel_web.api.library import FolderPath
from edgel_web.api.search import answer_to
from edgel_web.openapi import calls_in
from edgel_web.routes import read
from edgel_web.site import site

routes = APIBlueprint("pages", __name__, enable_openapi=False)

SESSION_SECONDS = 30 * 24 * 3600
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


class SignIn(Record):
    token: str = ""


@routes.app_context_processor
def common() -> dict[str, Any]:
    return {"methods": METHODS, "signed_in": bool(site().token)}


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


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response | tuple[str, int]:
    token = site().token
    response = redirect(url_for(".home"), 303)
    if not token:
        return response
    if request.method != "POST":
        return render_template("sign_in.html"), 200
    if not same_secret(read(SignIn, request).token.strip(), token):
        return render_template("sign_in.html", wrong=True), 401
    response.set_cookie(
        COOKIE,
        session_of(token),
        max_age=SESSION_SECONDS,
        path=url_for(".home"),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@routes.post("/sign-out")
def sign_out() -> Response:
    response = redirect(url_for(".sign_in"), 303)
    response.delete_cookie(COOKIE, path=url_for(".home"))
    return response


@routes.get("/docs")
def reference() -> str:
    spec = cast(dict[str, Any], cast(APIFlask, current_app).spec)
    return render_template("reference.html", spec=spec, calls=[*calls_in(spec)])


def _plain(default: object) -> bool:
    return isinstance(default, str | int | float)

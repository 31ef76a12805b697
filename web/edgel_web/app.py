"""The Flask app, put together."""

import mimetypes
import os
from collections.abc import Sequence
from importlib.metadata import version
from typing import cast

from apiflask import APIFlask
from flask import Response, jsonify, make_response, redirect, render_template, request, url_for
from flask.json.provider import DefaultJSONProvider
from werkzeug import Response as BaseResponse
from werkzeug.exceptions import HTTPException

from edgel.library import Library
from edgel.search.methods import METHODS
from edgel.text import printable
from edgel_web import monitoring, openapi, pages
from edgel_web.access import signing
from edgel_web.access.callers import check_rights
from edgel_web.access.peer import InProcessClient
from edgel_web.api import (
    archive,
    duplicates,
    groups,
    jobs,
    labels,
    pictures,
    search,
    uploads,
    vectors,
)
from edgel_web.api import library as library_api
from edgel_web.errors import problem_of
from edgel_web.folders import Passes
from edgel_web.reference import page as reference
from edgel_web.settings import WebSettings
from edgel_web.site import Site

_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob: data:; media-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Windows' registry may name other types, and browsers then refuse the files.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_API = search, pictures, labels, archive, uploads, vectors, library_api, jobs, duplicates, groups
_PAGES = pages, signing, reference
_ADVICE = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}


def create_app(
    library: Library,
    host: str = "127.0.0.1",
    allowed: Sequence[str] = (),
    model: bool = True,
    settings: WebSettings | None = None,
    words: bool | None = None,
    ocr: bool | None = None,
) -> APIFlask:
    """The WSGI app for a server that listens on `host`.

    On loopback, the user who runs the server needs no token. Everyone else does.
    """
    for suffix, kind in _MEDIA_TYPES.items():
        mimetypes.add_type(kind, suffix)
    passes = Passes(model=model, words=words, ocr=ocr)
    site = Site(library, settings or WebSettings(), host, allowed, passes)
    app = APIFlask(__name__, "Edgel", version("edgel"), docs_path=None, json_errors=False)
    cast(DefaultJSONProvider, app.json).sort_keys = False
    app.test_client_class = InProcessClient
    app.extensions["edgel"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=site.settings.max_upload_bytes,
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Find pictures by example, by words, by sketch or by a part of a picture.",
        SERVERS=[{"url": f"/{site.settings.url_prefix.strip('/')}"}],
        AUTO_VALIDATION_ERROR_RESPONSE=False,
        AUTO_404_RESPONSE=False,
        AUTO_OPERATION_ID=True,
    )
    app.spec_processor(openapi.completed)  # type: ignore[arg-type]
    app.jinja_env.policies["json.dumps_kwargs"] = {}
    app.jinja_env.globals["methods"] = METHODS
    app.jinja_env.filters |= {"printable": printable, "basename": os.path.basename}
    for module in (*_API, monitoring, *_PAGES):
        app.register_blueprint(module.routes)
    monitoring.measure(app)
    app.before_request(site.hosts.check_request)
    app.before_request(check_rights)
    app.after_request(_with_safety_headers)
    app.register_error_handler(Exception, _answer_failure)
    return app


def _with_safety_headers(response: Response) -> Response:
    response.headers.extend(_SAFETY_HEADERS)
    # After signing out, Back must show nothing: what may be cached is tied to the credentials.
    response.headers.setdefault("Cache-Control", "no-store")
    if request.endpoint != "static":
        response.vary.update(("Authorization", "Cookie"))
    return response


def _wants_page() -> bool:
    """Whether a person is reading. A browser says so when it opens an address in a tab."""
    is_page = any(request.blueprint == module.routes.name for module in _PAGES)
    return is_page or request.headers.get("Accept", "").startswith("text/html,application/xhtml")


def _answer_failure(error: Exception) -> BaseResponse:
    problem = problem_of(error)
    if not _wants_page():
        response = jsonify(problem.model_dump())
    elif problem.status == 401:
        return redirect(url_for("signing.sign_in"), 303)
    else:
        response = make_response(render_template("problem.html", problem=problem))
    response.status_code = problem.status
    response.headers.extend(_ADVICE.get(problem.status, {}))
    if isinstance(error, HTTPException):
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response

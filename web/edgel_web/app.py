"""The Flask app, put together."""

import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from apiflask import APIFlask
from flask import Response, jsonify, make_response, redirect, render_template, request, url_for
from flask.json.provider import DefaultJSONProvider
from werkzeug import Response as BaseResponse
from werkzeug.exceptions import HTTPException

from edgel.library import Library
from edgel.text import printable
from edgel_web import access, health, metrics, openapi, pages
from edgel_web.api import collection, jobs, pictures, search
from edgel_web.api import library as library_api
from edgel_web.errors import problem_of
from edgel_web.folders import AllowedFolders
from edgel_web.gate import Gate
from edgel_web.settings import WebSettings
from edgel_web.site import Site
from edgel_web.tasks import Tasks

_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_ADVICE = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}


class _JsonInFieldOrder(DefaultJSONProvider):
    sort_keys = False


def create_app(
    library: Library,
    host: str = "127.0.0.1",
    allowed: Sequence[str] = (),
    model: bool = True,
    settings: WebSettings | None = None,
) -> APIFlask:
    """The WSGI app for a server that listens on `host`. Beyond loopback it needs a token."""
    site = _site_for(library, host, allowed, model, settings or WebSettings())
    app = APIFlask(__name__, "Edgel", version("edgel"), docs_path=None, json_errors=False)
    app.json = _JsonInFieldOrder(app)
    app.extensions["edgel"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=site.settings.max_upload_bytes,
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Find pictures by example, by sketch or by a part of a picture.",
        SERVERS=[{"url": f"/{site.settings.url_prefix.strip('/')}"}],
        AUTO_VALIDATION_ERROR_RESPONSE=False,
        AUTO_404_RESPONSE=False,
        AUTO_OPERATION_ID=True,
    )
    app.spec_processor(openapi.completed)  # type: ignore[arg-type]
    app.jinja_env.policies["json.dumps_kwargs"] = {}
    app.jinja_env.filters |= {"printable": printable, "basename": os.path.basename}
    for module in (search, pictures, library_api, jobs, collection, health, pages):
        app.register_blueprint(module.routes)
    metrics.measure(app, site)
    app.before_request(access.check_request)
    app.after_request(_with_safety_headers)
    app.register_error_handler(Exception, _answer_failure)
    return app


def _site_for(
    library: Library, host: str, allowed: Sequence[str], model: bool, settings: WebSettings
) -> Site:
    loopback = access.is_loopback(host)
    # Behind a proxy, loopback is as public as any other address.
    private = loopback and not (settings.hosts or settings.trusted_proxy)
    names = {"localhost", host.lower(), *map(access.host_name, settings.hosts)}
    if not loopback:
        machine = platform.node().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}
    roots = [*allowed, *settings.allow, *([str(Path.home())] if private else [])]
    return Site(
        library=library,
        settings=settings,
        token=settings.token or (None if private else access.made_token(library.store.path)),
        host_names=frozenset(names - {""}),
        loopback=loopback,
        folders=AllowedFolders(library, roots, model),
        queries=Gate(settings.max_running_queries, settings.max_queued_queries),
        tasks=Tasks(),
    )


def _with_safety_headers(response: Response) -> Response:
    response.headers.extend(_SAFETY_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _answer_failure(error: Exception) -> BaseResponse:
    problem = problem_of(error)
    if request.blueprint != "pages":
        response = jsonify(problem.model_dump())
    elif problem.status == 401:
        return redirect(url_for("pages.sign_in"), 303)
    else:
        response = make_response(render_template("problem.html", problem=problem))
    response.status_code = problem.status
    response.headers.extend(_ADVICE.get(problem.status, {}))
    if isinstance(error, HTTPException):
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response

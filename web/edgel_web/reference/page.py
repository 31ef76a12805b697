"""The API's reference page."""

from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import current_app, render_template, request

from edgel.search.methods import METHODS
from edgel_web.access.callers import caller
from edgel_web.reference.calls import calls_in
from edgel_web.reference.examples import example_of
from edgel_web.reference.limits import limits_of
from edgel_web.site import site

routes = APIBlueprint("reference", __name__, enable_openapi=False)


@routes.get("/docs")
def reference() -> str:
    spec = cast(dict[str, Any], cast(APIFlask, current_app).spec)
    who, calls = caller(), [*calls_in(spec)]
    with_token = not site().admits_own_user or bool(who and (who.has_session or who.read_only))
    base_url = request.url_root.rstrip("/")
    return render_template(
        "reference.html",
        spec=spec,
        calls=[(call, example_of(call.method, call.path, base_url, with_token)) for call in calls],
        search_methods=METHODS.values(),
        limits=limits_of(site().settings),
    )

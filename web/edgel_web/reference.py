"""The API's reference page."""

from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import current_app, render_template

from edgel_web.openapi import calls_in

routes = APIBlueprint("reference", __name__, enable_openapi=False)


@routes.get("/docs")
def reference() -> str:
    spec = cast(dict[str, Any], cast(APIFlask, current_app).spec)
    return render_template("reference.html", spec=spec, calls=[*calls_in(spec)])

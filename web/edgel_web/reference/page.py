"""The API's reference page."""

import re
from pathlib import Path
from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import current_app, render_template, request

from edgel.search.methods import METHODS
from edgel_web.access.callers import caller
from edgel_web.reference.calls import Call, calls_in
from edgel_web.reference.limits import limits_of
from edgel_web.site import site

routes = APIBlueprint("reference", __name__, enable_openapi=False)

_EXAMPLES = Path(__file__).with_name("examples.sh").read_text("utf-8")
_SECTIONS = dict(re.findall(r"^## (.+)\n((?:.+\n)+)", _EXAMPLES, re.M))


@routes.get("/docs")
def reference() -> str:
    spec = cast(dict[str, Any], cast(APIFlask, current_app).spec)
    who, calls = caller(), [*calls_in(spec)]
    with_token = not site().admits_own_user or bool(who and (who.has_session or who.read_only))
    base_url = request.url_root.rstrip("/")
    return render_template(
        "reference.html",
        spec=spec,
        calls=[(call, _example_of(call, base_url, with_token)) for call in calls],
        search_methods=METHODS.values(),
        limits=limits_of(site().settings),
    )


def _example_of(call: Call, base_url: str, with_token: bool) -> str:
    """From `examples.sh`, ready to run against this server. Empty for a call that has none."""
    example = _SECTIONS.get(f"{call.method} {call.path.removeprefix('/api/v1')}", "")
    variables = dict.fromkeys(re.findall(r"\$[A-Z]+", example))
    script = "".join(_SECTIONS.get(variable, "") for variable in variables) + example.strip()
    if with_token:
        script = script.replace("curl -s", 'curl -s -H "Authorization: Bearer $TOKEN"')
    return script.replace("$API", "$EDGEL/api/v1").replace("$EDGEL", base_url)

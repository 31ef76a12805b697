"""The API's reference page."""

import re
from pathlib import Path
from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import current_app, render_template, request

from edgel.search.methods import METHODS
from edgel.settings import settings
from edgel_web.access.callers import caller
from edgel_web.api.archive import MOST_ZIPPED
from edgel_web.api.forms import DEEPEST_OFFSET, LARGEST_PAGE, MOST_MARKED, MOST_QUERIES
from edgel_web.api.jobs import MOST_UNFINISHED_JOBS
from edgel_web.api.search import BATCH_TOPS
from edgel_web.fields import LONGEST_TEXT_BODY_BYTES, LONGEST_TEXT_BYTES, MOST_FIELDS
from edgel_web.reference.calls import Call, calls_in
from edgel_web.settings import WebSettings
from edgel_web.site import site
from edgel_web.spool import HELD_QUERIES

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
        limits=_limits_of(site().settings),
    )


def _example_of(call: Call, base_url: str, with_token: bool) -> str:
    """From `examples.sh`, ready to run against this server. Empty for a call that has none."""
    example = _SECTIONS.get(f"{call.method} {call.path.removeprefix('/api/v1')}", "")
    variables = dict.fromkeys(re.findall(r"\$[A-Z]+", example))
    script = "".join(_SECTIONS.get(variable, "") for variable in variables) + example.strip()
    if with_token:
        script = script.replace("curl -s", 'curl -s -H "Authorization: Bearer $TOKEN"')
    return script.replace("$API", "$EDGEL/api/v1").replace("$EDGEL", base_url)


def _limits_of(web: WebSettings) -> list[tuple[str, float, str]]:
    """What is limited, the value that enforces the limit, and the setting if there is one."""
    return [
        ("Megabytes in a request", web.max_upload_megabytes, "EDGEL_MAX_UPLOAD_MEGABYTES"),
        ("Megapixels in a picture", settings().max_megapixels, "EDGEL_MAX_MEGAPIXELS"),
        ("Results of a search (top)", web.max_top, "EDGEL_MAX_TOP"),
        ("Results of a batch, in all", BATCH_TOPS * web.max_top, "EDGEL_MAX_TOP"),
        ("Searches and uploads that run", web.max_running_queries, "EDGEL_MAX_RUNNING_QUERIES"),
        ("Searches and uploads that wait", web.max_queued_queries, "EDGEL_MAX_QUEUED_QUERIES"),
        ("Queries in a batch, as files and as ids", MOST_QUERIES, ""),
        ("Pictures in like, and in unlike", MOST_MARKED, ""),
        ("Results that a search passes over (offset)", DEEPEST_OFFSET, ""),
        ("Items on a page (limit)", LARGEST_PAGE, ""),
        ("Files in a zip, besides companions", MOST_ZIPPED, ""),
        ("Fields and files in a form", MOST_FIELDS, ""),
        ("Bytes in a form's text field", LONGEST_TEXT_BYTES, ""),
        ("Bytes in a body, besides its files", LONGEST_TEXT_BODY_BYTES, ""),
        ("Query pictures that are held", HELD_QUERIES, ""),
        ("Unfinished jobs, besides indexing", MOST_UNFINISHED_JOBS, ""),
    ]

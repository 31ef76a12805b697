"""What probes and monitors ask."""

from typing import Literal

from flask import Response, current_app
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from edgel.errors import EdgelError, Unavailable
from edgel.schema.record import Record
from edgel_web.access.callers import caller
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Health", prefix=None)


class Health(Record):
    status: Literal["ok"] = "ok"


@routes.get("/healthz")
def healthz() -> Health:
    """Check that the web process answers. Needs no token."""
    return Health()


@routes.get("/readyz")
def readyz() -> Health:
    """Check that the store can be read and a query can be run. Needs no token."""
    try:
        site().library.require_ready()
    except EdgelError as error:
        if not caller():  # The cause names paths and addresses.
            raise Unavailable("Not ready. /api/v1/status says why.") from error
        raise
    return Health()


@routes.get("/metrics", gives="text/plain")
def metrics() -> Response:
    """Get Prometheus metrics."""
    text = generate_latest(current_app.extensions["metrics"])
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)

"""What probes and monitors ask: health, and Prometheus metrics of requests and of the library."""

import time
from collections.abc import Iterator
from typing import Literal

from flask import Flask, Response, current_app, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector, CollectorRegistry

from edgel.errors import EdgelError, StoreError, Unavailable
from edgel.schema.record import Record
from edgel_web.access.callers import caller
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Health", prefix=None)

_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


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


def measure(app: Flask) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    registry.register(_LibraryCollector())
    ProcessCollector(registry=registry)
    seconds = Histogram(
        "edgel_request_seconds",
        "Time taken to answer a request.",
        ["endpoint", "status"],
        buckets=_BUCKETS,
        registry=registry,
    )

    @app.before_request
    def start_clock() -> None:
        request.environ["edgel.started"] = time.perf_counter()

    @app.after_request
    def stop_clock(response: Response) -> Response:
        taken = time.perf_counter() - request.environ["edgel.started"]
        seconds.labels(request.endpoint or "none", response.status_code).observe(taken)
        return response


class _LibraryCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "edgel_queries_in_progress", "Searches that run or wait.", site().queries.inside
        )
        try:
            status = site().library.status(most_failed=0)
        except StoreError:
            status = None
        yield GaugeMetricFamily("edgel_store_up", "Whether the store is readable.", bool(status))
        if not status:
            return
        offline = sum(len(folder.offline) for folder in status.folders)
        for name, meaning, value in (
            ("images", "Indexed files.", status.images),
            ("images_without_model", "Indexed files with no embedding.", status.without_model),
            ("failed_files", "Files that could not be read.", status.failed_count),
            ("offline_folders", "Folders that the last scan could not see.", offline),
            ("active_jobs", "Unfinished indexing jobs.", sum(job.active for job in status.jobs)),
            ("workers", "Live workers.", len(status.workers)),
        ):
            yield GaugeMetricFamily(f"edgel_{name}", meaning, value)
        waiting = GaugeMetricFamily("edgel_queue_depth", "Tasks that wait.", labels=["queue"])
        for queue, count in status.waiting.items():
            waiting.add_metric([queue], count)
        yield waiting

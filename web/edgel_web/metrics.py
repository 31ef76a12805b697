"""Prometheus metrics of the requests and of the library."""

import time
from collections.abc import Iterator

from flask import Flask, Response, request
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edgel.errors import StoreError
from edgel_web.site import Site

_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


def measure(app: Flask, site: Site) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    registry.register(_LibraryCollector(site))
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
    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "edgel_queries_in_progress", "Searches that run or wait.", self._site.queries.inside
        )
        try:
            status = self._site.library.status(most_failed=0)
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

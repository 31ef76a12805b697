"""The commands that run until they are stopped."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from edgel.errors import BadInput
from edgel_cli import options as shared


def serve(
    location: shared.Location,
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="FOLDER", readable=False, help="Folders to index behind the page."),
    ] = None,
    host: Annotated[
        str, Option(envvar="EDGEL_HOST", help="Any address but loopback needs an access token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(envvar="EDGEL_PORT", min=0, max=65535, help="The port.")] = 8000,
    allow: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Let web users index under this too.")
    ] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Do not open the page, as it does on a desktop.")
    ] = False,
    *,
    passes: shared.Passes,
) -> None:
    """Serve the page and the REST API, and keep the library's folders current."""
    from edgel_web.app import create_app
    from edgel_web.server import serve

    paths, allowed = ([str(path) for path in given or []] for given in (folders, allow))
    app = create_app(location.open(), host, paths + allowed, **passes.keywords())
    serve(app, paths, port, browser=not no_browser)


def worker(
    location: shared.Location,
    queue: Annotated[
        Literal["index", "query"] | None, Option(help="Serve only this queue.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(min=1, help="Processes for each queue; by default one a core.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Only exit with 0 if a worker is alive on this host.")
    ] = False,
) -> None:
    """Run indexing and query jobs for a cluster."""
    from edgel.schema.status import QUEUES
    from edgel.settings import settings
    from edgel_workers.broker import refuse_windows
    from edgel_workers.node import require_worker_here, run_worker

    refuse_windows()
    if not (redis := location.redis):
        raise BadInput("A worker needs --redis URL (EDGEL_REDIS_URL). One machine needs no worker.")
    if check:
        require_worker_here(redis, location.open())
        return
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("edgel").setLevel(logging.INFO)
    queues = [name for name in QUEUES if queue in (None, name)]
    run_worker(redis, location.open(), queues, concurrency or settings().process_count)

"""Serving the app with waitress, while a thread watches the library's folders."""

import errno
import logging
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

from edgel import system
from edgel.errors import BadInput, EdgelError, StoreError, Unavailable
from edgel.paths import absolute
from edgel.schema.job import Job
from edgel.text import say
from edgel_web.access.peer import can_tell_users
from edgel_web.errors import refusal
from edgel_web.site import Site

RETRY_SECONDS = 2
# Threads beyond those that searches can hold, so that pictures and probes are always answered.
SPARE_THREADS = 8

_say_once = cache(say)


def serve(app: Flask, folders: Sequence[str], port: int, browser: bool) -> None:
    """Serve until Ctrl-C or SIGTERM. Jobs that are cut short go on at the next start."""
    site: Site = app.extensions["edgel"]
    server = listen(app, site.hosts.listening, port)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        waiting = _start_indexing(site, folders)
        _announce(site, cast(Any, server).effective_port, browser and _is_at_a_desktop())
        threading.Thread(target=_keep_current, args=(site, waiting, stop), daemon=True).start()
        server.run()
    except KeyboardInterrupt:
        pass
    finally:
        stop.set()
        server.close()


def listen(app: Flask, host: str, port: int) -> BaseWSGIServer:
    settings = app.extensions["edgel"].settings
    # Edgel trusts no X-Forwarded header, but must see them to know that a proxy is calling.
    proxy: dict[str, Any] = {"clear_untrusted_proxy_headers": False}
    if settings.trusted_proxy:
        headers = "x-forwarded-for x-forwarded-host x-forwarded-proto"
        proxy = {"trusted_proxy": settings.trusted_proxy, "trusted_proxy_headers": headers}
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[_bound(host, port)],
        ident="Edgel",
        threads=settings.max_running_queries + settings.max_queued_queries + SPARE_THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        recv_bytes=1 << 18,
        url_prefix=settings.url_prefix,
        # Waitress closes the connection at this size. Below it, the app sends a readable 413.
        max_request_body_size=2 * settings.max_upload_bytes,
        **proxy,
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class = _Channel
    return server


def _bound(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise BadInput(
                f"Port {port} is in use, perhaps by another Edgel. Choose another with --port."
            ) from None
        raise BadInput(f"Cannot listen on {host}, port {port}: {error}.") from None


class _ProblemTask(ErrorTask):
    """Answers waitress's own errors with the same JSON as the app's."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        body = refusal(error.code, error.reason, error.body).to_json().encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _ProblemTask


def _report(outcome: Job | EdgelError) -> None:
    """Tell the operator what went wrong in the background."""
    if message := outcome.error if isinstance(outcome, Job) else str(outcome):
        _say_once(message)


def _start_indexing(site: Site, folders: Sequence[str]) -> Sequence[str]:
    """Returns the folders that must wait for Redis or a worker."""
    for number, folder in enumerate(folders):
        try:
            if (root := site.library.roots().get(absolute(folder))) and root.paused:
                say(f"Indexing {root.path} was cancelled. The page or `edgel index` resumes it.")
            else:
                site.folders.start_index(folder)
        except StoreError as error:
            _report(error)
        except Unavailable as error:
            _report(error)
            return folders[number:]
    return ()


def _keep_current(site: Site, waiting: Sequence[str], stop: threading.Event) -> None:
    while waiting and not stop.wait(RETRY_SECONDS):
        try:
            waiting = (*_start_indexing(site, waiting[:1]), *waiting[1:])
        except EdgelError as error:
            _report(error)
            waiting = waiting[1:]
    site.library.watch(stop=stop, report=_report)


def _announce(site: Site, port: int, browser: bool) -> None:
    url = site.hosts.home_url(port, site.settings.url_prefix)
    say(f"Edgel is at {url}")
    # Otherwise the token is printed when a caller is first refused.
    if not (site.admits_own_user and can_tell_users()):
        site.tokens.announce(url)
        url += f"sign-in?token={site.tokens.ticket()}" if browser else ""
    if browser:  # Opening it may last as long as the browser runs.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _is_at_a_desktop() -> bool:
    """Whether someone started this in a terminal, at a screen of this machine."""
    in_a_terminal = os.isatty(0) and os.isatty(2)
    return in_a_terminal and system.has_screen() and not os.getenv("SSH_CONNECTION")

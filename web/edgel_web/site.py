"""What one running app knows: its library, its limits, and who may reach what."""

from dataclasses import dataclass

from flask import current_app

from edgel.library import Library
from edgel_web.folders import AllowedFolders
from edgel_web.gate import Gate
from edgel_web.settings import WebSettings
from edgel_web.tasks import Tasks


@dataclass(frozen=True)
class Site:
    library: Library
    settings: WebSettings
    token: str | None
    host_names: frozenset[str]
    loopback: bool
    folders: AllowedFolders
    queries: Gate
    tasks: Tasks


def site() -> Site:
    return current_app.extensions["edgel"]

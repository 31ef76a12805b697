"""What one running app knows: its library, its limits, and who may reach what."""

from dataclasses import dataclass

from flask import current_app

from edgel.library import Library
from edgel_web.access.sessions import Sessions
from edgel_web.access.tokens import Tokens
from edgel_web.folders import AllowedFolders
from edgel_web.gate import Gate
from edgel_web.settings import WebSettings
from edgel_web.spool import RecentUploads


@dataclass(frozen=True)
class Site:
    library: Library
    settings: WebSettings
    host: str
    """The address that the server listens on."""
    host_names: frozenset[str]
    admits_own_user: bool
    """Whether the operating-system user who runs the server goes without a token."""
    tokens: Tokens
    sessions: Sessions
    folders: AllowedFolders
    queries: Gate
    recent_queries: RecentUploads

    def home_url(self, port: object, prefix: str) -> str:
        """The page's address on the server's own machine."""
        name = {"0.0.0.0": "localhost", "::": "::1"}.get(self.host, self.host)
        authority = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        return f"http://{authority}/{prefix.strip('/')}".rstrip("/") + "/"


def site() -> Site:
    return current_app.extensions["edgel"]

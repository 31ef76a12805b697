"""What one running app knows: its library, its limits, and who may reach what."""

from collections.abc import Sequence
from pathlib import Path

from flask import current_app

from edgel.library import Library
from edgel_web.access.hosts import Hosts
from edgel_web.access.sessions import Sessions
from edgel_web.access.tokens import Tokens
from edgel_web.folders import AllowedFolders, Passes
from edgel_web.gate import Gate
from edgel_web.settings import WebSettings
from edgel_web.spool import RecentUploads


class Site:
    def __init__(
        self,
        library: Library,
        settings: WebSettings,
        host: str,
        allowed: Sequence[str],
        passes: Passes,
    ) -> None:
        self.library, self.settings = library, settings
        self.hosts = Hosts(host, settings.hosts)
        # Behind a proxy, loopback is as public as any other address.
        private = self.hosts.loopback and not (settings.hosts or settings.trusted_proxy)
        self.admits_own_user = private and not settings.token
        """Whether the operating-system user who runs the server goes without a token."""
        self.tokens = Tokens(library.path, settings)
        if not private:
            self.tokens.valid()  # Makes the token now, so that the first caller finds its file.
        self.sessions = Sessions(library.path)
        roots = [*allowed, *settings.allow, *([str(Path.home())] if private else [])]
        self.folders = AllowedFolders(library, roots, passes, all_drives=private)
        self.queries = Gate(settings.max_running_queries, settings.max_queued_queries)
        self.recent_queries = RecentUploads(2 * settings.max_upload_bytes)


def site() -> Site:
    return current_app.extensions["edgel"]

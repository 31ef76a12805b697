"""The access token and the read token."""

import hmac
import os
import secrets
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from edgel import system
from edgel.text import say
from edgel_web.settings import WebSettings

TOKEN_FILE = "access-token"
# Time for a browser to start.
TICKET_SECONDS = 120


class Tokens:
    def __init__(self, store: Path, settings: WebSettings) -> None:
        self._path = store / TOKEN_FILE
        self._configured = settings.token
        self._new = secrets.token_urlsafe(24)
        self._announced = False
        self._tickets: dict[str, float] = {}
        self.read = settings.read_token

    @cached_property
    def full(self) -> str:
        """`EDGEL_TOKEN`, or else the one kept in the store, which is made when first needed."""
        return self._configured or _kept_token(self._path, self._new)

    def valid(self) -> list[str]:
        return [self.full, self.read] if self.read else [self.full]

    def matching(self, given: str) -> str | None:
        wanted = os.fsencode(given)
        return next((t for t in self.valid() if hmac.compare_digest(wanted, os.fsencode(t))), None)

    def ticket(self) -> str:
        """Signs in once and soon, so unlike the token it may be on a browser's command line."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = time.monotonic() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> str | None:
        return self.full if time.monotonic() < self._tickets.pop(ticket, 0) else None

    def announce(self, home_url: str) -> None:
        """Tell the operator, once, how to sign in. A token that they set is never printed."""
        if not (self._configured or self._announced):
            self._announced = True
            say(f"Access token: {self.full}", f"Sign in at {home_url}sign-in?token={self.full}")


def _kept_token(path: Path, new: str) -> str:
    """On a read-only store that has none, `new` lasts for this run only."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Web processes that start together agree on one.
        with (
            FileLock(f"{path}.lock"),
            open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file,
        ):
            if not file.read().strip():
                system.make_private(path)
                file.write(f"{new}\n")
    with suppress(OSError):
        return path.read_text().strip() or new
    return new

"""Browsers' sign-ins. Each is an empty file, so it outlasts a restart and all web processes see it.

A cookie is `EXPIRY.RANDOM`, and its file is named by the expiry and the cookie's HMAC under the
token given. So the files reveal no cookie, and a new token ends the sessions of the old one.
"""

import hmac
import os
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from edgel.errors import StoreError
from edgel.runners.exiting import at_exit

COOKIE = "edgel-session"
SESSION_SECONDS = 30 * 24 * 3600
# Past this the oldest ends, so that a read token which is public cannot fill the disk.
SESSIONS_OF_A_TOKEN = 1000


class Sessions:
    def __init__(self, store: Path) -> None:
        self._in_store = store / "sessions"

    def begin(self, token: str) -> str:
        """A new session's cookie."""
        cookie = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_urlsafe(24)}"
        new = self._file(cookie, token)
        try:
            expired = [path for path in self._folder.iterdir() if _has_expired(path.name)]
            oldest = sorted(self._folder.glob(f"*{new.suffix}"))[: 1 - SESSIONS_OF_A_TOKEN]
            for path in (*expired, *oldest):
                path.unlink(missing_ok=True)
            new.touch()
        except OSError as error:
            raise StoreError(f"Cannot record the sign-in: {error.strerror}.") from error
        return cookie

    def token_of(self, cookie: str, tokens: Iterable[str]) -> str | None:
        """Which of `tokens` began this session, unless it has ended."""
        if _has_expired(cookie):
            return None
        return next((token for token in tokens if self._file(cookie, token).exists()), None)

    def end(self, cookie: str, tokens: Iterable[str]) -> None:
        if token := self.token_of(cookie, tokens):
            self._file(cookie, token).unlink(missing_ok=True)

    def _file(self, cookie: str, token: str) -> Path:
        def digest(text: str) -> str:
            return hmac.new(os.fsencode(token), os.fsencode(text), "sha256").hexdigest()

        return self._folder / f"{_expiry(cookie)}.{digest(cookie)}.{digest('token')[:8]}"

    @cached_property
    def _folder(self) -> Path:
        """On a read-only store, sessions last for this run only."""
        with suppress(OSError):
            self._in_store.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(self._in_store, os.W_OK):
            return self._in_store
        temporary = TemporaryDirectory(prefix="edgel-sessions-")
        at_exit(temporary.cleanup)
        return Path(temporary.name)


def _expiry(name: str) -> int:
    digits = name.partition(".")[0][:20]
    return int(digits) if digits.isdecimal() else 0


def _has_expired(name: str) -> bool:
    return _expiry(name) <= time.time()

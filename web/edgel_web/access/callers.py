"""Who the caller of a request is, and whether they may make it."""

from dataclasses import dataclass

from flask import g, request

from edgel_web.access.peer import is_own_user
from edgel_web.access.sessions import COOKIE
from edgel_web.errors import Forbidden, Unauthorized
from edgel_web.site import site

_OPEN_ENDPOINTS = {"static", "health.healthz", "health.readyz", "signing.sign_in"}
# The read token may use GET and the search routes. These are the exceptions.
_CLOSED_TO_READERS = {"library.disk"}
_OPEN_TO_READERS = {
    "downloads.download_zip",
    "duplicates.review",
    "duplicates.reviewed_table",
    "pages.plain_search",
    "signing.sign_out",
    "vectors.describe",
}


@dataclass(frozen=True)
class Caller:
    read_only: bool
    has_session: bool = False


def caller() -> Caller | None:
    """None for a stranger."""
    if "caller" not in g:
        g.caller = _identified()
    return g.caller


def check_rights() -> None:
    if request.endpoint in _OPEN_ENDPOINTS:
        return
    if not (who := caller()):
        # Not the Host header: the stranger chooses that, and the operator will open this address.
        port = request.environ.get("SERVER_PORT")
        site().tokens.announce(site().hosts.home_url(port, request.script_root))
        raise Unauthorized("Sign in, or send the access token as `Authorization: Bearer TOKEN`.")
    if who.read_only and not _only_reads():
        raise Forbidden("The read token may only search and view. This needs the access token.")


def _identified() -> Caller | None:
    here = site()
    scheme, _, bearer = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    # A token that is sent decides, so that a mistyped read token never gets the owner's rights.
    if scheme.lower() == "bearer" and bearer.strip():
        token = here.tokens.matching(
            bearer.strip().encode("latin-1").decode(errors="surrogateescape")
        )
        return Caller(read_only=token == here.tokens.read) if token else None
    cookie = request.cookies.get(COOKIE)
    if cookie and (token := here.sessions.token_of(cookie, here.tokens.valid())):
        return Caller(read_only=token == here.tokens.read, has_session=True)
    if here.admits_own_user and is_own_user(request.environ, here.hosts.listening):
        return Caller(read_only=False)
    return None


def _only_reads() -> bool:
    if request.endpoint is None:  # No such route, which the 404 or 405 will say.
        return True
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return request.endpoint not in _CLOSED_TO_READERS
    return request.blueprint == "search" or request.endpoint in _OPEN_TO_READERS

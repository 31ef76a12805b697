"""Who may ask: the Host and Origin checks, and the access token."""

import hashlib
import hmac
import ipaddress
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from flask import request

from edgel_web.errors import Forbidden, Unauthorized
from edgel_web.site import site

COOKIE = "edgel-session"
TOKEN_FILE = "access-token"
_AUTHORITY = re.compile(r"([\w.-]+|\[[\da-f:.]+\])(?::\d+)?")
_OPEN_ENDPOINTS = {"static", "health.healthz", "health.readyz", "pages.sign_in"}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def host_name(authority: str) -> str:
    """The name in `host` or `host:port`; empty if it is malformed."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return match[1].strip("[]") if match else ""


def made_token(store: Path) -> str:
    """The token kept in the store's folder. On a read-only store it lasts for this run only."""
    path, token = store / TOKEN_FILE, secrets.token_urlsafe(24)
    with suppress(OSError):
        if kept := path.read_text().strip():
            return kept
    with suppress(OSError):
        store.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(f"{token}\n")
    return token


def session_of(token: str) -> str:
    """The cookie's value. It does not give the token away, and a new token ends all sessions."""
    return hmac.new(os.fsencode(token), b"session", hashlib.sha256).hexdigest()


def same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(os.fsencode(given), os.fsencode(secret))


def check_request() -> None:
    here = site()
    host = request.environ.get("HTTP_HOST", "localhost")
    if not _is_own(host_name(host), here.host_names, here.loopback):
        raise Forbidden(f"This server does not answer as {host}. Add the name to EDGEL_HOSTS.")
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and not _is_same_site(origin, host, here.settings.hosts):
        raise Forbidden("Requests from other sites are refused. Behind a proxy, set EDGEL_HOSTS.")
    if here.token and request.endpoint not in _OPEN_ENDPOINTS and not _holds(here.token):
        raise Unauthorized("Sign in, or send the access token as `Authorization: Bearer TOKEN`.")


def _is_own(name: str, names: frozenset[str], loopback: bool) -> bool:
    if name in names:
        return True
    # A foreign page can point its own name at this server, but not an address.
    address = _address(name)
    return address is not None and (address.is_loopback or not loopback)


def _is_same_site(origin: str, host: str, public_hosts: tuple[str, ...]) -> bool:
    authority = origin.partition("://")[2].lower()
    return authority == host.lower() or authority in public_hosts


def _holds(token: str) -> bool:
    scheme, _, bearer = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "bearer":
        return same_secret(os.fsdecode(bearer.strip().encode("latin-1")), token)
    return same_secret(request.cookies.get(COOKIE, ""), session_of(token))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

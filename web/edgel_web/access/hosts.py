"""The Host and Origin checks, which keep other sites' pages from using a browser's access."""

import ipaddress
import re

from flask import request

from edgel_web.errors import Forbidden
from edgel_web.site import site

_AUTHORITY = re.compile(r"([\w.-]+|\[[\da-f:.]+\])(?::\d+)?")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def host_name(authority: str) -> str:
    """The name in `host` or `host:port`; empty if it is malformed."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return match[1].strip("[]") if match else ""


def check_host_and_origin() -> None:
    here = site()
    host = request.environ.get("HTTP_HOST", "localhost")
    if not _is_own(host_name(host), here.host_names, is_loopback(here.host)):
        raise Forbidden(f"This server does not answer as {host}. Add the name to EDGEL_HOSTS.")
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and not _is_same_site(origin, host, here.settings.hosts):
        raise Forbidden("Requests from other sites are refused. Behind a proxy, set EDGEL_HOSTS.")


def _is_own(name: str, names: frozenset[str], loopback: bool) -> bool:
    if name in names:
        return True
    # A foreign page can point its own name at this server, but not an address.
    address = _address(name)
    return address is not None and (address.is_loopback or not loopback)


def _is_same_site(origin: str, host: str, public_hosts: tuple[str, ...]) -> bool:
    authority = origin.partition("://")[2].lower()
    return authority == host.lower() or authority in public_hosts


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

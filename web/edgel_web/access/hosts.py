"""The Host and Origin checks, which keep other sites' pages from using a browser's access."""

import ipaddress
import platform
import re

from flask import request

from edgel_web.errors import Forbidden

_AUTHORITY = re.compile(r"([\w.-]+|\[[\da-f:.]+\])(?::\d+)?")


class Hosts:
    """The names of a server that listens on `listening`, and is known by the `public` ones."""

    def __init__(self, listening: str, public: tuple[str, ...]) -> None:
        self.listening, self._public = listening, public
        address = _address(listening)
        self.loopback = address.is_loopback if address else listening == "localhost"
        self._names = {"localhost", listening.lower(), *map(_name_in, public)}
        if not self.loopback:
            machine = platform.node().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}
        self._names.discard("")

    def check_request(self) -> None:
        host = request.environ.get("HTTP_HOST", "localhost")
        if not self._is_own(_name_in(host)):
            raise Forbidden(f"This server does not answer as {host}. Add the name to EDGEL_HOSTS.")
        origin = request.environ.get("HTTP_ORIGIN")
        if origin and origin.partition("://")[2].lower() not in (host.lower(), *self._public):
            raise Forbidden(
                "Requests from other sites are refused. Behind a proxy, set EDGEL_HOSTS."
            )

    def home_url(self, port: object, prefix: str) -> str:
        """The page's address on the server's own machine."""
        name = {"0.0.0.0": "localhost", "::": "::1"}.get(self.listening, self.listening)
        authority = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        return f"http://{authority}/{prefix.strip('/')}".rstrip("/") + "/"

    def _is_own(self, name: str) -> bool:
        if name in self._names:
            return True
        # A foreign page can point its own name at this server, but not an address.
        address = _address(name)
        return address is not None and (address.is_loopback or not self.loopback)


def _name_in(authority: str) -> str:
    """The name in `host` or `host:port`; empty if it is malformed."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return match[1].strip("[]") if match else ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

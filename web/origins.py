"""Which web pages may use the server. CORS does not cover WebSockets, so both are checked here."""

from __future__ import annotations

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from agent.errors import NamedError
from web.settings import is_loopback


def check_origin(connection: HTTPConnection, allowed: Collection[str]) -> None:
    origin = connection.headers.get("origin")
    if origin is None or "*" in allowed or origin.lower() in allowed:
        return
    try:
        parts = urlsplit(origin.lower())
    except ValueError:
        parts = urlsplit("")
    # The scheme is not compared, since a proxy in front may be the one that speaks TLS.
    host = connection.headers.get("host", "").lower()
    if parts.scheme not in ("http", "https") or parts.netloc != host:
        raise NamedError(
            "origin_not_allowed",
            f"Pages from {origin[:100]} may not use this server. "
            "Add the origin to ANTIPHON_ALLOWED_ORIGINS.",
        )


def check_host(connection: HTTPConnection, allowed: Collection[str]) -> None:
    """A foreign page can point its own name at 127.0.0.1, and then its Origin matches the Host."""
    try:
        name = urlsplit(f"//{connection.headers.get('host', '')}").hostname or ""
    except ValueError:
        name = ""
    if not (is_loopback(name) or name in allowed or "*" in allowed):
        raise NamedError(
            "host_not_allowed",
            f"This server does not answer to {name[:100]!r}. Add it to ANTIPHON_ALLOWED_HOSTS.",
        )

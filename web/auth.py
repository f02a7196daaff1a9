"""Who may use the server: the key, the tokens minted with it, and the Host rule."""

from __future__ import annotations

import hashlib
import hmac
import math
import secrets
import time
from collections.abc import Sequence
from typing import Any

import jwt
from starlette.requests import HTTPConnection

from agent.errors import NamedError
from sessions.permissions import Grant, Permissions
from web.origins import check_host, check_origin
from web.settings import Settings

TOKEN_PREFIX = "ek_"  # OpenAI's browser client takes no other kind of key
KEY_SUBPROTOCOL = "openai-insecure-api-key."


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None
        # Every replica derives the same secret. Slowly, so that tokens do not help to guess keys.
        seed = self._key or secrets.token_bytes()
        self._secret = hashlib.scrypt(seed, salt=b"antiphon tokens", n=2**14, r=8, p=1)

    def check_host(self, connection: HTTPConnection) -> None:
        settings = self._settings
        if settings.allowed_hosts or not (self._key or settings.allow_public):
            check_host(connection, settings.allowed_hosts)

    def check_page(self, connection: HTTPConnection) -> None:
        """That no foreign web page is behind the request."""
        self.check_host(connection)
        check_origin(connection, self._settings.allowed_origins)

    def permissions(self, credential: str | None) -> Permissions:
        """An expired token's permit says so, and the caller must check it."""
        if self._key is None:
            return Permissions()
        if not credential:
            raise NamedError("unauthorized", "This server needs its key, or a token.")
        digests = (hashlib.sha256(each).digest() for each in (credential.encode(), self._key))
        if hmac.compare_digest(*digests):
            return Permissions()
        if not (claims := self._claims(credential)):
            raise NamedError("unauthorized", "The key or token is wrong.")
        expired = claims["exp"] <= time.time()
        return Permissions(
            claims["jti"], claims["agents"], claims["grants"], expired, claims.get("player")
        )

    def _claims(self, credential: str) -> dict[str, Any]:
        """Empty unless it is one of our tokens."""
        try:
            signed = credential.removeprefix(TOKEN_PREFIX)
            return jwt.decode(signed, self._secret, ["HS256"], {"verify_exp": False})
        except jwt.InvalidTokenError:
            return {}

    def mint(
        self,
        agents: Sequence[str],
        grants: Sequence[Grant],
        ttl_s: float,
        player: str | None = None,
    ) -> tuple[str, int]:
        """A token, and when it expires."""
        expires_at = math.ceil(time.time() + ttl_s)
        claims = {"jti": secrets.token_urlsafe(9), "exp": expires_at, "agents": agents}
        token = jwt.encode(claims | {"grants": grants, "player": player}, self._secret, "HS256")
        return TOKEN_PREFIX + token, expires_at


def credential_of(connection: HTTPConnection) -> str | None:
    """Never from the URL, which proxies log."""
    scheme, _, value = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip()
    offered = connection.scope.get("subprotocols", [])
    return next((p[len(KEY_SUBPROTOCOL) :] for p in offered if p.startswith(KEY_SUBPROTOCOL)), None)

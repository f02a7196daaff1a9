"""A server's HTTP routes, for the commands that use them."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

import httpx

from antiphon.connection import CallError, socket_url

TIMEOUT_S = 300


class Routes:
    def __init__(self, url: str, token: str | None = None) -> None:
        parts = urlsplit(socket_url(url))
        scheme = "https" if parts.scheme == "wss" else "http"
        self._base = f"{scheme}://{parts.netloc}{parts.path.removesuffix('/v1/talk')}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def request(self, method: str, path: str, **request: Any) -> httpx.Response:
        try:
            async with httpx.AsyncClient(headers=self._headers, timeout=TIMEOUT_S) as client:
                answer = await client.request(method, self._base + path, **request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CallError(
                "cannot_connect",
                f"Cannot reach {self._base}: {error}. Is `antiphon serve` running there?",
            ) from None
        if answer.is_success:
            return answer
        try:
            failure = answer.json()["error"]
            raise CallError(failure["code"], failure["message"])
        except (ValueError, LookupError, TypeError):
            raise CallError("http_error", f"{path} answered {answer.status_code}.") from None

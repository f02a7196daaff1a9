"""What the three roles share on a server that speaks OpenAI's HTTP API."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agent.engines.base import Engine
from agent.engines.options import RemoteOptions, Url
from agent.engines.remote import Refused, Remote
from agent.runtime.tasks import now

MODELS = "/models"
HEALTH_EVERY_S = 30  # a hosted service counts requests
# Some services keep this route to another kind of key. A wrong key fails the first real request.
NOT_LISTED = (401, 403, 404, 405)


class OpenAiOptions(RemoteOptions):
    url: Url
    model: str
    extra: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)


class OpenAiEngine(Engine):
    role: str

    def __init__(self, options: OpenAiOptions, cache_dir: Path) -> None:
        self.model = options.model
        base = options.url.rstrip("/")
        base += "" if urlsplit(base).path else "/v1"
        self.remote = Remote(f"The {self.role} server", self.role, options, base)
        self._answered_at = -math.inf
        self._lists_models = True

    async def start(self) -> None:
        try:
            await self.remote.wait_until_up(MODELS)
        except Refused as refusal:
            if refusal.status not in NOT_LISTED:
                raise
            self._lists_models = False

    async def is_up(self) -> bool:
        if self._lists_models and now() > self._answered_at + HEALTH_EVERY_S:
            if not await self.remote.is_up(MODELS, may_stall=True):
                return False
            self._answered_at = now()
        return True

    async def close(self) -> None:
        await self.remote.close()

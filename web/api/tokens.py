"""`POST /v1/tokens`: short-lived credentials for browsers and games."""

from __future__ import annotations

import asyncio

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from sessions.permissions import Grant
from sessions.protocol.commands import Id, Player
from web.api.endpoint import Endpoint, json_body
from web.service import Service


class _Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agents: list[Id] | None = Field(None, max_length=64)  # None: the default agent
    ttl_s: float = Field(600, gt=0, le=86_400)
    grants: list[Grant] = Field([], max_length=8)
    player: Player | None = None


async def _mint(request: Request, stack: Stack, ticket: Ticket) -> Response:
    service = Service.of(request)
    wanted = await json_body(request, _Wanted) if await request.body() else _Wanted()
    agents = [service.agents.default] if wanted.agents is None else wanted.agents
    for name in agents:
        await asyncio.to_thread(service.agents.get, name)
    token, expires_at = service.access.mint(agents, wanted.grants, wanted.ttl_s, wanted.player)
    answer = {"token": token, "expires_at": expires_at}
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


mint_token = Endpoint(_mint, "server", max_bytes=16 << 10, grant=None)

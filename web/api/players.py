"""`/v1/players/{player}/memories`: list and erase."""

from __future__ import annotations

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from sessions.protocol.commands import Player
from web.api.endpoint import Endpoint, validated
from web.auth import credential_of
from web.service import Service


class _Path(BaseModel):
    player: Player


async def _memories(request: Request, stack: Stack, ticket: Ticket) -> Response:
    service, player = Service.of(request), validated(_Path, request.path_params).player
    service.access.permissions(credential_of(request)).check_player(player)
    if request.method == "DELETE":
        count = await service.memories.erase(player)
        return JSONResponse({"player": player, "deleted": True, "count": count})
    rows = await service.memories.listed(player)
    data = [row | {key: row[key] or None for key in ("character", "name")} for row in rows]
    return JSONResponse({"object": "list", "data": data}, headers={"Cache-Control": "no-store"})


player_memories = Endpoint(_memories, "server", max_bytes=0, grant="any")

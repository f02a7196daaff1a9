"""`POST /v1/realtime/client_secrets`."""

from __future__ import annotations

import uuid
from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.characters.state.values import as_text
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from sessions.persistence.db.presets import put_preset
from web.api.endpoint import Endpoint, json_body
from web.service import Service
from web.sockets.realtime.options import Options, SessionOptions


class _Expiry(Options):
    anchor: Literal["created_at"] = "created_at"
    seconds: int = Field(600, ge=1, le=7200)


class _Wanted(Options):
    expires_after: _Expiry = _Expiry()
    session: dict[str, Any] = Field({})


async def _create(request: Request, stack: Stack, ticket: Ticket) -> Response:
    service = Service.of(request)
    wanted = await json_body(request, _Wanted) if await request.body() else _Wanted()
    options = SessionOptions().updated(wanted.session)
    await options.resolved(stack)
    token, expires_at = service.access.mint([], ["inline_agents"], wanted.expires_after.seconds)
    await put_preset(service.database, token, as_text(wanted.session).encode(), expires_at)
    session = {"id": f"session_{uuid.uuid4().hex}", "object": "realtime.session", **options.shown()}
    answer = {"value": token, "expires_at": expires_at, "session": session}
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


create_secret = Endpoint(_create, "server", max_bytes=1 << 20, grant=None)

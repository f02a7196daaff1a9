"""`PATCH /v1/calls/{session_id}/state`: a game's backend changes a call's state."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, Field, RootModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.characters.state.values import JsonObject, as_text
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from sessions.protocol.commands import Plain
from sessions.protocol.events import MAX_PATCH_BYTES
from web.api.endpoint import Endpoint, json_body, validated
from web.service import Service


class _Path(BaseModel):
    session_id: Annotated[Plain, Field(max_length=64)]


async def _patch(request: Request, stack: Stack, ticket: Ticket) -> Response:
    session_id = validated(_Path, request.path_params).session_id
    patch = (await json_body(request, RootModel[JsonObject])).root
    if (size := len(as_text(patch).encode())) > MAX_PATCH_BYTES:  # 1e15 is written out in full
        message = f"As the client would get it, the patch takes {size} bytes of {MAX_PATCH_BYTES}."
        raise NamedError("too_large", message)
    is_applied = await Service.of(request).backend.patch(session_id, patch)
    answer = {"session_id": session_id, "applied": is_applied}
    return JSONResponse(answer, 200 if is_applied else 202)


patch_state = Endpoint(
    _patch, "server", MAX_PATCH_BYTES, statuses={"unknown_call": 404, "queue_full": 429}, grant=None
)

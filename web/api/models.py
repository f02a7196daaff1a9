"""`GET /v1/models`: the engines in use."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from web.api.endpoint import Endpoint


async def _list_models(request: Request, stack: Stack, ticket: Ticket) -> Response:
    models = {
        role: {
            "id": engine.model,
            "object": "model",
            "created": 0,
            "owned_by": "antiphon",
            "role": role,
            "notice": engine.notice,
            **engine.details,
        }
        for role, engine in stack.engines.items()
    }
    models["tts"] |= {"voices": [*stack.library.voices], "voice_details": stack.library.described()}
    return JSONResponse({"object": "list", "data": list(models.values())})


list_models = Endpoint(_list_models, "server", max_bytes=0, grant="any")

"""`POST /v1/generate`: one JSON value from the chat model, under a schema."""

from __future__ import annotations

import asyncio
from contextlib import aclosing
from typing import Any

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.characters.schemas.schema import checked_json, prepare
from agent.characters.state.values import Json, JsonObject, as_text
from agent.engines.base import Message
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import ms_since, now
from agent.stack import Stack
from web.api.endpoint import Endpoint, json_body


class _Question(BaseModel):
    system_prompt: str = Field("", max_length=64_000)
    context: Json = None
    user_prompt: str = Field(min_length=1, max_length=64_000)
    wanted: JsonObject = Field(alias="schema", min_length=1)


async def _generate(request: Request, stack: Stack, ticket: Ticket) -> Response:
    began = now()
    question = await json_body(request, _Question)
    try:
        schema = await asyncio.to_thread(prepare, question.wanted)
    except ValueError as error:
        raise NamedError("invalid_schema", f"schema: {error}") from None
    # The model never sees the grammar, so the prompt shows it the schema.
    system = f"{question.system_prompt}\nAnswer with JSON of this schema: {as_text(schema)}"
    state = "" if question.context in (None, {}) else f"State: {as_text(question.context)}\n\n"
    messages = [Message("system", system.strip()), Message("user", state + question.user_prompt)]
    async with aclosing(stack.llm.generate(messages, schema, ticket)) as pieces:
        data = checked_json("".join([piece async for piece in pieces]), schema)
    return JSONResponse({"ok": True, "data": data, "ms": ms_since(began)})


def _failure(error: NamedError, ms: int) -> dict[str, Any]:
    return {"ok": False, "error": error.message, "code": error.code, "ms": ms}


generate = Endpoint(_generate, "chat model", max_bytes=1 << 20, failure=_failure)

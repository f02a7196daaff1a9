"""The text of a streamed chat completion."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator

import httpx
from httpx_sse import EventSource, SSEError

from agent.engines.remote import Refused, Remote
from agent.errors import NamedError

CHAT = "/v1/chat/completions"


async def read_answer(response: httpx.Response, remote: Remote) -> AsyncIterator[str]:
    events, finish = EventSource(response).aiter_sse(), None
    while True:
        try:  # keep-alive comments would hide a stalled model from the read time-out
            sent = await asyncio.wait_for(anext(events, None), remote.timeout_s)
        except TimeoutError:
            raise remote.timed_out() from None
        except SSEError as error:
            raise remote.unexpected(CHAT) from error
        if sent is None:
            break
        if (data := sent.data.strip()) in ("", "[DONE]"):
            continue
        with remote.expecting(CHAT):
            event = json.loads(data)
            if "error" in event:
                code = isinstance(event["error"], dict) and event["error"].get("code")
                raise Refused(remote.name, remote.role, code or 500, data)
            choice = event["choices"][0] if event["choices"] else {}
            text = choice.get("delta", {}).get("content")
            finish = choice.get("finish_reason") or finish
        if text:
            yield text
    if finish != "stop":
        raise NamedError(
            "bad_model_output", "The model's answer was cut off. Raising llm.max_tokens may help."
        )

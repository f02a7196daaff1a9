"""The text of a streamed chat completion."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator

import httpx

from agent.engines.remote import Refused, Remote
from agent.errors import NamedError
from agent.runtime.tasks import now

CHAT = "/v1/chat/completions"


async def read_answer(response: httpx.Response, remote: Remote) -> AsyncIterator[str]:
    heard_at, finish = now(), None
    async for line in response.aiter_lines():
        if not line.startswith("data:"):
            # Keep-alive comments would hide a stalled model from the read time-out.
            if line and now() - heard_at > remote.timeout_s:
                raise remote.timed_out()
            continue
        if (data := line.removeprefix("data:").strip()) == "[DONE]":
            continue
        with remote.expecting(CHAT):
            event = json.loads(data)
            if "error" in event:
                code = isinstance(event["error"], dict) and event["error"].get("code")
                raise Refused(remote.name, remote.role, code or 500, line)
            choice = event["choices"][0] if event["choices"] else {}
            text = choice.get("delta", {}).get("content")
            finish = choice.get("finish_reason") or finish
        if text:
            yield text
        heard_at = now()
    if finish != "stop":
        raise NamedError(
            "bad_model_output", "The model's answer was cut off. Raising llm.max_tokens may help."
        )

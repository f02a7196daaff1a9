"""The text of a streamed chat completion."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator

import httpx
from httpx_sse import EventSource, SSEError

from agent.engines.remote import Refused, Remote
from agent.errors import NamedError
from agent.runtime.tasks import now

CHAT = "/chat/completions"
THOUGHTS = ("reasoning", "reasoning_content")


class CutOff(NamedError):
    def __init__(self, *, has_words: bool) -> None:
        cause = "was cut off" if has_words else "never began, as thinking used up its tokens"
        message = f"The model's answer {cause}. Raising llm.max_tokens may help."
        super().__init__("bad_model_output", message)


async def read_answer(response: httpx.Response, remote: Remote) -> AsyncIterator[str]:
    """Only words or thoughts count as progress: a stalled model may send empty events for ever."""
    events, finish, has_words = EventSource(response).aiter_sse(), None, False
    deadline = now() + remote.timeout_s
    while True:
        try:
            async with asyncio.timeout_at(deadline):
                sent = await anext(events, None)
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
            if event.get("error"):
                code = isinstance(event["error"], dict) and event["error"].get("code")
                raise Refused(remote.name, remote.role, code or 500, data)
            choice = event["choices"][0] if event["choices"] else {}
            delta = choice.get("delta") or {}
            finish = finish or ("refusal" if delta.get("refusal") else choice.get("finish_reason"))
        if text := delta.get("content"):
            has_words = has_words or bool(text.strip())
            yield text
        if text or any(map(delta.get, THOUGHTS)):
            deadline = now() + remote.timeout_s
    if finish is None:
        raise NamedError("engine_unreachable", f"{remote.name} hung up in mid-answer.")
    if finish == "length":
        raise CutOff(has_words=has_words)
    if finish != "stop":
        raise NamedError("bad_model_output", f"The model would not answer: {str(finish)[:40]}.")

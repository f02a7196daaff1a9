"""The text of a streamed chat completion."""

from __future__ import annotations

import asyncio
import json
import math
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

import httpx
from httpx_sse import EventSource, SSEError

from agent.engines.base import CutOff, Token
from agent.engines.remote import Refused, Remote
from agent.errors import NamedError
from agent.runtime.tasks import now

CHAT = "/chat/completions"
THOUGHTS = ("reasoning", "reasoning_content")
MAX_RIVALS = 5  # tokens whose probabilities are asked for, in each place


def scored(text: str, logprobs: Sequence[Any]) -> Iterator[Token]:
    """A part of a character is in no token's text, so what lies between two has no score."""
    for each in logprobs:
        if each["token"] and each["token"] in text:
            before, _, text = text.partition(each["token"])
            rivals = (*(each.get("top_logprobs") or ()), each)
            yield from [Token(before)] if before else []
            yield Token(each["token"], {r["token"]: math.exp(r["logprob"] or 0) for r in rivals})
    yield from [Token(text)] if text else []


async def read_answer(response: httpx.Response, remote: Remote) -> AsyncIterator[Token]:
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
            text = delta.get("content") or ""
            tokens = list(scored(text, (choice.get("logprobs") or {}).get("content") or ()))
            has_words = has_words or bool(text.strip())
        for token in tokens:
            yield token
        if text or any(map(delta.get, THOUGHTS)):
            deadline = now() + remote.timeout_s
    if finish is None:
        raise NamedError("engine_unreachable", f"{remote.name} hung up in mid-answer.")
    if finish == "length":
        raise CutOff(has_words=has_words)
    if finish != "stop":
        raise NamedError("bad_model_output", f"The model would not answer: {str(finish)[:40]}.")

"""The text of a chat completion, streamed or whole."""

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
# Services have many words for a normal end, so only the others are listed.
CUT_OFF, REFUSED = ("length", "model_length"), ("content_filter", "refusal", "safety", "error")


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
            tokens, is_thinking, reason = _read_event(json.loads(data), remote)
        finish, has_words = finish or reason, has_words or _has_words(tokens)
        for token in tokens:
            yield token
        if tokens or is_thinking:
            deadline = now() + remote.timeout_s
    _check_finish(finish, has_words, remote)


def read_whole_answer(answer: Any, remote: Remote) -> list[Token]:
    with remote.expecting(CHAT):
        tokens, _, finish = _read_event(answer, remote)
    _check_finish(finish, _has_words(tokens), remote)
    return tokens


def _read_event(event: Any, remote: Remote) -> tuple[list[Token], bool, str | None]:
    """Its tokens, whether it has thoughts, and why the answer ended, if it did."""
    if event.get("error"):
        code = isinstance(event["error"], dict) and event["error"].get("code")
        raise Refused(remote.name, remote.role, code or 500, json.dumps(event))
    choice = event["choices"][0] if event["choices"] else {}
    said = choice.get("delta") or choice.get("message") or {}
    content = said.get("content") or ""
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    text = "".join(part["text"] for part in parts if part["type"] == "text")
    is_thinking = any(map(said.get, THOUGHTS)) or any(part["type"] != "text" for part in parts)
    finish = "refusal" if said.get("refusal") else choice.get("finish_reason")
    tokens = list(scored(text, (choice.get("logprobs") or {}).get("content") or ()))
    return tokens, is_thinking, str(finish).lower() if finish else None


def _has_words(tokens: Sequence[Token]) -> bool:
    return any(token.text.strip() for token in tokens)


def _check_finish(finish: str | None, has_words: bool, remote: Remote) -> None:
    if finish is None:
        raise NamedError("engine_unreachable", f"{remote.name} hung up in mid-answer.")
    if finish in CUT_OFF:
        raise CutOff(has_words=has_words)
    if finish in REFUSED:
        raise NamedError("bad_model_output", f"The model would not answer: {finish}.")

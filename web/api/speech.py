"""`POST /v1/audio/speech`, as OpenAI's, sent clause by clause."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from agent.audio.file_writer import MEDIA_TYPES, FileEncoder, FileFormat
from agent.characters.state.values import as_text
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from agent.text.clauses import clauses_of
from agent.text.spoken import as_spoken
from web.api.endpoint import Endpoint, json_body
from web.api.voice_names import library_voice


class _Speech(BaseModel):
    input: str = Field(min_length=1, max_length=4096)
    voice: str = Field("alloy", max_length=128)
    instructions: str | None = Field(None, max_length=4096)
    response_format: FileFormat = "mp3"
    speed: float = Field(1, ge=0.25, le=4)
    stream_format: Literal["audio", "sse"] = "audio"

    @field_validator("voice", mode="before")
    @classmethod
    def _by_id(cls, voice: Any) -> Any:
        return voice.get("id") if isinstance(voice, dict) else voice


async def _speech(request: Request, stack: Stack, ticket: Ticket) -> Response:
    asked = await json_body(request, _Speech)
    voice = library_voice(stack.library, asked.voice)
    clauses = await asyncio.to_thread(clauses_of, asked.input, verbatim=True)
    if not clauses:
        raise NamedError("bad_message", "input: it has no words to speak.")

    async def encoded() -> AsyncGenerator[bytes]:
        encoder = FileEncoder(asked.response_format, asked.speed)
        for clause in clauses:
            spoken = as_spoken(clause, stack.library.voices[voice].language).text
            async with aclosing(
                stack.tts.speak(spoken, voice, ticket, asked.instructions)
            ) as sounds:
                async for sound in sounds:
                    yield await asyncio.to_thread(encoder.feed, sound)
        yield await asyncio.to_thread(encoder.finish)

    async def body() -> AsyncGenerator[bytes]:
        async with aclosing(chunks):
            yield first
            async for chunk in chunks:
                yield chunk

    chunks = encoded()
    first = await anext(chunks)  # so that a dead engine gets an error status, not an empty 200
    if asked.stream_format == "sse":
        return StreamingResponse(_as_events(body()), media_type="text/event-stream")
    return StreamingResponse(body(), media_type=MEDIA_TYPES[asked.response_format])


async def _as_events(chunks: AsyncGenerator[bytes]) -> AsyncGenerator[str]:
    async with aclosing(chunks):
        async for chunk in chunks:
            if audio := base64.b64encode(chunk).decode():
                yield f"data: {as_text({'type': 'speech.audio.delta', 'audio': audio})}\n\n"
    usage = dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0)
    yield f"data: {as_text({'type': 'speech.audio.done', 'usage': usage})}\n\n"


speech = Endpoint(_speech, "synthesiser", max_bytes=64 << 10)

"""`POST /v1/audio/transcriptions`, as OpenAI's. Several files make a batch."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from agent.audio.pcm import Sound
from agent.engines.base import Hints, Transcript
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import all_of
from agent.stack import Stack
from agent.text.languages import Language, language_name
from agent.text.lipsync import Span
from web.api.endpoint import Endpoint, validated
from web.api.forms import form_of, sounds_in

MAX_SECONDS = 600  # of all the files together


class _Options(BaseModel):
    language: Language | None = None
    prompt: str = Field("", max_length=2000)
    response_format: Literal["json", "verbose_json", "text", "srt", "vtt"] = "json"
    timestamp_granularities: list[Literal["word", "segment"]] = []
    stream: bool = False


async def _transcriptions(request: Request, stack: Stack, ticket: Ticket) -> Response:
    options, sounds = await _read_form(request)
    stack.asr.check_language(options.language)
    verbose = options.response_format == "verbose_json"
    word_times = "word" in options.timestamp_granularities
    if word_times and not verbose:
        raise NamedError("bad_message", "Word timestamps need response_format verbose_json.")
    if len(sounds) > 1 and (options.stream or not options.response_format.endswith("json")):
        raise NamedError("bad_message", "A batch needs json or verbose_json, and no stream.")
    hotwords = tuple(filter(None, map(str.strip, re.split(r"[,，、\n]", options.prompt))))
    hints = Hints(options.language, hotwords)
    heard = await all_of(
        *(stack.asr.transcribe(s.samples, hints, ticket, word_times=word_times) for s in sounds)
    )
    if options.stream:
        return _as_events(heard[0])
    if options.response_format == "text":
        return PlainTextResponse(heard[0].text + "\n")
    if options.response_format in ("srt", "vtt"):
        return PlainTextResponse(_subtitles(heard[0].segments, options.response_format))
    results = [
        {"text": transcript.text, "usage": {"type": "duration", "seconds": round(sound.seconds, 3)}}
        | (_details(transcript, sound, word_times) if verbose else {})
        for transcript, sound in zip(heard, sounds, strict=True)
    ]
    return JSONResponse(results[0] if len(results) == 1 else {"results": results})


async def _read_form(request: Request) -> tuple[_Options, list[Sound]]:
    async with form_of(request) as (form, fields):
        name = "timestamp_granularities"
        options = validated(
            _Options, fields | {name: form.getlist(name) + form.getlist(f"{name}[]")}
        )
        return options, await sounds_in(form, "file", MAX_SECONDS)


def _details(transcript: Transcript, sound: Sound, word_times: bool) -> dict[str, Any]:
    details: dict[str, Any] = {
        "task": "transcribe",
        "language": language_name(transcript.language).lower() if transcript.language else "",
        "duration": round(sound.seconds, 3),
        "segments": [{"id": n, **vars(span)} for n, span in enumerate(transcript.segments)],
    }
    if word_times:
        details["words"] = [
            {"word": w.text, "start": w.start, "end": w.end} for w in transcript.words
        ]
    return details


def _as_events(transcript: Transcript) -> Response:
    events = (
        {"type": "transcript.text.delta", "delta": transcript.text},
        {"type": "transcript.text.done", "text": transcript.text},
    )
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Response(body, media_type="text/event-stream")


def _subtitles(segments: Sequence[Span], kind: str) -> str:
    def clock(seconds: float) -> str:
        minutes, ms = divmod(round(seconds * 1000), 60_000)
        point = "," if kind == "srt" else "."
        return f"{minutes // 60:02}:{minutes % 60:02}:{ms // 1000:02}{point}{ms % 1000:03}"

    cues = [
        f"{number}\n{clock(span.start)} --> {clock(span.end)}\n{span.text}\n\n"
        for number, span in enumerate(segments, 1)
    ]
    return ("WEBVTT\n\n" if kind == "vtt" else "") + "".join(cues)


transcriptions = Endpoint(_transcriptions, "recogniser", max_bytes=None)

"""`POST /v1/embeddings`: voice vectors for audio files sent in the request."""

from __future__ import annotations

import asyncio
import base64
import io
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.audio.file_reader import read_sound
from agent.audio.pcm import RATE, Sound
from agent.engines.base import unit
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from web.api.endpoint import Endpoint, json_body

MAX_CLIPS = 64
MAX_CLIP_SECONDS = 60
MAX_TOTAL_SECONDS = 900


class _Clips(BaseModel):
    input: Annotated[
        list[str],
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
        Field(min_length=1, max_length=MAX_CLIPS),
    ]
    normalize: bool = False
    encoding_format: Literal["float", "base64"] = "float"


async def _embeddings(request: Request, stack: Stack, ticket: Ticket) -> Response:
    asked = await json_body(request, _Clips)
    rate = stack.embedder.details.get("sample_rate", RATE)
    sounds = await asyncio.to_thread(_decode, asked.input, rate)
    data = []
    for index, sound in enumerate(sounds):
        vector = await stack.embedder.embed(sound, ticket)
        vector = unit(vector) if asked.normalize else vector
        packed = base64.b64encode(vector.astype("<f4").tobytes()).decode()
        embedding = packed if asked.encoding_format == "base64" else vector.tolist()
        data.append({"object": "embedding", "index": index, "embedding": embedding})
    seconds = round(sum(sound.seconds for sound in sounds), 3)
    usage = {"prompt_tokens": 0, "total_tokens": 0, "audio_seconds": seconds}
    return JSONResponse(
        {"object": "list", "data": data, "model": stack.embedder.model, "usage": usage}
    )


def _decode(clips: list[str], rate: int) -> list[Sound]:
    sounds: list[Sound] = []
    for index, clip in enumerate(clips):
        encoded = clip.partition(",")[2] if clip.startswith("data:") else clip
        try:
            file = io.BytesIO(base64.b64decode("".join(encoded.split()), validate=True))
            sounds.append(read_sound(file, rate, MAX_CLIP_SECONDS))
        except ValueError:
            raise NamedError(
                "bad_audio",
                f"input {index} must be an audio file in base64 or a data URI, not a path or URL.",
            ) from None
        except NamedError as error:
            raise NamedError(error.code, f"input {index}: {error}") from None
        if sum(sound.seconds for sound in sounds) > MAX_TOTAL_SECONDS:
            raise NamedError("audio_too_long", f"The clips are over {MAX_TOTAL_SECONDS} s in all.")
    return sounds


embeddings = Endpoint(_embeddings, "speaker embedder", max_bytes=None)

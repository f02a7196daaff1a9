"""Multipart uploads of audio."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from agent.audio.file_reader import read_sound
from agent.audio.pcm import RATE, Sound
from agent.errors import NamedError

MAX_FILES = 16


@asynccontextmanager
async def form_of(request: Request) -> AsyncIterator[tuple[FormData, dict[str, Any]]]:
    """The form, and those of its fields that hold text."""
    try:
        form = await request.form(max_files=MAX_FILES, max_fields=64)
    except (HTTPException, ValueError) as error:
        cause = getattr(error, "detail", error)
        raise NamedError("bad_message", f"The form cannot be read: {cause}") from None
    try:
        yield form, {key: value for key, value in form.items() if isinstance(value, str) and value}
    finally:
        await form.close()


async def sounds_in(form: FormData, field: str, max_seconds: float) -> list[Sound]:
    files = [file for file in form.getlist(field) if isinstance(file, UploadFile)]
    if not files or len(files) != len(form.getlist(field)):
        raise NamedError(
            "bad_message", f"Upload the audio itself as the multipart field {field!r}."
        )
    sounds: list[Sound] = []
    for file in files:
        sounds.append(await asyncio.to_thread(read_sound, file.file, RATE, max_seconds))
        if sum(sound.seconds for sound in sounds) > max_seconds:
            raise NamedError("audio_too_long", f"The files are over {max_seconds:g} s in all.")
    return sounds

"""Reads the model's answer while it is being written, trusting none of it."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

from pydantic_core import from_json

from agent.characters.files.definition import SPEECH_KEY
from agent.characters.schemas.schema import Schema, bad_output, checked_json

MAX_ANSWER_CHARS = 32_000


async def speech_in(answer: AsyncGenerator[str], schema: Schema) -> AsyncGenerator[str]:
    """The words that each piece of JSON adds."""
    text, length = "", 0
    async with aclosing(answer) as pieces:
        async for piece in pieces:
            if len(text := text + piece) > MAX_ANSWER_CHARS:
                raise bad_output(f"it is over {MAX_ANSWER_CHARS} characters")
            try:
                so_far = text.strip() and from_json(text, allow_partial="trailing-strings")
            except ValueError as error:
                raise bad_output(f"it is not JSON ({error})") from None
            speech = so_far.get(SPEECH_KEY) if isinstance(so_far, dict) else None
            if isinstance(speech, str) and len(speech) > length:
                yield speech[length:]
                length = len(speech)
    checked_json(text, schema)

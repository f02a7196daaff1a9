"""Set lines in the caller's language, by the chat model."""

from __future__ import annotations

from contextlib import aclosing

from cachetools import LRUCache

from agent.characters.lines.script import DEFAULTS, Line
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import checked_json
from agent.characters.state.values import as_text
from agent.engines.base import ChatModel, Message
from agent.runtime.scheduler import Ticket
from agent.text.languages import language_name

MAX_KEPT = 1000
MAX_CHARS = 300  # a longer line is spoken as written
SHOWN = ("failed", "fallback")


class Translator:
    def __init__(self, llm: ChatModel) -> None:
        self._llm = llm
        self._kept: LRUCache[tuple[str, str], str] = LRUCache(MAX_KEPT)

    async def text(self, line: Line, language: str, ticket: Ticket) -> str:
        if line.language in (None, language) or not 0 < len(line.text) <= MAX_CHARS:
            return line.text
        key = (line.text, language)
        self._kept[key] = text = self._kept.get(key) or await self._translate(*key, ticket)
        return text

    async def _translate(self, text: str, language: str, ticket: Ticket) -> str:
        name = language_name(language)
        messages = [Message("system", f"Translate each text into {name}. Keep names and numbers.")]
        for key in SHOWN if language in DEFAULTS and language != "en" else ():
            messages.append(Message("user", as_text(DEFAULTS["en"][key])))
            messages.append(Message("assistant", as_text({name: DEFAULTS[language][key]})))
        messages.append(Message("user", as_text(text)))
        schema = closed_object(
            {name: {"type": "string", "minLength": 1, "maxLength": 2 * len(text) + 20}}
        )
        async with aclosing(self._llm.generate(messages, schema, ticket, greedy=True)) as pieces:
            return str(checked_json("".join([piece async for piece in pieces]), schema)[name])

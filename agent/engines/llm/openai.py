"""A chat model behind `/v1/chat/completions`: Ollama, LM Studio, vLLM or a hosted service."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from agent.characters.definition import SPEECH_KEY
from agent.characters.rules import closed_object
from agent.characters.schemas import checked_json, decodable
from agent.characters.state import as_text
from agent.engines.base import ChatModel, Message, PromptTooLong
from agent.engines.llm.chat_stream import CHAT, read_answer
from agent.engines.llm.control_tokens import defuse_any
from agent.engines.openai import OpenAiEngine, OpenAiOptions
from agent.engines.options import EngineSpec, SamplingOptions
from agent.engines.remote import Refused
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket

# No model would write this by itself.
PROBE = closed_object({"zq": {"enum": ["kx1", "kx2"]}})
BAD_REQUEST = (400, 413, 422)
_THOUGHTS = re.compile(r"(?s)^.*</think>|```\w*")


class ChatOptions(SamplingOptions, OpenAiOptions):
    prefill: bool = False  # worth it where prompts are cached and requests are free


class OpenAiChat(OpenAiEngine, ChatModel):
    role = "llm"

    def __init__(self, options: ChatOptions, cache_dir: Path) -> None:
        super().__init__(options, cache_dir)
        self._options = options
        self._follows_schemas = False

    async def start(self) -> None:
        await super().start()
        try:
            answer = self._stream([Message("user", "Say hello.")], PROBE, 0)
            checked_json("".join([piece async for piece in answer]), PROBE)
            self._follows_schemas = True
        except NamedError as error:
            if error.code != "bad_model_output" and getattr(error, "status", 0) not in BAD_REQUEST:
                raise
            self.notice = (
                f"The server of {self.model} does not follow response_format, so each answer is "
                "checked once it is whole, and speech starts later."
            )

    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        if self._options.prefill:
            await self.remote.json("POST", CHAT, json=self._request(messages, max_tokens=1))

    async def generate(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        ticket: Ticket,
        *,
        greedy: bool = False,
    ) -> AsyncGenerator[str]:
        temperature = 0 if greedy else self._options.temperature
        if self._follows_schemas:
            schema = await asyncio.to_thread(decodable, schema)
            async with aclosing(self._stream(messages, schema, temperature)) as pieces:
                async for piece in pieces:
                    yield piece
            return
        *earlier, last = messages
        wanted = f"{last.content}\n(Answer only with JSON of this schema: {as_text(schema)})"
        answer = self._stream([*earlier, Message(last.role, wanted)], None, temperature)
        yield _as_if_decoded("".join([piece async for piece in answer]), schema)

    async def _stream(
        self, messages: Sequence[Message], schema: dict[str, Any] | None, temperature: float
    ) -> AsyncGenerator[str]:
        request = self._request(messages, stream=True, temperature=temperature)
        if schema:
            named = {"name": "answer", "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        try:
            async with self.remote.stream("POST", CHAT, json=request) as response:
                async for text in read_answer(response, self.remote):
                    yield text
        except Refused as refusal:
            if refusal.status in BAD_REQUEST and "context" in refusal.body:
                raise PromptTooLong from refusal
            raise

    def _request(self, messages: Sequence[Message], **fields: Any) -> dict[str, Any]:
        """A null in `extra` takes a field out."""
        chat = [{"role": each.role, "content": defuse_any(each.content)} for each in messages]
        usual = {"model": self.model, "messages": chat, "max_tokens": self._options.max_tokens}
        return {k: v for k, v in (usual | fields | self._options.extra).items() if v is not None}


def _as_if_decoded(text: str, schema: dict[str, Any]) -> str:
    """Bare, with only the schema's keys. Whoever reads it still validates it."""
    text, keys = _THOUGHTS.sub("", text).strip(), list(schema.get("properties", ()))
    with suppress(ValueError):
        answer, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        return as_text({key: answer[key] for key in keys if key in answer} if keys else answer)
    return as_text({SPEECH_KEY: text}) if keys == [SPEECH_KEY] and "{" not in text else text


ENGINE = EngineSpec(ChatOptions, OpenAiChat)

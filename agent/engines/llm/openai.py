"""A chat model behind `/v1/chat/completions`: Ollama, LM Studio, vLLM or a hosted service."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from agent.characters.files.definition import SPEECH_KEY
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import Schema, checked_json, decodable
from agent.characters.state.values import as_text
from agent.engines.base import ChatModel, CutOff, Message, PromptTooLong, Token
from agent.engines.llm.chat_stream import CHAT, MAX_RIVALS, read_answer, read_whole_answer
from agent.engines.llm.control_tokens import defuse_any
from agent.engines.llm.strict_schema import strict, without_added_nulls
from agent.engines.openai import OpenAiEngine, OpenAiOptions
from agent.engines.options import EngineSpec, SamplingOptions
from agent.engines.remote import Refused
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket

# No model would write this by itself.
PROBE = closed_object({"zq": {"enum": ["kx1", "kx2"]}})
GREETING = (Message("user", "Say hello."),)
SCORING = {"logprobs": True, "top_logprobs": MAX_RIVALS}
BAD_REQUEST = (400, 413, 422)
EFFORTS = ("none", "minimal", "low", None)  # the least that a model takes
THINKING_TOKENS = 4096  # more, for one that cannot be kept from it
BYTES_PER_TOKEN = 3  # fewer than most text has
WRAPPED = "value"  # an answer that is not an object goes under this key
_TOO_LONG = re.compile(
    r"(?i)context[ _](?:length|size|window)|prompt is too long|maximum number of tokens"
)
_THOUGHTS = re.compile(r"(?s)^.*</think>|```\w*")


class ChatOptions(SamplingOptions, OpenAiOptions):
    prefill: bool = False  # worth it where prompts are cached and requests are free
    context: int = Field(ChatModel.context, ge=512)


class OpenAiChat(OpenAiEngine, ChatModel):
    role = "llm"

    def __init__(self, options: ChatOptions, cache_dir: Path) -> None:
        super().__init__(options, cache_dir)
        self._options, self.context = options, options.context
        # Servers differ in the fields that they take, and the start finds out how.
        self._follows_schemas = self._takes_temperature = self._streams = True
        self._cuts_in_silence = False
        self._limit_field, self._efforts, self._thinks = "max_tokens", list(EFFORTS), False
        self._scoring: dict[str, Any] = {}

    async def start(self) -> None:
        await super().start()
        while True:
            try:
                schema = strict(PROBE) if self._follows_schemas else None
                text = await _text(self._stream(GREETING, schema, 0, is_strict=True))
                if schema:
                    checked_json(text, PROBE)
                break
            except NamedError as error:
                if not self._gives_way_to(error):
                    raise
        await self._ask_ollama_for_its_context()
        if self._follows_schemas:
            with suppress(NamedError):  # many refuse, or ignore it
                answer = self._stream(GREETING, schema, 0, is_strict=True, **SCORING)
                tokens = [token async for token in answer]
                self._scoring = SCORING if any(each.probabilities for each in tokens) else {}
        else:
            self.notice = (
                f"The server of {self.model} does not follow response_format, so each answer is "
                "checked once it is whole, and speech starts later."
            )

    async def _ask_ollama_for_its_context(self) -> None:
        """It drops old messages in silence where others refuse. The probe has loaded the model."""
        address = f"{self._options.url.rstrip('/').removesuffix('/v1')}/api/ps"
        with suppress(NamedError), self.remote.expecting(address):
            for loaded in (await self.remote.json("GET", address, retry=False))["models"]:
                if loaded["name"] in (self.model, f"{self.model}:latest"):
                    self.context = min(self.context, loaded.get("context_length") or self.context)
                    self._cuts_in_silence = True

    def _gives_way_to(self, error: NamedError) -> bool:
        """Changes what this failure of the probe blames, if anything is left to change."""
        why = error.body if isinstance(error, Refused) and error.status in BAD_REQUEST else None
        if why is None and error.code != "bad_model_output":
            return False
        if "max_completion_tokens" in (why := why or "") and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"
        elif "temperature" in why and self._takes_temperature:
            self._takes_temperature = False
        elif "stream" in why.lower() and self._streams:
            self._streams = False
        elif re.search("(?i)reasoning|think", why) and self._efforts[0]:
            self._efforts.pop(0)
            self._thinks = self._efforts[0] is not None
        elif isinstance(error, CutOff) and not self._thinks:
            self._thinks = True
        elif self._follows_schemas:
            self._follows_schemas = False
        elif why and self._efforts[0]:  # it does not say which field it refuses
            self._efforts, self._follows_schemas = [None], True
        else:
            return False
        return True

    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        if self._options.prefill:
            await self.remote.json("POST", CHAT, json=self._request(messages, 1))

    async def generate(
        self, messages: Sequence[Message], schema: Schema, ticket: Ticket, *, greedy: bool = False
    ) -> AsyncGenerator[str]:
        temperature = 0 if greedy else self._options.temperature
        whole = schema if "properties" in schema else closed_object({WRAPPED: schema})
        if self._follows_schemas:
            decoded = await asyncio.to_thread(decodable, whole)
            async with aclosing(self._decoded(messages, decoded, temperature)) as tokens:
                if list(whole["properties"]) == [SPEECH_KEY]:  # it is spoken as it comes
                    async for token in tokens:
                        yield token.text
                    return
                text = await _text(tokens)
        else:
            *earlier, last = messages
            wanted = f"{last.content}\n(Answer only with JSON of this schema: {as_text(whole)})"
            answer = self._stream([*earlier, Message(last.role, wanted)], None, temperature)
            text = _as_if_decoded(await _text(answer), whole)
        with suppress(ValueError, LookupError, TypeError):  # whoever reads it still validates it
            value = await asyncio.to_thread(without_added_nulls, json.loads(text), whole)
            text = as_text(value if whole is schema else value[WRAPPED])
        yield text

    async def generate_scored(
        self, messages: Sequence[Message], schema: Schema, ticket: Ticket
    ) -> list[Token]:
        if not self._scoring:
            return await super().generate_scored(messages, schema, ticket)
        async with aclosing(self._decoded(messages, schema, 0, **self._scoring)) as tokens:
            return [token async for token in tokens]

    async def _decoded(
        self, messages: Sequence[Message], schema: Schema, temperature: float, **fields: Any
    ) -> AsyncGenerator[Token]:
        """Under `strict`, unless the schema has no such form or the server refuses that one."""
        forms = [(schema, False)]
        with suppress(ValueError):
            forms.insert(0, (await asyncio.to_thread(strict, schema), True))
        for form, is_strict in forms:
            try:
                answer = self._stream(messages, form, temperature, is_strict=is_strict, **fields)
                async with aclosing(answer):
                    async for token in answer:
                        yield token
                return
            except Refused as refusal:
                if not (is_strict and refusal.status in BAD_REQUEST and "schema" in refusal.body):
                    raise

    async def _stream(
        self,
        messages: Sequence[Message],
        schema: Schema | None,
        temperature: float,
        *,
        is_strict: bool = False,
        **fields: Any,
    ) -> AsyncGenerator[Token]:
        named = {"name": "answer", "schema": schema, "strict": is_strict}
        request = self._request(
            messages,
            self._options.max_tokens + THINKING_TOKENS * self._thinks,
            stream=self._streams,
            temperature=temperature if self._takes_temperature else None,
            response_format=schema and {"type": "json_schema", "json_schema": named},
            **fields,
        )
        size = sum(len(each.content.encode()) for each in messages)
        room = self.context - self._options.max_tokens
        if self._cuts_in_silence and size > room * BYTES_PER_TOKEN:
            raise PromptTooLong
        try:
            if self._streams:
                async with self.remote.stream("POST", CHAT, json=request) as response:
                    async for token in read_answer(response, self.remote):
                        yield token
            else:
                answer = await self.remote.json("POST", CHAT, json=request)
                for token in read_whole_answer(answer, self.remote):
                    yield token
        except Refused as refusal:
            if refusal.status in BAD_REQUEST and _TOO_LONG.search(refusal.body):
                raise PromptTooLong from refusal
            raise

    def _request(self, messages: Sequence[Message], limit: int, **fields: Any) -> dict[str, Any]:
        """A null in `extra` takes a field out."""
        chat = [{"role": each.role, "content": defuse_any(each.content)} for each in messages]
        fields |= {"model": self.model, "messages": chat, self._limit_field: limit}
        fields |= {"reasoning_effort": self._efforts[0], **self._options.extra}
        return {name: value for name, value in fields.items() if value is not None}


async def _text(tokens: AsyncGenerator[Token]) -> str:
    return "".join([token.text async for token in tokens])


def _as_if_decoded(text: str, schema: dict[str, Any]) -> str:
    """Bare, with only the schema's keys. Whoever reads it still validates it."""
    text, keys = _THOUGHTS.sub("", text).strip(), list(schema.get("properties", ()))
    with suppress(ValueError):
        answer, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        return as_text({key: answer[key] for key in keys if key in answer} if keys else answer)
    return as_text({SPEECH_KEY: text}) if keys == [SPEECH_KEY] and "{" not in text else text


ENGINE = EngineSpec(ChatOptions, OpenAiChat)

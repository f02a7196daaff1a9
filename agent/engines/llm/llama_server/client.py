"""llama.cpp as `llama-server`, launched by us or reached by URL.

A recurrent model such as Qwen3.5 can go back only to a checkpoint, and the server takes one four
tokens before the end of each prompt.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path, PureWindowsPath
from typing import Any

from agent.characters.schemas.schema import decodable
from agent.engines.base import CompletionModel, CutOff, Message, PromptTooLong, Token, cache_key
from agent.engines.llm.chat_stream import MAX_RIVALS, read_answer, scored
from agent.engines.llm.control_tokens import defuse_any
from agent.engines.llm.llama_server.options import LlamaServerOptions
from agent.engines.llm.llama_server.process import LlamaProcess
from agent.engines.llm.llama_server.slots import Slot, Slots
from agent.engines.llm.templates import for_template
from agent.engines.llm.weights import find_chat_weights
from agent.engines.remote import Refused, Remote
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import speculate

CHAT, COMPLETION = "/v1/chat/completions", "/completion"
TEMPLATE_TOKENS, TEMPLATE_TOKENS_PER_MESSAGE = 256, 16  # generous, for an upper bound


class LlamaServer(CompletionModel):
    def __init__(self, options: LlamaServerOptions, cache_dir: Path) -> None:
        self._options = options
        self._cache_dir = cache_dir
        self.process = None if options.url else LlamaProcess(options)
        reached_by = self.process.reached_by if self.process else options
        self._remote = Remote("llama-server", "llm", reached_by)
        self._tasks: list[asyncio.Task[Any]] = []

    async def start(self) -> None:
        name = await self._launch(self.process) if self.process else None
        await self._remote.wait_until_up("/health")
        properties = await self._remote.json("GET", "/props")  # unlike /health, it checks the key
        with self._remote.expecting("/props"):
            self.context = int(properties["default_generation_settings"]["n_ctx"])
            slots = int(properties["total_slots"])
            self._template = str(properties.get("chat_template", ""))
            self.model = name or PureWindowsPath(properties["model_path"]).name  # either slash
        self._slots = Slots(slots)
        self.details = {"context": self.context, "slots": slots}

    async def is_up(self) -> bool:
        return await self._remote.is_up("/health")

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._remote.close()
        if self.process:
            await self.process.stop()

    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        chat = await self._chat(messages)
        chat |= {"max_tokens": 0, "add_generation_prompt": False}
        *earlier, last = chat["messages"]
        with self._slot_for(messages, ticket) as slot:
            if slot.prefilled != chat and slot.settled != earlier:
                # For a checkpoint before the last message, which is the one that will change.
                opening = [*earlier, last | {"content": ""}]
                await self._prefill(slot, CHAT, chat | {"messages": opening})
                slot.settled = earlier
            await self._prefill(slot, CHAT, chat)

    def release(self, call: str) -> None:
        self._slots.release(call)

    async def generate(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        ticket: Ticket,
        *,
        greedy: bool = False,
    ) -> AsyncGenerator[str]:
        schema = await asyncio.to_thread(decodable, schema)
        request = await self._chat(messages) | {
            "stream": True,
            "max_tokens": self._options.max_tokens,
            "temperature": 0 if greedy else self._options.temperature,
            "response_format": {"type": "json_schema", "json_schema": {"schema": schema}},
        }
        try:
            with self._slot_for(messages, ticket) as slot:
                request = slot.addressed(request)
                async with self._remote.stream("POST", CHAT, json=request) as response:
                    async for token in read_answer(response, self._remote):
                        yield token.text
        except Refused as refusal:
            if "grammar" in refusal.body or "schema" in refusal.body:
                raise NamedError(
                    "invalid_schema",
                    "llama-server could not make a grammar of this schema. "
                    "A pattern needs ^ and $, and lengths must stay under 2,000.",
                ) from refusal
            raise

    async def prefill_text(self, text: str, ticket: Ticket) -> None:
        request = await self._completion(text) | {"n_predict": 0}
        with self._slot_for(text, ticket) as slot:
            await self._prefill(slot, COMPLETION, request)

    async def complete(
        self, text: str, grammar: str, ticket: Ticket, drafts: Sequence[str] = ()
    ) -> list[Token]:
        request = await self._completion(text) | {
            "grammar": grammar,
            "n_predict": self._options.max_tokens,
            "n_probs": MAX_RIVALS,
            "temperature": 0,
        }
        with self._slot_for(text, ticket) as slot:
            answer = await self._remote.json("POST", COMPLETION, json=slot.addressed(request))
        with self._remote.expecting(COMPLETION):
            if answer["stop_type"] == "limit":
                raise CutOff
            return list(scored(answer["content"], answer.get("completion_probabilities", ())))

    async def _prefill(self, slot: Slot, path: str, request: dict[str, Any]) -> None:
        """Never the same twice in a row: on a recurrent model, that crashes older servers."""
        if slot.prefilled != request:
            addressed, slot.prefilled = slot.addressed(request), request
            await self._remote.json("POST", path, json=addressed)

    def _slot_for(
        self, prompt: str | Sequence[Message], ticket: Ticket
    ) -> AbstractContextManager[Slot]:
        if isinstance(prompt, str):
            owner, text = ticket.call, prompt
        else:
            owner, text = cache_key(prompt, ticket), "\n".join(each.content for each in prompt)
        return self._slots.held_by(None if ticket.is_shared else owner, ticket.call, text)

    async def _completion(self, text: str) -> dict[str, Any]:
        prompt = defuse_any(text)
        if len(prompt.encode()) >= self._room:
            await self._check_length(prompt)
        return {"prompt": prompt, "cache_prompt": True}

    async def _chat(self, messages: Sequence[Message]) -> dict[str, Any]:
        """The request's common part."""
        messages = for_template(messages, self._template)
        contents = [defuse_any(message.content) for message in messages]
        chat = {
            "messages": [
                {"role": message.role, "content": content}
                for message, content in zip(messages, contents, strict=True)
            ],
            "chat_template_kwargs": {"enable_thinking": False},
            "cache_prompt": True,
        }
        at_most = TEMPLATE_TOKENS + sum(
            len(content.encode()) + TEMPLATE_TOKENS_PER_MESSAGE for content in contents
        )
        if at_most > self._room:
            with self._remote.expecting("/apply-template"):
                prompt = (await self._remote.json("POST", "/apply-template", json=chat))["prompt"]
            await self._check_length(prompt)
        return chat

    @property
    def _room(self) -> int:
        return self.context - self._options.max_tokens

    async def _check_length(self, prompt: str) -> None:
        """The server would let a prompt leave no room to answer."""
        answer = await self._remote.json("POST", "/tokenize", json={"content": prompt})
        with self._remote.expecting("/tokenize"):
            if (tokens := len(answer["tokens"])) > self._room:
                raise PromptTooLong(tokens, self._room)

    async def _launch(self, process: LlamaProcess) -> str:
        weights = await asyncio.to_thread(find_chat_weights, self._options.model, self._cache_dir)
        running = speculate(process.run_once(weights.path))
        healthy = speculate(self._remote.wait_until_up("/health"))
        self._tasks += [running, healthy]
        await asyncio.wait([running, healthy], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            raise running.result()
        healthy.result()
        self._tasks.append(speculate(process.keep_running(weights.path, running)))
        return weights.name

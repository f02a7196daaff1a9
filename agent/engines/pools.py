"""Several servers of one engine, as one. A call stays with one server, which holds its cache."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any, Generic, TypeVar

from agent.audio.pcm import Sound
from agent.engines.base import (
    CloningSynthesizer,
    CompletionModel,
    Engine,
    Message,
    Reference,
    Synthesizer,
    Token,
)
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import speculate

log = logging.getLogger(__name__)

E = TypeVar("E", bound=Engine)
T = TypeVar("T")

START_TOGETHER_S = 5  # how long the first server that is up waits for the others
WORTH_ANOTHER_TRY = ("engine_unreachable", "engine_timeout")


class Pool(Engine, Generic[E]):
    def __init__(self, members: Sequence[E]) -> None:
        self._members = members
        self._starts: dict[E, asyncio.Task[None]] = {}
        self._down: set[E] = set()

    async def start(self) -> None:
        """One server is enough. The others join when they answer."""
        self._starts = {member: speculate(member.start()) for member in self._members}
        pending = set(self._starts.values())
        while pending and not self._started:
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if not self._started:
            self._starts[self._members[0]].result()
        await asyncio.wait(self._starts.values(), timeout=START_TOGETHER_S)
        self.first = self._started[0]
        self.model = self.first.model
        self.details = {**self.first.details, "replicas": len(self._members)}

    async def is_up(self) -> bool:
        """Each call is also the health check that takes servers out and brings them back."""
        for number, (member, start) in enumerate(self._starts.items(), 1):
            if start.done() and (error := start.exception()) and await member.is_up():
                log.warning("Server %d of %s failed to start: %s", number, self.model, error)
                self._starts[member] = speculate(member.start())
        members = self._started
        answers = await asyncio.gather(*(member.is_up() for member in members))
        self._down = {member for member, is_up in zip(members, answers, strict=True) if not is_up}
        return any(answers)

    async def close(self) -> None:
        for start in self._starts.values():
            start.cancel()
        await asyncio.gather(*(member.close() for member in self._members))

    async def _call(self, ticket: Ticket, call: Callable[[E], Awaitable[T]]) -> T:
        async def once(member: E) -> AsyncGenerator[T]:
            yield await call(member)

        async with aclosing(self._stream(ticket, once)) as results:
            return await anext(results)

    async def _stream(
        self, ticket: Ticket, stream: Callable[[E], AsyncGenerator[T]]
    ) -> AsyncGenerator[T]:
        """A server that fails before its first item is replaced unnoticed."""
        members = sorted(self._started, key=lambda member: self._distance(ticket, member))
        for member in members:
            has_begun = False
            try:
                async with aclosing(stream(member)) as items:
                    async for item in items:
                        has_begun = True
                        yield item
                return
            except NamedError as error:
                if error.code in WORTH_ANOTHER_TRY:
                    self._down.add(member)
                if has_begun or error.code not in WORTH_ANOTHER_TRY or member is members[-1]:
                    raise

    def _distance(self, ticket: Ticket, member: E) -> tuple[bool, bytes]:
        """Rendezvous hashing: every process agrees, and a lost server moves only its own calls."""
        pair = f"{ticket.call} {self._members.index(member)}"
        return member in self._down, hashlib.sha256(pair.encode()).digest()

    @property
    def _started(self) -> list[E]:
        starts = self._starts.items()
        return [m for m, s in starts if s.done() and not s.cancelled() and not s.exception()]


class ChatPool(Pool[CompletionModel], CompletionModel):
    async def start(self) -> None:
        await super().start()
        self.context = self.first.context

    def release(self, call: str) -> None:
        for member in self._started:
            member.release(call)

    async def prefill_text(self, text: str, ticket: Ticket) -> None:
        await self._call(ticket, lambda member: member.prefill_text(text, ticket))

    async def complete(
        self, text: str, grammar: str, ticket: Ticket, drafts: Sequence[str] = ()
    ) -> list[Token]:
        return await self._call(ticket, lambda each: each.complete(text, grammar, ticket, drafts))

    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        await self._call(ticket, lambda member: member.prefill(messages, ticket))

    def generate(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        ticket: Ticket,
        *,
        greedy: bool = False,
    ) -> AsyncGenerator[str]:
        return self._stream(
            ticket, lambda member: member.generate(messages, schema, ticket, greedy=greedy)
        )


class SynthesizerPool(Pool[Synthesizer], Synthesizer):
    async def start(self) -> None:
        await super().start()
        self.voices, self.is_multilingual = self.first.voices, self.first.is_multilingual

    def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        return self._stream(
            ticket,
            lambda member: member.speak(text, self._as_known_to(member, voice), ticket, mood),
        )

    async def sample(self, voice: str) -> Sound:
        return await self.first.sample(voice)

    def _as_known_to(self, member: Synthesizer, voice: str) -> str:
        return voice


class CloningPool(SynthesizerPool, CloningSynthesizer):
    """A caller's clip goes only to the servers that speak in it."""

    def __init__(self, members: Sequence[Synthesizer]) -> None:
        super().__init__(members)
        self._callers: dict[str, tuple[Reference, dict[CloningSynthesizer, str]]] = {}

    def add_voice(self, reference: Reference) -> str:
        voice = f"caller-{uuid.uuid4().hex}"
        self._callers[voice] = (reference, {})
        return voice

    def forget_voice(self, voice: str) -> None:
        if voice in self._callers:
            for member, own_id in self._callers.pop(voice)[1].items():
                member.forget_voice(own_id)

    def _as_known_to(self, member: Synthesizer, voice: str) -> str:
        if voice not in self._callers or not isinstance(member, CloningSynthesizer):
            return voice
        reference, ids = self._callers[voice]
        ids[member] = ids.get(member) or member.add_voice(reference)
        return ids[member]

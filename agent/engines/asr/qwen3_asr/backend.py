"""What the recogniser needs from whatever runs the two Qwen networks."""

from __future__ import annotations

from abc import abstractmethod

from agent.audio.pcm import Samples
from agent.engines.base import Engine
from agent.engines.pools import Pool
from agent.runtime.scheduler import STARTUP, Ticket

ASR_MODEL = "Qwen/Qwen3-ASR-1.7B"
ALIGNER_MODEL = "Qwen/Qwen3-ForcedAligner-0.6B"


class Decoder(Engine):
    @abstractmethod
    async def complete(
        self, audio: Samples, context: str, prefix: str, max_tokens: int, ticket: Ticket
    ) -> str:
        """What the model greedily writes after `prefix`."""

    @abstractmethod
    async def tokenize(self, text: str) -> list[int]: ...

    @abstractmethod
    async def detokenize(self, tokens: list[int]) -> str: ...


class Timer(Engine):
    @abstractmethod
    async def times(self, audio: Samples, prompt: str, ticket: Ticket) -> list[float]:
        """The aligner's guess, in ms, at each `<timestamp>` of the prompt."""


class DecoderPool(Pool[Decoder], Decoder):
    async def complete(
        self, audio: Samples, context: str, prefix: str, max_tokens: int, ticket: Ticket
    ) -> str:
        return await self._call(
            ticket, lambda member: member.complete(audio, context, prefix, max_tokens, ticket)
        )

    async def tokenize(self, text: str) -> list[int]:
        return await self._call(STARTUP, lambda member: member.tokenize(text))

    async def detokenize(self, tokens: list[int]) -> str:
        return await self._call(STARTUP, lambda member: member.detokenize(tokens))

"""What the recogniser needs from whatever runs the two Qwen networks."""

from __future__ import annotations

from abc import abstractmethod

from agent.audio.pcm import Samples
from agent.engines.base import Engine
from agent.engines.settings import AlignerOptions, QwenOptions
from agent.runtime.workers import Ticket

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


def build_decoder(options: QwenOptions) -> Decoder:
    if options.backend == "server":
        from agent.engines.asr.qwen3_asr.on_server import ServerDecoder

        return ServerDecoder(options)
    if options.backend == "vllm":
        from agent.engines.asr.qwen3_asr.on_vllm import VllmDecoder

        return VllmDecoder(options)
    from agent.engines.asr.qwen3_asr.on_transformers import TransformersDecoder

    return TransformersDecoder(options)


def build_timer(options: AlignerOptions) -> Timer:
    if options.backend == "server":
        from agent.engines.asr.qwen3_asr.on_server import ServerTimer

        return ServerTimer(options)
    if options.backend == "vllm":
        from agent.engines.asr.qwen3_asr.on_vllm import VllmTimer

        return VllmTimer(options)
    from agent.engines.asr.qwen3_asr.on_transformers import TransformersTimer

    return TransformersTimer(options)

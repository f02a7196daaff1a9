"""A synthesiser behind `/v1/audio/speech`: Kokoro-FastAPI, Speaches, Antiphon or a service."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from pathlib import Path

from pydantic import Field

from agent.audio.pcm import Sound, joined
from agent.audio.wav_stream import read_stream
from agent.engines.base import Synthesizer, Voice
from agent.engines.openai import OpenAiEngine, OpenAiOptions
from agent.engines.options import EngineSpec
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Ticket
from agent.text.languages import Language

RATE = 24_000  # of OpenAI's `pcm`. WAV is asked for, since other servers have other rates
MAX_CLAUSE_S = 120
SAMPLE_TEXT = "Good morning, and thank you for calling. The old bridge is closed today."


class SynthesizerOptions(OpenAiOptions):
    voices: tuple[str, ...] = Field(("alloy",), min_length=1, max_length=64)
    language: Language = "en"

    def voice_ids(self) -> tuple[str, ...]:
        return self.voices

    def lacks_voice_for(self, language: str) -> bool:
        return language != self.language


class OpenAiSynthesizer(OpenAiEngine, Synthesizer):
    role = "tts"

    def __init__(self, options: SynthesizerOptions, cache_dir: Path) -> None:
        super().__init__(options, cache_dir)
        self.voices = [Voice(name, options.language) for name in options.voices]
        self._extra = options.extra

    async def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        request = {"model": self.model, "input": text, "voice": voice, "response_format": "wav"}
        remote = self.remote
        async with remote.stream("POST", "/audio/speech", json=request | self._extra) as answer:
            if any(kind in answer.headers.get("content-type", "") for kind in ("mpeg", "json")):
                raise NamedError("engine_failed", f"{remote.name} does not send WAV.")
            async for sound in read_stream(answer.aiter_bytes(), RATE, MAX_CLAUSE_S, remote.name):
                yield sound

    async def sample(self, voice: str) -> Sound:
        return await joined(self.speak(SAMPLE_TEXT, voice, STARTUP))


ENGINE = EngineSpec(SynthesizerOptions, OpenAiSynthesizer)

"""One engine for each role, loaded once and shared by every session."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass, field

from agent.audio.pcm import RATE, silence
from agent.deciding.grounder import Grounder
from agent.deciding.plan import Planner, WholeGrammar
from agent.engines import registry
from agent.engines.base import (
    VAD_FRAME,
    ChatModel,
    Engine,
    Hints,
    Message,
    Recognizer,
    SentenceEncoder,
    SpeakerEmbedder,
    Synthesizer,
    TurnModel,
    VoiceDetector,
)
from agent.engines.native import release_freed_memory
from agent.engines.settings import StackSettings
from agent.replies.audio_cache import AudioCache
from agent.runtime.tasks import all_of
from agent.runtime.workers import STARTUP
from agent.text.english import SMALL_TALK
from agent.voices.library import VoiceLibrary

log = logging.getLogger(__name__)


@dataclass
class Stack:
    vad: VoiceDetector
    asr: Recognizer
    llm: ChatModel
    tts: Synthesizer
    embedder: SpeakerEmbedder
    encoder: SentenceEncoder | None = None
    turn_model: TurnModel | None = None
    lines: AudioCache = field(default_factory=AudioCache)
    library: VoiceLibrary = field(init=False)
    planner: Planner = field(init=False)

    @classmethod
    async def configured(cls, settings: StackSettings) -> Stack:
        """The engines that the settings name, not yet started."""
        return await asyncio.to_thread(  # importing their libraries takes seconds
            lambda: cls(
                registry.build_detector(settings),
                registry.build_recognizer(settings),
                registry.build_chat_model(settings),
                registry.build_synthesizer(settings),
                registry.build_embedder(settings),
                registry.build_sentence_encoder(settings),
                registry.build_turn_model(settings),
            )
        )

    @property
    def engines(self) -> dict[str, Engine]:
        return {
            "vad": self.vad,
            "asr": self.asr,
            "llm": self.llm,
            "tts": self.tts,
            "embedder": self.embedder,
            **({"grounding": self.encoder} if self.encoder else {}),
            **({"turn_model": self.turn_model} if self.turn_model else {}),
        }

    @property
    def models(self) -> dict[str, str]:
        return {role: engine.model for role, engine in self.engines.items()}

    @property
    def notices(self) -> list[str]:
        return [engine.notice for engine in self.engines.values() if engine.notice]

    async def start(self) -> None:
        """Load every model and run each once, so that the first caller pays for nothing."""
        await all_of(self._start_hearing(), self._start_thinking(), self._start_speaking())
        release_freed_memory()
        for role, model in self.models.items():
            log.info("%s: %s", role, model)
        for notice in self.notices:
            log.warning("%s", notice)

    async def close(self) -> None:
        for engine in self.engines.values():
            await engine.close()

    async def _start_hearing(self) -> None:
        await all_of(self.vad.start(), self.asr.start())
        await self.vad.worker.run(STARTUP, lambda: self.vad.open()(silence(VAD_FRAME)))
        await self.asr.open(Hints()).final(silence(RATE), STARTUP)
        if self.turn_model:
            await self.turn_model.start()
            await self.turn_model.finished(silence(RATE), STARTUP)

    async def _start_thinking(self) -> None:
        await self.llm.start()
        self.planner = WholeGrammar()
        if self.encoder:
            await self.encoder.start()
            await self.encoder.encode(SMALL_TALK, STARTUP)
            self.planner = Grounder(self.encoder, tiny_model=self.llm.is_tiny)
        question = [Message("user", "Are you ready?")]
        async for _ in self.llm.generate(question, {"type": "boolean"}, STARTUP):
            pass

    async def _start_speaking(self) -> None:
        await all_of(self.tts.start(), self.embedder.start())
        self.library = await VoiceLibrary.measure(self.tts, self.embedder)

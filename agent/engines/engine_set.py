"""One engine for each role, loaded once and shared by every session."""

from __future__ import annotations

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from agent.audio.pcm import RATE, silence
from agent.characters.rules.moves import closed_object
from agent.engines import base
from agent.engines.registry import ROLES
from agent.engines.settings import EngineSettings
from agent.runtime.scheduler import STARTUP
from agent.runtime.tasks import all_of


@dataclass
class EngineSet:
    vad: base.VoiceDetector
    asr: base.Recognizer
    llm: base.ChatModel
    tts: base.Synthesizer
    embedder: base.SpeakerEmbedder
    grounding: base.SentenceEncoder | None = None
    turn_model: base.TurnModel | None = None
    cache_dir: Path = field(default=Path(), kw_only=True)

    @classmethod
    async def configured(cls, settings: EngineSettings) -> Self:
        """The engines that the settings name, not yet started."""
        return await asyncio.to_thread(
            lambda: cls(
                **{role: settings.build(role) for role in ROLES}, cache_dir=settings.cache_dir
            )
        )

    @property
    def engines(self) -> dict[str, base.Engine]:
        return {role: engine for role in ROLES if (engine := getattr(self, role))}

    @property
    def models(self) -> dict[str, str]:
        return {role: engine.model for role, engine in self.engines.items()}

    @property
    def notices(self) -> list[str]:
        return [engine.notice for engine in self.engines.values() if engine.notice]

    async def start(self) -> None:
        """Load every model and run each once, so that the first caller pays for nothing."""
        if self.asr.starts_alone:
            await self.asr.start()
        await all_of(self._start_hearing(), self._start_thinking(), self._start_speaking())

    async def close(self) -> None:
        for engine in self.engines.values():
            await engine.close()

    async def _start_hearing(self) -> None:
        await all_of(self.vad.start(), *([] if self.asr.starts_alone else [self.asr.start()]))
        await self.vad.worker.run(STARTUP, lambda: self.vad.open()(silence(base.VAD_FRAME)))
        await self.asr.open(base.Hints()).final(silence(RATE), STARTUP)
        if self.turn_model:
            await self.turn_model.start()
            await self.turn_model.finished(silence(RATE), STARTUP)

    async def _start_thinking(self) -> None:
        await all_of(*(engine.start() for engine in (self.llm, self.grounding) if engine))
        question = [base.Message("user", "Are you ready?")]
        schema = closed_object({"ready": {"type": "boolean"}})
        async with aclosing(self.llm.generate(question, schema, STARTUP)) as answer:
            async for _ in answer:
                pass

    async def _start_speaking(self) -> None:
        await all_of(self.tts.start(), self.embedder.start())

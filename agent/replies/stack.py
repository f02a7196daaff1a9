"""The engines, and what is made from them once for all replies."""

from __future__ import annotations

import logging

from agent.deciding.grounder import Grounder
from agent.deciding.plan import Planner, WholeGrammar
from agent.engines.engine_set import EngineSet
from agent.engines.native import release_freed_memory
from agent.replies.audio_cache import AudioCache
from agent.runtime.workers import STARTUP
from agent.text.english import SMALL_TALK
from agent.voices.library import VoiceLibrary

log = logging.getLogger(__name__)


class Stack(EngineSet):
    async def start(self) -> None:
        await super().start()
        self.audio_cache = AudioCache()
        self.library = await VoiceLibrary.measure(self.tts, self.embedder)
        self.planner: Planner = WholeGrammar()
        if self.grounding:
            await self.grounding.encode(SMALL_TALK, STARTUP)
            self.planner = Grounder(self.grounding, tiny_model=self.llm.is_tiny)
        release_freed_memory()
        for role, model in self.models.items():
            log.info("%s: %s", role, model)
        for notice in self.notices:
            log.warning("%s", notice)

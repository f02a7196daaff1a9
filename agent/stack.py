"""The engines, and what is made from them once for all replies."""

from __future__ import annotations

import asyncio
import logging

from agent.audio.cache import AudioCache
from agent.conversation.translation import Translator
from agent.deciding.decider import Decider
from agent.engines.engine_set import EngineSet
from agent.engines.native import release_freed_memory
from agent.recall.recaller import Recaller
from agent.text.languages import identify
from agent.text.spoken import as_spoken
from agent.voices.growth import Growth
from agent.voices.library import VoiceLibrary

log = logging.getLogger(__name__)

# Here a release kept the prompts and lore of inline agents too, which may be personal.
UNSAFE_FILES = (f"prompts/*/{'[0-9a-f]' * 32}.npy", f"lore/{'[0-9a-f]' * 24}.npy")


class Stack(EngineSet):
    keeping: asyncio.Task[None] | None = None  # the heads of one character's prompts at a time

    async def start(self) -> None:
        await asyncio.gather(super().start(), asyncio.to_thread(_load_text_tools))
        for file in (file for pattern in UNSAFE_FILES for file in self.cache_dir.glob(pattern)):
            file.unlink(missing_ok=True)
        self.audio_cache = AudioCache()
        self.translator = Translator(self.llm)
        self.decider = Decider(self.llm, self.grounding)
        self.recaller = Recaller(self.grounding, self.cache_dir)
        self.growth = Growth(self.library, self.tts, self.embedder, self.cache_dir)
        release_freed_memory()
        for role, model in self.models.items():
            log.info("%s: %s", role, model)
        for notice in self.notices:
            log.warning("%s", notice)

    @property
    def notices(self) -> list[str]:
        return [*super().notices, *self.growth.notices]

    async def _start_speaking(self) -> None:
        await super()._start_speaking()
        self.library = await VoiceLibrary.measure(self.tts, self.embedder)

    async def close(self) -> None:
        if self.keeping:
            self.keeping.cancel()
        if hasattr(self, "recaller"):  # starting may have failed
            self.recaller.lore.close()
            self.growth.close()
        await super().close()


def _load_text_tools() -> None:
    identify(["Hello."], "en")
    as_spoken("Hello.", "en")

"""The options of Piper."""

from __future__ import annotations

from pathlib import Path

from pydantic import Field

from agent.engines.options import (
    EngineOptions,
    Threads,
)


class PiperOptions(EngineOptions):
    model: str = "rhasspy/piper-voices"
    voices: tuple[str, ...] | None = Field(None, min_length=1, max_length=64)
    threads: Threads

    def voice_ids(self) -> tuple[str, ...]:
        from agent.engines.tts.piper import catalogue

        if not Path(self.model).expanduser().is_dir():
            return self.voices or tuple(catalogue.free_voices("en"))
        found = sorted(path.stem for path in Path(self.model).expanduser().rglob("*.onnx"))
        return self.voices or tuple(found) or ("VOICE",)

    def unasked_voice(self, language: str) -> str | None:
        """An operator who names voices or their folder gets no others."""
        from agent.engines.tts.piper import catalogue

        is_chosen = self.voices or Path(self.model).expanduser().is_dir()
        return None if is_chosen else next(iter(catalogue.free_voices(language)), None)

    def lacks_voice_for(self, language: str) -> bool:
        from agent.engines.tts.piper import catalogue

        known = set(map(catalogue.language_of, self.voice_ids()))
        return not (known & {language, None} or self.unasked_voice(language))

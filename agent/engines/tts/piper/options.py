"""The options of Piper."""

from __future__ import annotations

from pathlib import Path

from pydantic import Field

from agent.engines.options import (
    EngineOptions,
    Threads,
)

DEFAULT_VOICES = (
    "en_US-kristin-medium",
    "en_US-ljspeech-medium",
    "en_US-john-medium",
    "en_US-norman-medium",
    "en_US-bryce-medium",
)
LARGE_VOICE = "en_US-libritts_r-medium"  # its 904 speakers join the default ones


class PiperOptions(EngineOptions):
    model: str = "rhasspy/piper-voices"
    voices: tuple[str, ...] | None = Field(None, min_length=1, max_length=64)
    threads: Threads

    def voice_ids(self) -> tuple[str, ...]:
        if not Path(self.model).expanduser().is_dir():
            return self.voices or (*DEFAULT_VOICES, LARGE_VOICE)
        found = sorted(path.stem for path in Path(self.model).expanduser().rglob("*.onnx"))
        return self.voices or tuple(found) or ("VOICE",)

    def later_ids(self) -> tuple[str, ...]:
        """Those that the start does not wait for."""
        return () if self.voices or Path(self.model).expanduser().is_dir() else (LARGE_VOICE,)

    def lacks_voice_for(self, language: str) -> bool:
        from agent.engines.tts.piper import catalogue

        known = set(map(catalogue.language_of, self.voice_ids()))
        return not (known & {language, None} or catalogue.voice_for(self.model, language))

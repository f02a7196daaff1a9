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


class PiperOptions(EngineOptions):
    model: str = "rhasspy/piper-voices"
    voices: tuple[str, ...] | None = Field(None, min_length=1, max_length=64)
    threads: Threads

    def voice_ids(self) -> tuple[str, ...]:
        found = tuple(path.stem for path in sorted(Path(self.model).expanduser().rglob("*.onnx")))
        return self.voices or found or DEFAULT_VOICES

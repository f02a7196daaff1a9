"""The options of Piper."""

from __future__ import annotations

from pydantic import Field

from agent.engines.options import (
    EngineOptions,
    Threads,
)


class PiperOptions(EngineOptions):
    model: str = "rhasspy/piper-voices"
    voices: tuple[str, ...] | None = Field(None, min_length=1, max_length=64)
    threads: Threads

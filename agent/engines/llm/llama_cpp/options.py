"""The options of llama.cpp in this process."""

from __future__ import annotations

from pydantic import Field

from agent.engines.options import (
    SamplingOptions,
    Threads,
)


class LlamaCppOptions(SamplingOptions):
    model: str = "HuggingFaceTB/SmolLM3-3B"
    context: int = Field(4096, ge=512)
    gpu_layers: int = Field(0, ge=-1)
    cache_mb: int = Field(512, ge=0)
    threads: Threads

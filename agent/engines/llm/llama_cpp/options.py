"""The options of llama.cpp in this process."""

from __future__ import annotations

from pydantic import Field

from agent.engines.options import SamplingOptions
from agent.runtime.cores import physical_cores

MAX_THREADS = 16  # beyond this, memory is the limit


class LlamaCppOptions(SamplingOptions):
    model: str = "HuggingFaceTB/SmolLM3-3B"
    context: int = Field(6144, ge=512)
    gpu_layers: int | None = Field(None, ge=-1)  # None: as many as fit
    cache_mb: int = Field(512, ge=0)
    threads: int = Field(ge=1, le=256, default_factory=lambda: min(physical_cores(), MAX_THREADS))

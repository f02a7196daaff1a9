"""The options of llama.cpp in this process."""

from __future__ import annotations

from pydantic import Field

from agent.engines.options import SamplingOptions
from agent.runtime.cores import physical_cores

DEFAULT_CHAT_MODEL = "HuggingFaceTB/SmolLM3-3B"
MAX_THREADS = 16  # beyond this, memory is the limit


class LlamaCppOptions(SamplingOptions):
    model: str = DEFAULT_CHAT_MODEL
    context: int = Field(6144, ge=512)
    gpu_layers: int | None = Field(None, ge=-1)  # None: as many as fit
    cache_mb: int | None = Field(None, ge=0)  # None: by the kind of model
    threads: int = Field(ge=1, le=256, default_factory=lambda: min(physical_cores(), MAX_THREADS))

"""llama.cpp in this process."""

from __future__ import annotations

from pathlib import Path

from agent.engines.base import Engine
from agent.engines.llm.llama_cpp.options import LlamaCppOptions
from agent.engines.options import EngineSpec


def build(options: LlamaCppOptions, cache_dir: Path) -> Engine:
    from agent.engines.llm.llama_cpp.model import EmbeddedLlama

    return EmbeddedLlama(options, cache_dir)


ENGINE = EngineSpec(LlamaCppOptions, build)

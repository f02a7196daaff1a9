"""The options of `llama-server`."""

from __future__ import annotations

from pydantic import Field

from agent.engines.options import (
    PooledOptions,
    SamplingOptions,
)

FLAGSHIP_CHAT_MODEL = "bartowski/Qwen_Qwen3.5-9B-GGUF/Qwen_Qwen3.5-9B-Q4_K_M.gguf"


class LlamaServerOptions(SamplingOptions, PooledOptions):
    """Reached at `url`, or else launched with the options here."""

    model: str = FLAGSHIP_CHAT_MODEL
    binary: str = "llama-server"
    slots: int = Field(8, ge=1, le=256)  # a call uses two or three
    context: int = Field(6144, ge=512)  # of each slot
    gpu_layers: int = Field(99, ge=0)
    arguments: tuple[str, ...] = ()

"""The options of Qwen3-ASR and its aligner."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from agent.engines.options import (
    Dtype,
    PooledOptions,
    RemoteOptions,
)

Share = Annotated[float, Field(gt=0, le=1)]


class QwenModelOptions(RemoteOptions):
    backend: Literal["vllm", "server", "transformers"] = "vllm"  # `server` if there is a url
    model: str | None = None  # the backends need different checkpoints
    gpu_memory_utilization: Share
    tensor_parallel_size: int = Field(1, ge=1)
    enforce_eager: bool = False
    device: str = "auto"
    dtype: Dtype = "auto"

    @model_validator(mode="before")
    @classmethod
    def _server_if_there_is_a_url(cls, given: Any) -> Any:
        has_url = isinstance(given, dict) and given.get("url")
        return {"backend": "server", **given} if has_url else given

    @model_validator(mode="after")
    def _url_only_for_a_server(self) -> Self:
        if (self.backend == "server") != bool(self.url):
            raise ValueError("the backend 'server' needs a url, and the others take none")
        return self


class AlignerOptions(QwenModelOptions):
    backend: Literal["vllm", "server", "transformers"] = "transformers"
    gpu_memory_utilization: Share = 0.1
    enforce_eager: bool = True


class QwenOptions(QwenModelOptions, PooledOptions):
    gpu_memory_utilization: Share = 0.25
    chunk_s: float = Field(2, ge=0.2, le=30)
    unfixed_chunks: int = Field(2, ge=0)
    unfixed_tokens: int = Field(5, ge=0)
    itn: bool = False
    aligner: AlignerOptions = AlignerOptions()

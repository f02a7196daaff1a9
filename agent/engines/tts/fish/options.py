"""The options of Fish."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from agent.engines.options import (
    PooledOptions,
    Url,
)
from agent.engines.tts.references import ReferenceOptions


class FishOptions(PooledOptions, ReferenceOptions):
    api: Literal["fish", "vllm-omni"] = "fish"
    url: Url = "http://127.0.0.1:8080"
    timeout_s: float = Field(60, gt=0)  # a clause comes all at once, when it is finished
    temperature: float = Field(0.8, ge=0.1, le=1)
    top_p: float = Field(0.8, ge=0.1, le=1)

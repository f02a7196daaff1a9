"""The options of Fish."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import Field

from agent.engines.options import (
    PooledOptions,
    Url,
)
from agent.engines.tts.piper.options import PiperOptions
from agent.text.languages import Language


class FishOptions(PooledOptions):
    api: Literal["fish", "vllm-omni"] = "fish"
    url: Url = "http://127.0.0.1:8080"
    timeout_s: float = Field(60, gt=0)  # a clause comes all at once, when it is finished
    references: Path | None = None  # a folder of clips; otherwise rendered from `render_from`
    language: Language = "en"  # of the folder's clips
    render_from: PiperOptions = Field(default_factory=lambda: PiperOptions.model_validate({}))
    temperature: float = Field(0.8, ge=0.1, le=1)
    top_p: float = Field(0.8, ge=0.1, le=1)

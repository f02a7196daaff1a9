"""Which engine serves each role. Imports no model library."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from agent.engines import registry
from agent.engines.options import EngineOptions

PROFILES = {
    "cpu": {
        "vad": "silero",
        "asr": "whisper",
        "llm": "llama-cpp",
        "tts": "piper",
        "embedder": "resemblyzer",
        "grounding": "minilm",
        "turn_model": "smart-turn",
    },
    "gpu": {
        "vad": "silero",
        "asr": "qwen3-asr",
        "llm": "llama-server",
        "tts": "fish",
        "embedder": "vibevoice",
        "grounding": "minilm",
        "turn_model": "smart-turn",
    },
}
OPTIONAL_ROLES = ("grounding", "turn_model")
_UNSET: Any = Field(None, validate_default=True)


class EngineSettings(BaseModel):
    """A profile names the default engine of each role; a role's `engine` overrides it."""

    profile: Literal["cpu", "gpu"] = "cpu"
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("antiphon"))
    vad: EngineOptions = _UNSET
    asr: EngineOptions = _UNSET
    llm: EngineOptions = _UNSET
    tts: EngineOptions = _UNSET
    embedder: EngineOptions = _UNSET
    grounding: EngineOptions = _UNSET
    turn_model: EngineOptions = _UNSET

    @field_validator(*registry.ROLES, mode="before")
    @classmethod
    def _as_the_engine_takes_them(cls, given: Any, info: ValidationInfo) -> Any:
        role = str(info.field_name)
        if not isinstance(given := given or {}, dict):
            return given
        name = str(given.get("engine", PROFILES[info.data.get("profile", "cpu")][role]))
        if name == "none" and role in OPTIONAL_ROLES:
            return EngineOptions(engine=name)
        return registry.find(role, name).options.model_validate(given | {"engine": name})

    def build(self, role: str) -> Any:
        """The role's engine, not yet started, or None. Importing its libraries takes seconds."""
        options: EngineOptions = getattr(self, role)
        if options.engine == "none":
            return None
        spec = registry.find(role, options.engine)
        for library in spec.libraries:
            importlib.import_module(library)
        return spec.build(options, self.cache_dir)

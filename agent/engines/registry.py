"""Finds an engine by its role and name: a module of the role's folder, or another package's."""

from __future__ import annotations

import importlib
import pkgutil
from importlib.metadata import entry_points

from agent.engines import base
from agent.engines.options import EngineOptions, EngineSpec

ENTRY_POINTS = "antiphon.engines"
# By the role's name in the settings: its folder, and its class.
ROLES: dict[str, tuple[str, type[base.Engine]]] = {
    "vad": ("vad", base.VoiceDetector),
    "asr": ("asr", base.Recognizer),
    "llm": ("llm", base.ChatModel),
    "tts": ("tts", base.Synthesizer),
    "embedder": ("speaker", base.SpeakerEmbedder),
    "grounding": ("text", base.SentenceEncoder),
    "turn_model": ("turn", base.TurnModel),
}


def find(role: str, name: str) -> EngineSpec:
    """Raises `ValueError`, with the names that there are."""
    modules = _modules(role)
    if spec := name in modules and _own(modules[name]):
        return spec
    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            engine = entry.load()
        except Exception as error:
            raise ValueError(f"the plug-in {entry.value} does not load: {error!r}") from error
        if isinstance(engine, type) and issubclass(engine, ROLES[role][1]):
            return EngineSpec(getattr(engine, "Options", EngineOptions), engine)
    own = ", ".join(each for each, module in modules.items() if _own(module))
    raise ValueError(f"{name!r} is no {role} engine. Use one of {own}, or install its plug-in")


def _modules(role: str) -> dict[str, str]:
    folder = importlib.import_module(f".{ROLES[role][0]}", __package__)
    found = (module.name for module in pkgutil.iter_modules(folder.__path__))
    return {name.replace("_", "-"): f"{folder.__name__}.{name}" for name in found}


def _own(module: str) -> EngineSpec | None:
    return getattr(importlib.import_module(module), "ENGINE", None)

"""Piper's voices, on the hub or in a folder: their files, names and licences."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path

import langcodes

from agent.engines import hub
from agent.engines.base import Voice
from agent.errors import NamedError
from agent.text.languages import language_code

VOICE_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")
QUALITIES = ("medium", "low", "high", "x_low")  # a high one is several times slower


def files_of(source: str, name: str) -> tuple[Path, Path]:
    """The weights and the settings."""
    if not hub.is_local(source):
        file = f"{_folder(name)}/{name}.onnx"
        settings = hub.fetch_file(source, f"{file}.json")
        return hub.fetch_file(source, file), settings
    for weights in Path(source).expanduser().rglob("*.onnx"):
        if weights.stem == name and Path(f"{weights}.json").exists():
            return weights, Path(f"{weights}.json")
    raise NamedError("model_unavailable", f"{hub.label(source)} needs {name}.onnx and its .json.")


def licence_of(source: str, name: str) -> str | None:
    """Of its recordings, as its model card gives it."""
    with suppress(NamedError, OSError):
        if hub.is_local(source):
            card = files_of(source, name)[0].with_name("MODEL_CARD")
        else:
            card = hub.fetch_file(source, f"{_folder(name)}/MODEL_CARD")
        found = re.search(r"(?im)^\W*licen[sc]e: *(\S.*)", card.read_text("utf-8", "replace"))
        return found[1].strip()[:200] if found else None
    return None


def voice_for(source: str, language: str) -> str | None:
    """The catalogue's first choice, if it can be had. Only its settings are fetched."""
    with suppress(NamedError):
        if not hub.is_local(source):
            listed = json.loads(hub.fetch_file(source, "voices.json").read_bytes())
            region = langcodes.get(language).maximize().territory or ""
            ranked = [
                (region not in name, QUALITIES.index(about["quality"]), about["num_speakers"], name)
                for name, about in listed.items()
                if language_of(name) == language and about["quality"] in QUALITIES
            ]
            for *_, name in sorted(ranked)[:1]:
                hub.fetch_file(source, f"{_folder(name)}/{name}.onnx.json")
                return str(name)
    return None


def language_of(name: str) -> str | None:
    parts = VOICE_NAME.fullmatch(name)
    return language_code(parts[2]) if parts and langcodes.tag_is_valid(parts[2]) else None


def described(name: str, language: str) -> Voice:
    if not (parts := VOICE_NAME.fullmatch(name)) or not langcodes.tag_is_valid(parts[1]):
        return Voice(name, language)
    accent = langcodes.get(parts[1]).territory_name() or ""
    return Voice(name, language, parts[3].replace("_", " ").title(), accent)


def _folder(name: str) -> str:
    if not (parts := VOICE_NAME.fullmatch(name)):
        message = f"{name!r} is not a Piper voice name, like en_US-john-medium."
        raise NamedError("model_unavailable", message)
    locale, family, speaker, quality = parts.groups()
    return f"{family}/{locale}/{speaker}/{quality}"

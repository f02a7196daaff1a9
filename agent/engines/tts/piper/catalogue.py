"""Piper's voices, on the hub or in a folder: their files, names and licences."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import langcodes

from agent.characters.files.loader import read_document
from agent.engines import hub
from agent.engines.base import Voice
from agent.errors import NamedError
from agent.text.languages import language_code, region_of

VOICE_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")
FREE_VOICES: dict[str, dict[str, str]] = read_document(Path(__file__).with_name("voices.yaml"))
_LICENCE = re.compile(r"(?im)^\W*licen[sc]e: *(\S.{0,199})")
_BASE = re.compile(r"(?i)fine-?tuned from +(.{1,100}?)(?: voice| \(|\.?$)", re.MULTILINE)
_SEX = re.compile(r"(?i)(?<![a-z])(?:fe)?male(?![a-z])")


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


def card_of(source: str, name: str) -> str:
    """Empty if it has none, or if our own list says all that a card would."""
    with suppress(NamedError, OSError):
        if hub.is_local(source):
            return files_of(source, name)[0].with_name("MODEL_CARD").read_text("utf-8", "replace")
        if name not in FREE_VOICES:
            card = hub.fetch_file(source, f"{_folder(name)}/MODEL_CARD")
            return card.read_text("utf-8", "replace")
    return ""


def free_voices(language: str) -> list[str]:
    """Those of its region come first."""
    own = [name for name in FREE_VOICES if language_of(name) == language]
    return sorted(own, key=lambda name: f"_{region_of(language)}-" not in name)


def language_of(name: str) -> str | None:
    parts = VOICE_NAME.fullmatch(name)
    return language_code(parts[2]) if parts and langcodes.tag_is_valid(parts[2]) else None


def described(name: str, language: str, card: str) -> Voice:
    listed, sexes = FREE_VOICES.get(name, {}), set(_SEX.findall(f"{name} {card}".lower()))
    licence = [found[1].strip() for found in [_LICENCE.search(card)] if found]
    licence += [f"tuned from {base}, whose terms may apply too" for base in _BASE.findall(card)[:1]]
    voice = Voice(
        name,
        language,
        licence=listed.get("licence") or "; ".join(licence) or None,
        sex=listed.get("sex") or (sexes.pop() if len(sexes) == 1 else None),
    )
    if not (parts := VOICE_NAME.fullmatch(name)) or not langcodes.tag_is_valid(parts[1]):
        return voice
    tag, speaker = langcodes.get(parts[1]), parts[3].replace("_", " ").title()
    return replace(voice, name=speaker, accent=tag.territory_name() or "", region=tag.territory)


def _folder(name: str) -> str:
    if not (parts := VOICE_NAME.fullmatch(name)):
        message = f"{name!r} is not a Piper voice name, like en_US-john-medium."
        raise NamedError("model_unavailable", message)
    locale, family, speaker, quality = parts.groups()
    return f"{family}/{locale}/{speaker}/{quality}"

"""What a character says when the words must be right: its author's line, or a cue."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.characters.files.definition import PLACEHOLDER, PLAYER, ActionDefinition
from agent.characters.files.loader import read_document
from agent.characters.rules.moves import Action, Obstacle

MAX_LINE_CHARS = 2000
MAX_OPTIONS_SPOKEN = 5
MAX_REASON_CHARS = 200
DEFAULTS: dict[str, dict[str, str]] = read_document(Path(__file__).with_name("defaults.yaml"))
CUE_TEXTS = read_document(Path(__file__).with_name("cues.yaml"))
CUES: dict[str, str] = CUE_TEXTS["whole"] | CUE_TEXTS["open"]


@dataclass(frozen=True)
class Line:
    text: str
    language: str | None = None  # None: it is never translated
    is_default: bool = field(default=False, compare=False)  # ours, and not the author's


@dataclass(frozen=True)
class Cue:
    """What the character has to get across, in the model's words."""

    text: str
    is_open: bool = False  # the caller still has to be answered
    is_done: bool = False  # it tells of a deed that was done
    otherwise: Cue | None = field(default=None, compare=False)  # for a second try


@dataclass(frozen=True)
class Script:
    """The lines for a caller who speaks `language`."""

    language: str
    authored_in: str | None = None

    def authored(self, line: str, action: ActionDefinition, args: dict[str, Any]) -> Line:
        return Line(fill(line, action.with_defaults(args)), self.authored_in)

    def default(self, key: str, **values: Any) -> Line:
        language = self.language if self.language in DEFAULTS else "en"
        return Line(fill(DEFAULTS[language][key], values), language, is_default=True)

    def own_or_default(self, line: str | None, key: str) -> Line:
        return Line(line, self.authored_in) if line else self.default(key)

    def refusal(self, action: Action, own: ActionDefinition, obstacle: Obstacle) -> Line | Cue:
        if obstacle.is_final:
            return self.default("final")
        line = obstacle.line or self._unless_foreign(own.unavailable)
        if line and set(PLACEHOLDER.findall(line)) <= own.with_defaults(action.args).keys():
            return self.authored(line, own, action.args)
        if obstacle.bound:
            limit, value = obstacle.bound
            return cue("bound", argument=obstacle.argument, limit=limit, value=value)
        return cue("refused", deed=spoken_action(action))

    def question(
        self, action: Action, own: ActionDefinition, about: str, options: Sequence[Any]
    ) -> Line | Cue:
        """`about` is the missing argument, in words."""
        if line := self._unless_foreign(own.ask):
            return self.authored(line, own, action.args)
        if 0 < len(options) <= MAX_OPTIONS_SPOKEN:
            return cue("which", options=spoken(list(options), "or"))
        return cue("missing", deed=action.name, about=about[:MAX_REASON_CHARS].rstrip("."))

    def failure(self, action: Action, own: ActionDefinition, result: Any) -> Line | Cue:
        if action.undoes:
            return self.default("final")
        if own.failed:
            return self.authored(own.failed, own, action.args | {"result": result})
        if reason := spoken(result)[:MAX_REASON_CHARS].rstrip("."):
            return cue("failed", deed=spoken_action(action), reason=reason)
        return self.default("failed")

    def _unless_foreign(self, line: str | None) -> str | None:
        """The model's own words in the caller's language are better than its translation."""
        return line if self.authored_in in (None, self.language) else None


def cue(key: str, **values: Any) -> Cue:
    return Cue(fill(CUES[key], values), key in CUE_TEXTS["open"], key in ("done", "granted"))


def fill(line: str, values: dict[str, Any]) -> str:
    def value_of(name: str) -> Any:
        value: Any = values
        for key in [name] if name in values else name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    filled = PLACEHOLDER.sub(lambda match: spoken(value_of(match[1])), line)
    filled = " ".join(filled.split()).replace(" ,", ",").replace(" .", ".")
    return re.sub(r"(?<=\w[.!?])\.(?!\.)", "", filled)[:MAX_LINE_CHARS]  # a value's own mark


def with_player(text: str, name: str | None, *, aloud: bool = False) -> str:
    """An author's text. Until the name is known, a word that fits where a name would."""
    return text.replace(PLAYER, name or ("friend" if aloud else "the player"))


def spoken_action(action: Action) -> str:
    return f"{spoken(action.name)} {spoken(action.args)}".strip()


def spoken(value: Any, conjunction: str = "and") -> str:
    if isinstance(value, dict):
        return spoken([f"{spoken(key)} {spoken(child)}" for key, child in value.items()])
    if isinstance(value, list):
        *most, last = [spoken(item) for item in value] or [""]
        return f"{', '.join(most)} {conjunction} {last}" if most else last
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).replace("_", " ")

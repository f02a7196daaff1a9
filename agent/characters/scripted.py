"""What a character says when the words must be right: its author's line, or a plain default."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.characters.definition import PLACEHOLDER, ActionDefinition
from agent.characters.loader import read_document
from agent.characters.rules import Action, Obstacle

MAX_LINE_CHARS = 2000
MAX_OPTIONS_SPOKEN = 5
MAX_REASON_CHARS = 200
COUNTS = ("count", "quantity", "amount")  # as arguments' names
DEFAULTS: dict[str, dict[str, str]] = read_document(Path(__file__).with_name("lines.yaml"))


@dataclass(frozen=True)
class Line:
    text: str
    language: str | None = None  # None: it is never translated


@dataclass(frozen=True)
class Script:
    """The lines for a caller who speaks `language`."""

    language: str
    authored_in: str | None = None

    def authored(self, line: str, action: ActionDefinition, args: dict[str, Any]) -> Line:
        return Line(fill(line, action.with_defaults(args)), self.authored_in)

    def default(self, key: str, value: Any = None) -> Line:
        language = self.language if key in DEFAULTS.get(self.language, ()) else "en"
        lines = DEFAULTS[language]
        conjunction = lines["or" if key in ("which", "either") else "and"]
        return Line(fill(lines[key], {"value": spoken(value, conjunction)}), language)

    def refusal(self, action: ActionDefinition, args: dict[str, Any], obstacle: Obstacle) -> Line:
        line = obstacle.line or self._unless_foreign(action.unavailable)
        if line and set(PLACEHOLDER.findall(line)) <= action.with_defaults(args).keys():
            return self.authored(line, action, args)
        if obstacle.bound:
            return self.default(*obstacle.bound)
        value = args.get(obstacle.argument or "")
        return self.default("unavailable" if isinstance(value, str) else "cannot", value)

    def question(
        self, action: ActionDefinition, args: dict[str, Any], about: str, options: Sequence[Any]
    ) -> Line:
        """`about` is the missing argument, in words."""
        if line := self._unless_foreign(action.ask):
            return self.authored(line, action, args)
        if 0 < len(options) <= MAX_OPTIONS_SPOKEN:
            return self.default("which", list(options))
        return self.default("how_many" if about in COUNTS else "what", about)

    def failure(self, action: ActionDefinition, args: dict[str, Any], result: Any) -> Line:
        if action.failed:
            return self.authored(action.failed, action, args | {"result": result})
        if isinstance(result, dict):
            keys = [key for key in ("reason", "message", "error") if key in result]
            result = result[keys[0]] if keys else None
        reason = spoken(result)[:MAX_REASON_CHARS].rstrip(".") if isinstance(result, str) else ""
        return self.default("failed_because" if reason else "failed", reason)

    def _unless_foreign(self, line: str | None) -> str | None:
        """A plain default in the caller's language is truer than a small model's translation."""
        is_foreign = self.authored_in not in (None, self.language)
        return None if is_foreign and self.language in DEFAULTS else line


def fill(line: str, values: dict[str, Any]) -> str:
    def value_of(name: str) -> Any:
        value: Any = values
        for key in [name] if name in values else name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    filled = PLACEHOLDER.sub(lambda match: spoken(value_of(match[1])), line)
    return " ".join(filled.split()).replace(" ,", ",").replace(" .", ".")[:MAX_LINE_CHARS]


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

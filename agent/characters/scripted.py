"""What a character says when the words must be right: its author's line, or a plain default."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from agent.characters.definition import PLACEHOLDER, ActionDefinition

MAX_LINE_CHARS = 2000
MAX_OPTIONS_SPOKEN = 5
MAX_REASON_CHARS = 200
AS_YOU_WISH = "As you wish."
STILL_BUSY = "I was still busy with your last request. Ask me again if you want that too."


def fill(line: str, values: dict[str, Any]) -> str:
    def value_of(name: str) -> Any:
        value: Any = values
        for key in [name] if name in values else name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    filled = PLACEHOLDER.sub(lambda match: spoken(value_of(match[1])), line)
    return " ".join(filled.split()).replace(" ,", ",").replace(" .", ".")[:MAX_LINE_CHARS]


def spoken(value: Any, conjunction: str = "and") -> str:
    if isinstance(value, dict):
        return spoken([f"{spoken(key)} {spoken(child)}" for key, child in value.items()])
    if isinstance(value, list):
        *most, last = [spoken(item) for item in value] or [""]
        return f"{', '.join(most)} {conjunction} {last}" if most else last
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).replace("_", " ")


def refusal(action: ActionDefinition, args: dict[str, Any], value: Any = None) -> str:
    """`value` is the thing that cannot be had, when the action itself could be."""
    if action.unavailable and set(PLACEHOLDER.findall(action.unavailable)) <= args.keys():
        return fill(action.unavailable, args)
    if isinstance(value, str):
        return f"Sorry, {spoken(value)} isn't available right now."
    return "Sorry, I can't do that right now."


def question(
    action: ActionDefinition, args: dict[str, Any], about: str, options: Sequence[Any] | None
) -> str:
    """`about` is the missing argument, in words."""
    if action.ask:
        return fill(action.ask, args)
    if options and len(options) <= MAX_OPTIONS_SPOKEN:
        return f"Which would you like: {spoken(list(options), 'or')}?"
    if about in ("amount", "count", "number", "quantity"):
        return "How much?" if about == "amount" else "How many?"
    return f"{'Which' if options else 'What'} {about}?"


def failure(action: ActionDefinition, args: dict[str, Any], result: Any) -> str:
    if action.failed:
        return fill(action.failed, args | {"result": result})
    if isinstance(result, dict):
        result = next(
            (result[key] for key in ("reason", "message", "error") if key in result), None
        )
    reason = spoken(result)[:MAX_REASON_CHARS].rstrip(".") if isinstance(result, str) else ""
    return f"Sorry, that didn't work: {reason}." if reason else "Sorry, that didn't work."

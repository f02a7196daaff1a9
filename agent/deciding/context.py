"""What a reply is made from. All of it is frozen, so a draft can be checked against it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from agent.characters.definition import CharacterDefinition
from agent.characters.rules import Rules
from agent.deciding.history import CallerTurn, Entry, Input, Memory

UNPROMPTED = "(It is your turn to speak.)"


@dataclass(frozen=True)
class Trigger:
    """Why the character speaks."""

    entry: Input | None = None  # what it answers
    may_act: bool = False
    must_act: bool = False
    line: str | None = None  # spoken as written, in place of the model's words
    caller: str | None = None  # the enrolled name of whoever speaks

    @property
    def from_caller(self) -> bool:
        return isinstance(self.entry, CallerTurn)

    @property
    def text(self) -> str:
        return self.entry.text if self.entry else "" if self.line else UNPROMPTED


@dataclass(frozen=True)
class Context:
    rules: Rules
    history: tuple[Entry, ...]
    state: dict[str, Any]
    trigger: Trigger
    language: str = "en"  # as it was declared, or else last heard
    changed: frozenset[str] = frozenset()  # the state's keys that have changed in this call
    # Reads them, oldest first. None if this character keeps none.
    memories: Callable[[], Awaitable[list[Memory]]] | None = field(default=None, compare=False)

    @property
    def character(self) -> CharacterDefinition:
        return self.rules.character

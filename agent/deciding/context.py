"""What a reply is made from. All of it is frozen, so a draft can be checked against it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from agent.characters.definition import CharacterDefinition
from agent.characters.rules import Action, Rules


@dataclass(frozen=True)
class Heard:
    """What the caller said, or a note from the game."""

    text: str
    id: str = field(default="", compare=False)  # for a client that edits the history
    from_caller: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Answered:
    speech: str
    action: Action | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    unfinished: Action | None = None  # the action whose missing argument this asks for
    id: str = field(default="", compare=False)


Entry = Heard | Answered


@dataclass(frozen=True)
class Occasion:
    """Why the character speaks."""

    text: str  # for the model, and then the history
    from_caller: bool = False
    may_act: bool = False
    must_act: bool = False
    line: str | None = None  # spoken as written, in place of the model's words
    caller: str | None = None  # the enrolled name of whoever speaks


@dataclass(frozen=True)
class Context:
    rules: Rules
    history: tuple[Entry, ...]
    state: dict[str, Any]
    occasion: Occasion
    language: str | None = None  # as the agent or the session declares it

    @property
    def character(self) -> CharacterDefinition:
        return self.rules.character

"""The entries of a history. The prompt, the save file and Realtime items are views of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from agent.characters.rules import Action


@dataclass(frozen=True)
class _Entry:
    id: str = field(default="", compare=False, kw_only=True)  # for a client that edits the history


@dataclass(frozen=True)
class CallerTurn(_Entry):
    text: str


@dataclass(frozen=True)
class GameEvent(_Entry):
    description: str

    @property
    def text(self) -> str:
        return f"({self.description})"


@dataclass(frozen=True)
class ActionResult(_Entry):
    name: str
    ok: bool | None  # None: the client does not say
    detail: str | None = None

    @property
    def text(self) -> str:
        verb = {True: "succeeded", False: "failed", None: "returned"}[self.ok]
        return f"({self.name} {verb}{'' if self.detail is None else f': {self.detail}'})"


@dataclass(frozen=True)
class ActionCall(_Entry):
    action: Action


@dataclass(frozen=True)
class CharacterTurn(_Entry):
    speech: str  # as far as it was heard
    fields: dict[str, Any] = field(default_factory=dict)
    unfinished: Action | None = None  # the action whose missing argument this asks for


Input = CallerTurn | GameEvent | ActionResult
Entry = Input | ActionCall | CharacterTurn


def older_half(history: tuple[Entry, ...]) -> int:
    """How many entries to drop. Each cut costs the whole cache, so it is a deep one."""
    cut = (len(history) + 1) // 2
    while cut < len(history) and not isinstance(history[cut], Input):
        cut += 1
    return cut


@dataclass(frozen=True)
class Memory:
    """What a character keeps of a player beyond the call."""

    id: str
    kind: Literal["told", "deed", "event"]
    text: str
    at: float  # Unix time
    name: str | None = None  # what the player asked to be called in it

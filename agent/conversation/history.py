"""The entries of a history. They are stored as they are, so a new field needs a default."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from agent.characters.rules.moves import Action
from agent.characters.state.values import as_text

MAX_EVENT_CHARS = 800  # in a row, in a prompt. A CPU reads them in about eight seconds


@dataclass(frozen=True)
class Shown:
    """What went with a line when it was read. It is shown again, so the text only grows."""

    state: dict[str, Any]
    before: str = ""  # notes on either side of it
    after: str = ""


@dataclass(frozen=True)
class _Entry:
    id: str = field(default="", compare=False, kw_only=True)  # for a client that edits the history
    label: str = field(default="", compare=False, kw_only=True)  # the reader's, after the check
    # It holds the whole state, so it is neither written to a save file nor read from one.
    shown: Annotated[Shown | None, Field(exclude=True), PlainValidator(lambda _: None)] = field(
        default=None, compare=False, kw_only=True
    )


@dataclass(frozen=True)
class CallerTurn(_Entry):
    text: str
    kind: Literal["caller"] = "caller"


@dataclass(frozen=True)
class GameEvent(_Entry):
    description: str
    kind: Literal["event"] = "event"

    @property
    def text(self) -> str:
        return f"({self.description})"


@dataclass(frozen=True)
class ActionResult(_Entry):
    name: str
    ok: bool | None  # None: the client does not say
    detail: str | None = None
    kind: Literal["result"] = "result"

    @property
    def text(self) -> str:
        is_bare = self.ok and self.detail is None
        verb = "failed" if self.ok is False else "succeeded" if is_bare else "returned"
        return f"({self.name} {verb}{'' if self.detail is None else f': {self.detail}'})"


@dataclass(frozen=True)
class Overheard(_Entry):
    """In a scene: words or a deed that were not this character's, and not meant for it."""

    who: str | None  # None is the caller
    what: str
    to: str | None = None  # whom the caller addressed
    is_deed: bool = False
    kind: Literal["overheard"] = "overheard"

    @property
    def text(self) -> str:
        if self.is_deed:
            return f"({self.who} did this: {self.what})"
        opening = f"{self.who} said" if self.who else f"The player said to {self.to}"
        return f"({opening}: {as_text(self.what)})"


@dataclass(frozen=True)
class ActionCall(_Entry):
    action: Action
    kind: Literal["call"] = "call"


@dataclass(frozen=True)
class CharacterTurn(_Entry):
    speech: str  # as far as it was heard
    fields: dict[str, Any] = field(default_factory=dict)
    unfinished: Action | None = None  # the action whose missing argument this asks for
    refused: tuple[Action, ...] = ()
    times: int = 1  # that the unfinished action was asked for
    is_cut_short: bool = False  # before its question had been heard
    is_of_deeds: bool = False  # it told of doing something, or of not doing it
    story_key: str = ""  # of the answer or the beat that it was, if all of that was heard
    knew: str = ""  # stands for the knowledge that the state had unlocked
    kind: Literal["character"] = "character"


Input = CallerTurn | GameEvent | ActionResult | Overheard
Entry = Input | ActionCall | CharacterTurn
StoredEntry = Annotated[Entry, Field(discriminator="kind")]


def older_half(history: tuple[Entry, ...]) -> int:
    """How many entries to drop. Each cut costs the whole cache, so it is a deep one."""
    cut = (len(history) + 1) // 2
    while cut < len(history) and not isinstance(history[cut], Input):
        cut += 1
    return cut


def without_floods(history: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Of the events between two replies, the newest that fit, and each only once."""
    kept: list[Entry] = []
    events: list[Entry] = []
    room = MAX_EVENT_CHARS
    for entry in reversed(history):
        if isinstance(entry, CharacterTurn | CallerTurn | Overheard):
            events, room = [], MAX_EVENT_CHARS
        elif isinstance(entry, GameEvent):
            if entry in events or ((room := room - len(entry.text)) < 0 and events):
                continue
            events.append(entry)
        kept.append(entry)
    return tuple(reversed(kept))


@dataclass(frozen=True)
class Memory:
    """What a character keeps of a player beyond the call."""

    id: str
    kind: Literal["told", "deed", "event"]
    text: str
    at: float  # Unix time
    name: str | None = None  # what the player asked to be called in it; empty until it is read

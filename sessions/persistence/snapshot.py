"""The stored form of a call. Format 1 must load for good, so a new field needs a default."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.audio.adaptation import Manner
from agent.characters.rules import Action
from agent.conversation.context import Trigger
from agent.conversation.history import (
    ActionCall,
    ActionResult,
    CallerTurn,
    CharacterTurn,
    Entry,
    GameEvent,
    Input,
)
from agent.recall.memories import MAX_MEMORY_CHARS
from agent.text.names import MAX_NAME_CHARS
from sessions.persistence.db.memories import MAX_OTHERS, MAX_TOLD
from sessions.protocol.commands import Plain, Ref, Start

MAX_SAVED_ENTRIES = 400  # a SavedAnswer may become two entries


class _Saved(BaseModel):
    model_config = ConfigDict(frozen=True)


class SavedInput(_Saved):
    text: str
    id: str = ""
    from_caller: bool = False
    result: tuple[str, bool | None, str | None] | None = None

    def entry(self) -> Input:
        if self.result:
            return ActionResult(*self.result, id=self.id)
        if not self.from_caller and self.text.startswith("(") and self.text.endswith(")"):
            return GameEvent(self.text[1:-1], id=self.id)
        return CallerTurn(self.text, id=self.id)


class SavedAnswer(_Saved):
    speech: str
    action: Action | None = None
    fields: dict[str, Any] = {}
    unfinished: Action | None = None
    refused: tuple[Action, ...] = ()
    id: str = ""


def saved_entry(entry: Entry) -> SavedInput | SavedAnswer:
    if isinstance(entry, ActionCall):
        return SavedAnswer(speech="", action=entry.action, id=entry.id)
    if isinstance(entry, CharacterTurn):
        return SavedAnswer(**vars(entry))
    result = (entry.name, entry.ok, entry.detail) if isinstance(entry, ActionResult) else None
    from_caller = isinstance(entry, CallerTurn)
    return SavedInput(text=entry.text, id=entry.id, from_caller=from_caller, result=result)


class SavedCharacter(_Saved):
    name: str | None
    history: tuple[SavedInput | SavedAnswer, ...] = Field(max_length=MAX_SAVED_ENTRIES)
    greeted: bool

    def entries(self) -> Iterator[Entry]:
        for saved in self.history:
            if isinstance(saved, SavedInput):
                yield saved.entry()
                continue
            if saved.action:
                yield ActionCall(saved.action, id=saved.id)
            if saved.speech or saved.fields or saved.unfinished:
                yield CharacterTurn(
                    saved.speech, saved.fields, saved.unfinished, saved.refused, id=saved.id
                )


class SavedMemory(_Saved):
    id: Plain = Field(max_length=64)
    kind: Literal["told", "deed", "event"]
    text: str = Field(max_length=MAX_MEMORY_CHARS)
    at: float = Field(allow_inf_nan=False)
    name: Plain | None = Field(None, max_length=MAX_NAME_CHARS)


class SavedMemories(_Saved):
    owner: str  # a hash of the player and the agent
    characters: dict[
        Annotated[Plain, Field(max_length=64)],
        Annotated[list[SavedMemory], Field(max_length=MAX_TOLD + MAX_OTHERS)],
    ]


class Conversation(_Saved):
    """What a game keeps in its save file."""

    format: Literal[1] = 1
    characters: list[SavedCharacter] = Field(max_length=64)
    addressed: str | None
    memories: SavedMemories | None = None  # a stored call has none: they have their own table


class SavedAction(_Saved):
    id: str
    action: Action
    character: str | None
    answered: bool
    is_forgotten: bool = False


class SavedTrigger(SavedInput):
    may_act: bool = False
    must_act: bool = False
    line: str | None = None
    caller: str | None = None

    @classmethod
    def of(cls, trigger: Trigger) -> SavedTrigger:
        return cls(**vars(trigger) | dict(saved_entry(trigger.entry or CallerTurn(""))))

    def trigger(self) -> Trigger:
        entry = self.entry() if self.text else None
        return Trigger(entry, self.may_act, self.must_act, self.line, self.caller)


class SavedRequest(_Saved):
    """A turn, a result or an event that has had no reply yet."""

    rank: int
    character: str | None
    occasion: SavedTrigger
    ref: Ref | None
    interruptible: bool = True
    expires_at: float | None = None  # Unix time


class Snapshot(_Saved):
    format: Literal[1] = 1
    session_id: str
    opened_with: str | None  # the id of the access token
    start: Start  # without its state and its tokens
    conversation: Conversation
    state: dict[str, Any]
    state_version: Ref
    manner: Manner | None  # only ever a library voice and its settings
    score: float
    actions: list[SavedAction]
    awaited: str | None
    cues: list[SavedRequest]
    speaking: tuple[str, str] | None  # the id of a reply that had begun, and what was heard of it
    log: list[tuple[int, str, dict[str, Any]]]
    seq: int

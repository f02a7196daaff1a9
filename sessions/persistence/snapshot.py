"""The stored form of a call. Format 1 must load for good, so a new field needs a default."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.audio.adaptation import Manner
from agent.characters.rules import Action
from agent.deciding.context import Entry, Occasion
from sessions.conversation.history import MAX_ENTRIES
from sessions.protocol.commands import Ref, Start


class _Saved(BaseModel):
    model_config = ConfigDict(frozen=True)


class SavedCharacter(_Saved):
    name: str | None
    history: tuple[Entry, ...] = Field(max_length=MAX_ENTRIES)
    greeted: bool


class Conversation(_Saved):
    """What a game keeps in its save file."""

    format: Literal[1] = 1
    characters: list[SavedCharacter] = Field(max_length=64)
    addressed: str | None


class SavedAction(_Saved):
    id: str
    action: Action
    character: str | None
    answered: bool


class SavedCue(_Saved):
    """A turn or a result that has had no reply yet."""

    rank: int
    character: str | None
    occasion: Occasion
    ref: Ref | None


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
    cues: list[SavedCue]
    speaking: tuple[str, str] | None  # the id of a reply that had begun, and what was heard of it
    log: list[tuple[int, str, dict[str, Any]]]
    seq: int

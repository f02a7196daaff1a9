"""The stored form of a call. A new field needs a default, or else a step in `formats`."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from agent.audio.adaptation import Manner
from agent.conversation.context import Trigger
from agent.conversation.history import StoredEntry
from agent.conversation.records import MAX_RECORDS, Record
from agent.recall.memories import MAX_MEMORY_CHARS
from agent.text.names import MAX_NAME_CHARS
from sessions.persistence.db.memories import MAX_OTHERS, MAX_TOLD
from sessions.protocol.commands import Plain, Ref, Start

MAX_SAVED_ENTRIES = 800
MAX_TOLD_LINES = 50_000


class _Saved(BaseModel):
    model_config = ConfigDict(frozen=True)


class SavedCharacter(_Saved):
    name: str | None
    history: tuple[StoredEntry, ...] = Field(max_length=MAX_SAVED_ENTRIES)
    greeted: bool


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

    format: Literal[3] = 3
    characters: list[SavedCharacter] = Field(max_length=64)
    addressed: str | None
    records: tuple[Record, ...] = Field((), max_length=MAX_RECORDS)
    told: dict[Annotated[str, Field(max_length=200)], PositiveInt] = Field(
        {}, max_length=MAX_TOLD_LINES
    )
    memories: SavedMemories | None = None  # a stored call has none: they have their own table


class SavedRequest(_Saved):
    """A turn, a result or an event that has had no reply yet."""

    rank: int
    character: str | None
    trigger: Trigger
    ref: Ref | None
    interruptible: bool = True
    expires_at: float | None = None  # Unix time


class Snapshot(_Saved):
    format: Literal[3] = 3
    session_id: str
    opened_with: str | None  # the id of the access token
    start: Start  # without its state and its tokens
    conversation: Conversation
    state: dict[str, Any]
    state_version: Ref
    manner: Manner | None  # only ever a library voice and its settings
    score: float
    forgotten: dict[str, bool]
    awaited: str | None
    requests: list[SavedRequest]
    speaking: tuple[str, str] | None  # the id of a reply that had begun, and what was heard of it
    log: list[tuple[int, str, dict[str, Any]]]
    seq: int

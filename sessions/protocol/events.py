"""What a session tells its client, whatever the wire format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from agent.errors import NamedError
from sessions.protocol.commands import Ref

Status = Literal["completed", "interrupted", "failed"]

MAX_PATCH_BYTES = 15_000  # so that `state.patched` fits one message
CHANGES = {"action", "action.undo", "state.patched", "topic"}  # of the game
_MILESTONES = {*CHANGES, "transcript", "reply.started", "reply.done", "session.imported"}
# The first sound does not wait for the database, so `reply.started` is stored as it is sent.
STORED_FIRST = {*_MILESTONES, "session.ready"} - {"reply.started"}
REPLAYED = {*_MILESTONES, "reply.text", "voice.matched", "voice.enrolled"}


@dataclass(frozen=True)
class Event:
    type: ClassVar[str]
    is_bulk: ClassVar[bool] = False  # one of many that come at once, and must be paced

    @property
    def is_stored_first(self) -> bool:
        """Whether the client may hear of it only once the call has been stored."""
        return self.type in STORED_FIRST and getattr(self, "final", True)

    @property
    def is_replayed(self) -> bool:
        return self.type in REPLAYED and getattr(self, "final", True)


@dataclass(frozen=True)
class Replayed(Event):
    """An event from before the call was resumed."""

    type = "replayed"
    is_bulk = True
    kind: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Ready(Event):
    type = "session.ready"
    session_id: str
    resume_token: str
    resumed: bool
    audio_out: dict[str, Any] | None
    engines: dict[str, str]
    notices: list[str]
    agent: str | None
    characters: list[str]
    name: str | None
    state: dict[str, Any] | None
    missed: int  # how many replayed events follow
    player_name: str | None = None  # as the first character remembers it
    grants: tuple[str, ...] = ()
    resume_window_s: float = 0
    scene: bool = False


@dataclass(frozen=True)
class SpeechStarted(Event):
    type = "speech.started"
    ms: int
    turn_id: str


@dataclass(frozen=True)
class SpeechStopped(Event):
    type = "speech.stopped"
    ms: int
    turn_id: str


@dataclass(frozen=True)
class Transcribed(Event):
    type = "transcript"
    turn_id: str
    text: str
    final: bool
    language: str | None
    ref: Ref | None = None


@dataclass(frozen=True)
class VoiceMatched(Event):
    type = "voice.matched"
    voice: str
    score: float
    caller: str | None = None
    cloned: bool = False


@dataclass(frozen=True)
class VoiceEnrolled(Event):
    type = "voice.enrolled"
    voice: str
    name: str
    new: bool  # or else it was added to an earlier enrolment


@dataclass(frozen=True)
class VoiceForgotten(Event):
    type = "voice.forgotten"
    voices: list[str]
    ref: Ref | None


@dataclass(frozen=True)
class Updated(Event):
    type = "session.updated"
    voice: str
    turn_detection: str
    ref: Ref | None


@dataclass(frozen=True)
class StatePatched(Event):
    type = "state.patched"
    patch: dict[str, Any]


@dataclass(frozen=True)
class ReplyStarted(Event):
    type = "reply.started"
    reply_id: str
    turn_id: str | None
    character: str | None
    voice: str
    fields: dict[str, Any]
    ref: Ref | None


@dataclass(frozen=True)
class ReplyPaused(Event):
    type = "reply.paused"
    reply_id: str


@dataclass(frozen=True)
class ReplyResumed(Event):
    type = "reply.resumed"
    reply_id: str


@dataclass(frozen=True)
class ActionSent(Event):
    type = "action"
    id: str
    reply_id: str
    name: str
    args: dict[str, Any]
    state_version: Ref
    needs_result: bool
    amends: str | None = None
    amended_args: dict[str, Any] | None = None  # so that a game can reverse it after a reload
    character: str | None = None


@dataclass(frozen=True)
class ActionUndone(Event):
    type = "action.undo"
    id: str
    reply_id: str
    name: str
    args: dict[str, Any]
    character: str | None = None


@dataclass(frozen=True)
class TopicHeard(Event):
    type = "topic"
    name: str
    character: str | None
    reply_id: str


@dataclass(frozen=True)
class ReplyText(Event):
    type = "reply.text"
    reply_id: str
    text: str


@dataclass(frozen=True)
class ReplyTiming(Event):
    type = "reply.timing"
    reply_id: str
    words: list[dict[str, Any]]
    visemes: list[dict[str, Any]]
    estimated: bool


@dataclass(frozen=True)
class ReplyAudio(Event):
    type = "audio"
    reply_id: str
    data: bytes


@dataclass(frozen=True)
class ReplyTrace(Event):
    type = "reply.trace"
    reply_id: str
    character: str | None
    heard: str
    state: dict[str, Any]
    timings: dict[str, int]
    candidates: list[dict[str, Any]]
    topic: str | None
    steps: dict[str, Any]
    knowledge: list[dict[str, Any]]
    memories: list[dict[str, Any]]
    prompt: list[dict[str, str]]
    dropped: list[dict[str, str]]


@dataclass(frozen=True)
class ReplyDone(Event):
    type = "reply.done"
    reply_id: str
    status: Status
    text: str
    timings: dict[str, int]


@dataclass(frozen=True)
class Exported(Event):
    type = "session.exported"
    is_bulk = True
    data: str
    part: int
    parts: int
    ref: Ref | None


@dataclass(frozen=True)
class Imported(Event):
    type = "session.imported"
    ref: Ref | None


@dataclass(frozen=True)
class Notice(Event):
    type = "notice"
    message: str


@dataclass(frozen=True)
class Pong(Event):
    type = "pong"
    ref: Ref | None
    busy: bool = False  # a turn or a reply is under way, or waits


@dataclass(frozen=True)
class Error(Event):
    type = "error"
    code: str
    message: str
    fatal: bool
    ref: Ref | None

    @classmethod
    def of(cls, error: NamedError, ref: Ref | None = None, *, fatal: bool = False) -> Error:
        return cls(error.code, error.message, fatal, ref)


class ReplyFailed(Error):
    """Why the next `reply.done` has the status `failed`."""

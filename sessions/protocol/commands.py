"""What a client can ask of a session, whatever the wire format."""

from __future__ import annotations

from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StrictBool,
    StrictBytes,
    StrictInt,
    StringConstraints,
    ValidationInfo,
)

from agent.audio.pcm import InputFormat, OutputFormat
from agent.text.languages import Language
from agent.voices.enrolment import Name
from sessions.settings import Limits

_DEFAULT_LIMITS = Limits()


def _limits(info: ValidationInfo) -> Limits:
    return info.context if isinstance(info.context, Limits) else _DEFAULT_LIMITS


def _short_enough(text: str, info: ValidationInfo) -> str:
    if len(text) > (limit := _limits(info).max_text_chars):
        raise ValueError(f"it should have at most {limit} characters")
    return text


def _small_enough(value: Any, info: ValidationInfo) -> Any:
    return _limits(info).check_json(value)


def _slow_enough(audio: InputFormat | OutputFormat, info: ValidationInfo) -> Any:
    if audio.rate > (limit := _limits(info).max_sample_rate):
        raise ValueError(f"its rate should be at most {limit}")
    return audio


Id = Annotated[str, StringConstraints(max_length=128)]
SafeInt = Annotated[StrictInt, Field(ge=-(2**53), le=2**53)]  # exact in JavaScript too
Ref = Id | SafeInt
Plain = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]*$")]
# Many games number their players.
Player = Annotated[Plain, Field(min_length=1, max_length=128, coerce_numbers_to_str=True)]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_short_enough)
]
JsonObject = Annotated[dict[str, JsonValue], AfterValidator(_small_enough)]


class Resume(BaseModel):
    token: Id
    seq: int = Field(0, ge=0, le=2**52)


class _Command(BaseModel):
    # Unknown fields are ignored, so a newer client can talk to an older server.
    model_config = ConfigDict(frozen=True)

    ref: Ref | None = None


class Start(_Command):
    type: Literal["session.start"] = "session.start"
    agent: Id | dict[str, Any] | None = None
    state: JsonObject | None = None
    audio_in: Annotated[InputFormat, AfterValidator(_slow_enough)] = InputFormat()
    audio_out: Annotated[OutputFormat, AfterValidator(_slow_enough)] | None = OutputFormat()
    turn_detection: Literal["auto", "manual"] = "auto"
    echo_cancellation: StrictBool = False
    noise_suppression: StrictBool = False
    language: Language | None = None
    time_zone: ZoneInfo | None = Field(None, validation_alias=AliasChoices("time_zone", "timezone"))
    voice: Id | None = None
    consent: StrictBool = False
    player: Player | None = None
    trace: StrictBool = False
    token: str | None = Field(None, max_length=16_384, repr=False)
    resume: Resume | None = Field(None, repr=False)

    def resuming(self, earlier: Start) -> Start:
        """A resumed call keeps its agent and its voice. Its sound may be new."""
        given = self.model_fields_set & {
            "audio_in",
            "audio_out",
            "turn_detection",
            "echo_cancellation",
            "noise_suppression",
            "time_zone",
            "resume",
        }
        return earlier.model_copy(update={name: getattr(self, name) for name in given})


class Audio(_Command):
    type: Literal["audio"] = "audio"
    data: StrictBytes


class Commit(_Command):
    type: Literal["turn.commit"] = "turn.commit"


class Discard(_Command):
    type: Literal["turn.discard"] = "turn.discard"


class Text(_Command):
    type: Literal["text"] = "text"
    text: Words


class SetState(_Command):
    type: Literal["state.set"] = "state.set"
    state: JsonObject
    version: Ref | None = None


class PatchState(_Command):
    type: Literal["state.patch"] = "state.patch"
    patch: JsonObject
    version: Ref | None = None


class GameEvent(_Command):
    type: Literal["event"] = "event"
    text: Words
    mode: Literal["remember", "react", "say", "converse"] = "remember"
    characters: list[Id | None] = Field([], max_length=33)  # who converse, in order
    turns: int = Field(4, ge=1, le=50)
    character: Id | None = None
    interruptible: bool = True
    expires_ms: float = Field(30_000, ge=0, le=600_000)


class SelectCharacter(_Command):
    type: Literal["character.select"] = "character.select"
    character: Id | None


class ActionResult(_Command):
    type: Literal["action.result"] = "action.result"
    id: Id
    ok: bool = True
    result: Annotated[JsonValue, AfterValidator(_small_enough)] = None
    patch: JsonObject | None = None


class Playback(_Command):
    type: Literal["playback"] = "playback"
    reply_id: Id
    ms: float = Field(ge=0, allow_inf_nan=False)


class Cancel(_Command):
    type: Literal["reply.cancel"] = "reply.cancel"


class Enroll(_Command):
    type: Literal["voice.enroll"] = "voice.enroll"
    name: Name
    consent: StrictBool = False


class Forget(_Command):
    type: Literal["voice.forget"] = "voice.forget"


DEFAULT_VOICE = "default"  # in an update: that which the agent gives


class Update(_Command):
    type: Literal["session.update"] = "session.update"
    voice: Id | None = None
    consent: StrictBool = False
    turn_detection: Literal["auto", "manual"] | None = None


class Export(_Command):
    type: Literal["session.export"] = "session.export"


class Import(_Command):
    type: Literal["session.import"] = "session.import"
    data: str


class Ping(_Command):
    type: Literal["ping"] = "ping"


class End(_Command):
    type: Literal["session.end"] = "session.end"


Command = (
    Start
    | Audio
    | Commit
    | Discard
    | Text
    | SetState
    | PatchState
    | GameEvent
    | SelectCharacter
    | ActionResult
    | Playback
    | Cancel
    | Enroll
    | Forget
    | Update
    | Export
    | Import
    | Ping
    | End
)
BY_TYPE: dict[str, type[Command]] = {
    command.model_fields["type"].default: command for command in get_args(Command)
}

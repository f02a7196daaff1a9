"""The session and response options that are supported, and what they mean to a session."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from agent.audio.pcm import Encoding, InputFormat, OutputFormat
from agent.characters.files.definition import MAX_ACTIONS, AgentDefinition, parse_agent
from agent.characters.schemas.schema import without_unknown_keywords
from agent.characters.state.values import JsonObject
from agent.errors import NamedError
from agent.stack import Stack
from agent.text.languages import Language
from agent.text.words import folded_words
from sessions.conversation.characters import Policy
from sessions.settings import TurnSettings
from web.api.voice_names import library_voice

Model = TypeVar("Model", bound=BaseModel)

READING_VERBS = {"get", "list", "find", "search", "look", "lookup", "fetch", "query"}
DEFAULT_INSTRUCTIONS = "You are a helpful voice assistant. Answer in one or two short sentences."
FORMATS: dict[str, tuple[Encoding, int]] = {
    "audio/pcm": ("pcm16", 24_000),
    "audio/pcmu": ("mulaw", 8000),
    "audio/pcma": ("alaw", 8000),
}
PATIENCE = {"low": 2.0, "medium": 1.0, "auto": 1.0, "high": 0.6}  # by eagerness
MAX_HOTWORD_CHARS = 2000
THRESHOLDS = (0.2, 0.95)

Modalities = Annotated[
    list[Literal["audio", "text"]],
    Field(min_length=1, max_length=2),
    AfterValidator(lambda kinds: sorted(kinds)[:1]),  # audio comes with its text anyway
]


class Refusal(NamedError):
    """With the field at fault, as OpenAI's errors have it."""

    def __init__(self, code: str, message: str, param: str | None = None) -> None:
        super().__init__(code, message)
        self.param = param


class Options(BaseModel):
    """An option that is neither named nor `refused` only tunes or observes, and is ignored."""

    model_config = ConfigDict(frozen=True)
    refused: ClassVar[tuple[str, ...]] = ()  # ignoring these would change what the client means

    @model_validator(mode="before")
    @classmethod
    def _null_asks_for_nothing(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for name in cls.refused:
            if given.get(name) is not None:
                raise PydanticCustomError("refused", "{name}", {"name": name})
        return {k: v for k, v in given.items() if v is not None or k in cls.nullable()}

    @classmethod
    def nullable(cls) -> tuple[str, ...]:
        """The options for which null means off."""
        return ()


class Format(Options):
    type: Literal["audio/pcm", "audio/pcmu", "audio/pcma"] = "audio/pcm"
    rate: int | None = None

    @field_validator("rate")
    @classmethod
    def _is_the_types(cls, rate: int, info: ValidationInfo) -> int:
        if rate not in (24_000, FORMATS[info.data.get("type", "audio/pcm")][1]):
            raise ValueError("PCM is at 24000, and G.711 at 8000")
        return rate

    @property
    def own(self) -> dict[str, Any]:
        return dict(zip(("format", "rate"), FORMATS[self.type], strict=True))


class Transcription(Options):
    model: str | None = Field(None, max_length=128)
    language: Language | None = None
    languages: list[Language] | None = Field(None, max_length=100)
    prompt: str | None = None
    keywords: list[str] | None = Field(None, max_length=1000)

    @property
    def only_language(self) -> str | None:
        """Of several, the recogniser tells which is spoken."""
        languages = set(self.languages or ())
        return self.language or (languages.pop() if len(languages) == 1 else None)

    @property
    def hotwords(self) -> list[str]:
        words = [*(self.keywords or ()), *(self.prompt or "")[:MAX_HOTWORD_CHARS].split(",")]
        return list(filter(None, (word.strip()[:100] for word in words)))[:200]

    @field_validator("language", mode="before")
    @classmethod
    def _blank_means_any(cls, language: Any) -> Any:
        return language or None


class TurnDetection(Options):
    type: Literal["server_vad", "semantic_vad"] = "server_vad"
    create_response: bool = True
    interrupt_response: bool = True
    threshold: float | None = Field(None, ge=0, le=1)
    prefix_padding_ms: int | None = Field(None, ge=0, le=2000)
    silence_duration_ms: int | None = Field(None, ge=64, le=10_000)
    eagerness: Literal["low", "medium", "high", "auto"] | None = None

    @property
    def bounded_threshold(self) -> float | None:
        """At the very ends, all sound or none would be speech."""
        least, most = THRESHOLDS
        return None if self.threshold is None else min(max(self.threshold, least), most)


class AudioIn(Options):
    format: Format = Format(rate=24_000)
    transcription: Transcription | None = None
    turn_detection: TurnDetection | None = TurnDetection()

    @classmethod
    def nullable(cls) -> tuple[str, ...]:
        return ("transcription", "turn_detection")


class AudioOut(Options):
    format: Format = Format(rate=24_000)
    voice: str = Field("alloy", max_length=128)

    @field_validator("voice", mode="before")
    @classmethod
    def _by_id(cls, voice: Any) -> Any:
        return voice.get("id") if isinstance(voice, dict) else voice


class Audio(Options):
    input: AudioIn = AudioIn()
    output: AudioOut = AudioOut()


class Tool(Options):
    type: Literal["function"] = "function"
    name: str
    description: str = ""
    parameters: JsonObject = {}

    @property
    def action(self) -> dict[str, Any]:
        parameters = without_unknown_keywords(self.parameters)
        # A client does not say which tools only read. The others need a request, in any wording.
        lookup = bool(READING_VERBS & {*folded_words(self.name)[:1]})
        return {"description": self.description, "parameters": parameters, "lookup": lookup}


class NamedTool(Options):
    type: Literal["function"]
    name: str


class Behaviour(Options):
    """What one response may set for itself."""

    instructions: str = ""
    output_modalities: Modalities = ["audio"]
    tools: list[Tool] = Field([], max_length=64)
    tool_choice: Literal["auto", "none", "required"] | NamedTool = "auto"
    parallel_tool_calls: bool | None = None


class ResponseOptions(Behaviour):
    refused = ("prompt", "input", "audio", "modalities")

    conversation: Literal["auto"] = "auto"
    metadata: dict[str, Annotated[str, Field(max_length=512)]] | None = Field(None, max_length=16)


class SessionOptions(Behaviour):
    # A stored prompt, and the names of the protocol's beta.
    refused = (
        "prompt",
        "modalities",
        "input_audio_format",
        "output_audio_format",
        "turn_detection",
    )

    type: Literal["realtime"] = "realtime"
    model: str = Field("antiphon", max_length=128)
    audio: Audio = Audio()

    def updated(self, changes: Any) -> SessionOptions:
        return checked(SessionOptions, _merged(self.model_dump(), changes), "session")

    def for_response(self, response: ResponseOptions) -> SessionOptions:
        own = response.model_fields_set & Behaviour.model_fields.keys()
        return self.model_copy(update={name: getattr(response, name) for name in own})

    def shown(self) -> dict[str, Any]:
        shown = self.model_dump(exclude_none=True, exclude={"parallel_tool_calls"})
        nulls = dict.fromkeys(AudioIn.nullable())
        shown["audio"]["input"] = nulls | shown["audio"]["input"]
        shown["audio"]["output"]["speed"] = 1.0
        return shown | {"max_output_tokens": "inf", "truncation": "auto"}

    @property
    def formats(self) -> tuple[InputFormat, OutputFormat]:
        audio = self.audio
        return InputFormat(**audio.input.format.own), OutputFormat(**audio.output.format.own)

    @property
    def policy(self) -> Policy:
        detection, choice = self.audio.input.turn_detection, self.tool_choice
        return Policy(
            answers=bool(detection and detection.create_response),
            interruptible=bool(detection and detection.interrupt_response),
            acts="freely" if choice == "auto" else "never" if choice == "none" else "always",
            is_silent=self.output_modalities == ["text"],
        )

    def turns(self, defaults: TurnSettings) -> TurnSettings:
        detection = self.audio.input.turn_detection or TurnDetection()
        patience, silence_ms = (
            PATIENCE[detection.eagerness or "auto"],
            detection.silence_duration_ms,
        )
        changes = {
            "next_action_ms": 0,  # a client answers its calls only after the response
            "answer_wait_ms": 0,
            "speech_threshold": detection.bounded_threshold,
            "pre_roll_ms": detection.prefix_padding_ms,
            "quick_end_ms": silence_ms or round(defaults.quick_end_ms * patience),
            "end_after_ms": silence_ms or round(defaults.end_after_ms * patience),
            "patient_end_ms": silence_ms or round(defaults.patient_end_ms * patience),
        }
        return defaults.model_copy(update={k: v for k, v in changes.items() if v is not None})

    async def resolved(self, stack: Stack) -> tuple[AgentDefinition, str]:
        """The agent and its voice. Raises `NamedError` if the engines cannot serve them."""
        agent, voice = await asyncio.to_thread(self.agent), self.audio.output.voice
        heard = self.audio.input.transcription or Transcription()
        for language in (agent.language, *(heard.languages or ())):
            stack.asr.check_language(language)
        return agent, voice if voice == "match" else library_voice(stack.library, voice)

    def agent(self) -> AgentDefinition:
        """Slow, since it compiles every schema."""
        choice, heard = self.tool_choice, self.audio.input.transcription or Transcription()
        tools = [
            t for t in self.tools if not isinstance(choice, NamedTool) or t.name == choice.name
        ]
        if self.policy.acts == "always" and not tools:
            raise Refusal(
                "invalid_value", "tool_choice asks for a tool that is not in tools.", "tool_choice"
            )
        definition = {
            "instructions": self.instructions or DEFAULT_INSTRUCTIONS,
            "actions": {t.name: t.action for t in tools},
            "max_actions": 1 if self.parallel_tool_calls is False else MAX_ACTIONS,
            "language": heard.only_language,
            "hotwords": heard.hotwords,
        }
        try:
            agent = parse_agent(definition, "The options")
        except NamedError as error:
            message = error.message.replace(" actions", " tools")
            raise Refusal(
                "invalid_value", message, "tools" if " tools" in message else None
            ) from None
        # A function call ends its response. The client asks for words once it has the output.
        silent = {
            name: each.model_copy(update={"say": ("",)}) for name, each in agent.actions.items()
        }
        # An assistant can write, reckon and advise with no tool, so it has no line for "I cannot".
        return agent.model_copy(
            update={"actions": {} if choice == "none" else silent, "cannot": ""}
        )


def checked(model: type[Model], fields: Any, prefix: str = "") -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
    param = ".".join(str(part)[:60] for part in (prefix, *problem["loc"]) if part != "")
    param = param.partition(".literal[")[0]  # the rest names a branch of a union
    if problem["type"] == "refused":
        param = f"{param}.{problem['msg']}"
        raise Refusal("unknown_parameter", f"{param} is not supported.", param)
    given = problem["input"]
    value = f" {given[:60]!r}" if isinstance(given, str) else ""
    cause = problem["msg"].removeprefix("Value error, ")
    raise Refusal("invalid_value", f"{param}: the value{value} is not supported. {cause}.", param)


def _merged(old: Any, new: Any) -> Any:
    """Absent fields stay as they were, unless an object has changed its type."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    if new.get("type", old.get("type")) != old.get("type"):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}

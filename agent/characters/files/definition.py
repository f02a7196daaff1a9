"""An agent as its author writes it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from agent.characters.files.parts import Line, Lines, Name, Part, Phrase, Sets, Test
from agent.characters.files.story import MAX_BEATS, MAX_TOPICS, Beat, Topic
from agent.characters.schemas.schema import Schema, prepare
from agent.characters.state.effects import expression_in
from agent.characters.state.expressions import compile_expression
from agent.characters.state.values import JsonObject, as_text
from agent.errors import NamedError, describe
from agent.text.languages import Language
from agent.text.names import introduction, names_in

# Small models repeat the caller under a key like "say", and answer under this one.
SPEECH_KEY = "reply"
CALLERS_OWN = ("match", "clone")  # in place of a voice's id
PLAYER = "{{user}}"  # in an author's text, the player's name
MAX_ACTIONS = 8
MAX_INSTRUCTION_CHARS = 128_000
MAX_KNOWLEDGE_CHARS = 4_000_000  # of one agent
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")

Years = Annotated[int, Field(ge=1)]
Semitones = Annotated[float, Field(ge=-6, le=6)]
Speed = Annotated[float, Field(ge=0.7, le=1.4)]
LiveSchema = Annotated[JsonObject, AfterValidator(lambda schema: prepare(schema, live=True))]


class Rule(Part):
    check: str  # CEL, over `args` and `state`
    refuse: Line | None = None

    @field_validator("check")
    @classmethod
    def _is_an_expression(cls, check: str) -> str:
        compile_expression(check)
        return check


class ActionDefinition(Part):
    description: str = Field("", max_length=16_000)
    examples: list[Line] = Field([], max_length=50)
    when: Test | None = None
    parameters: JsonObject = Field({}, validate_default=True)
    rules: list[Rule] = Field([], max_length=16)
    confirm: Line | None = None
    needs_result: bool = False
    lookup: bool = False  # it only fetches information, so a question may set it off
    say: Lines | None = None
    ask: Line | None = None
    unavailable: Line | None = None
    failed: Line | None = None
    undo: Line | None = None  # only an action that has this line can be taken back
    undo_when: Test | None = None
    set: Sets = Field({})

    @field_validator("parameters")
    @classmethod
    def _enforceable(cls, schema: Schema) -> Schema:
        if schema.get("type", "object") != "object":
            raise ValueError("its type must be 'object', with one property for each argument")
        shaped = {"properties", "additionalProperties", "$ref", "anyOf", "oneOf", "allOf"}
        closed = schema if shaped & schema.keys() else {**schema, "properties": {}}
        return prepare(closed, live=True)

    @model_validator(mode="after")
    def _lines_name_what_exists(self) -> Self:
        arguments = list(self.parameters.get("properties") or ())  # type: ignore[arg-type]
        keys = ("ask", "confirm", "unavailable", "failed", "undo")
        lines = [
            *(("say", each) for each in self.say or ()),
            *((k, getattr(self, k)) for k in keys),
        ]
        for field, line in [*lines, *(("refuse", rule.refuse) for rule in self.rules)]:
            has_result = self.needs_result and field in ("say", "failed")
            for name in PLACEHOLDER.findall(line or ""):
                if name not in arguments and not (has_result and name.split(".")[0] == "result"):
                    raise ValueError(f"{field}: {{{name}}} is not one of the arguments {arguments}")
        return self

    def with_defaults(self, args: dict[str, Any]) -> dict[str, Any]:
        schemas: Any = self.parameters.get("properties") or {}
        return {
            k: v["default"] for k, v in schemas.items() if isinstance(v, dict) and "default" in v
        } | args

    def keys_read(self, state: dict[str, Any]) -> frozenset[str]:
        """Of the state, by its tests and expressions. All of them, if these name none."""
        reading = self._reading
        return frozenset([key for key in state if key in reading] or (state if reading else ()))

    @property
    def _reading(self) -> str:
        paths = re.findall(r'"enum_from": "((?:[^"\\]|\\.)*)', as_text(self.parameters))
        expressions = [*(rule.check for rule in self.rules), *map(expression_in, self.set.values())]
        reading = (each for each in expressions if each and "state" in each)
        return " ".join(filter(None, [self.when, self.undo_when, *paths, *reading]))

    def for_action(self, undoes: str | None) -> ActionDefinition:
        """Taking an action back is spoken of as an action is, and waits for no result."""
        undoing = {"say": self.undo and (self.undo,), "needs_result": False}
        return self.model_copy(update=undoing) if undoes else self

    def line(self, times_sent: int) -> str | None:
        return self.say[times_sent % len(self.say)] if self.say else None


class Source(Part):
    """Of knowledge. A file has been read into `text`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str = Field("", max_length=200)
    text: str = Field("", repr=False)
    file: str | None = Field(None, max_length=500)
    when: Test | None = None
    shared: bool = True  # with the agent's characters
    keys: tuple[Phrase, ...] = Field((), max_length=100)  # words that bring it up
    always: bool = False  # it is in every prompt
    _names: list[str] = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _with_text(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return given
        file = given.get("file")
        if (file is None) == (given.get("text") is None):
            raise ValueError("give either text or file")
        if not isinstance(file, str):
            return given
        if info.context is None:
            raise ValueError("only an agent in the server's folder may name a file. Send its text")
        return given | {"text": info.context(file)}

    def model_post_init(self, context: Any) -> None:
        self._names = names_in(f"of {self.title}.\n{self.text[:MAX_KNOWLEDGE_CHARS]}")

    @property
    def names(self) -> list[str]:
        return self._names


class Sample(Part):
    """An exchange that shows how the character talks."""

    caller: Line
    reply: Line


class VoiceDescription(Part):
    """What is left out of `sex` and `age` is inferred from the instructions."""

    sex: Literal["female", "male"] | None = None
    age: Literal["child", "young", "adult", "middle-aged", "old", "elderly"] | Years | None = None
    pitch: Literal["low", "medium", "normal", "high"] | Semitones | None = None
    pace: Literal["slow", "medium", "normal", "fast"] | Speed | None = None


class CharacterDefinition(Part):
    instructions: str = Field(min_length=1, max_length=MAX_INSTRUCTION_CHARS)
    aliases: list[Phrase] = Field([], max_length=16)  # other names that it answers to
    present: Test | None = None
    samples: list[Sample] = Field([], max_length=8)
    greeting: Line | None = None
    returning_greeting: Line | None = None  # for a player whose {name} is remembered
    knowledge: list[Source] = Field([], max_length=1000)
    no_answer: Line | None = None  # to a question that the knowledge does not cover
    fallback: Line | None = None  # when none of the model's words may be spoken
    cannot: Line | Literal[""] | None = None  # to an order that no action does. Empty: improvised
    improvise: bool = True
    topics: dict[Name, Topic] = Field({}, max_length=MAX_TOPICS)
    beats: list[Beat] = Field([], max_length=MAX_BEATS)
    memory: bool = False
    state: JsonObject = Field({})
    sees: list[Phrase] | None = Field(None, max_length=200)
    actions: dict[Name, ActionDefinition] = Field({}, max_length=64)
    max_actions: int = Field(1, ge=1, le=MAX_ACTIONS)
    fields: dict[Name, LiveSchema] = Field({}, max_length=16)
    voice: Phrase | VoiceDescription | None = None
    language: Language | None = None
    speaks: list[Language] = Field([], max_length=8)  # addressed in another, it keeps to the first
    hotwords: list[Phrase] = Field([], max_length=200)
    pronunciations: dict[Phrase, Phrase] = Field({}, max_length=1000)

    @field_validator("fields")
    @classmethod
    def _names_are_free(cls, fields: dict[str, Schema]) -> dict[str, Schema]:
        if taken := fields.keys() & {SPEECH_KEY}:
            raise ValueError(f"the name {taken.pop()!r} is taken; choose another")
        return fields

    @field_validator("returning_greeting")
    @classmethod
    def _names_only_the_player(cls, line: str) -> str:
        if others := set(PLACEHOLDER.findall(line)) - {"name"}:
            raise ValueError(f"{{{others.pop()}}} is not known here. Only {{name}} is")
        return line

    @property
    def own_name(self) -> str:
        """As its instructions give it, if they do."""
        return introduction(self.instructions)[0]

    @property
    def names(self) -> list[str]:
        """All that it answers to: "Mrs Hale" also to "Hale", and a ferryman to that."""
        name, role = introduction(self.instructions)
        given = [each.replace("_", " ") for each in (*self.aliases, name, *name.split(), role)]
        return [each for each in dict.fromkeys(given) if each]

    @property
    def keys_set(self) -> set[str]:
        """Of the state's top level, by its actions."""
        return {path.split(".")[0] for action in self.actions.values() for path in action.set}

    def label(self, key: str | None) -> str:
        """What the others call it, given its `key` among the `characters`."""
        return key or next(iter(self.names), "someone")

    def answers_in(self, heard: str) -> str:
        return heard if not self.speaks or heard in self.speaks else self.speaks[0]

    def visible(self, state: dict[str, Any]) -> dict[str, Any]:
        return {key: state[key] for key in state if self.sees is None or key in self.sees}


class Cast(Part):
    """What every character of an agent has."""

    actions: dict[Name, ActionDefinition] = Field({}, max_length=64)
    topics: dict[Name, Topic] = Field({}, max_length=MAX_TOPICS)


class AgentDefinition(CharacterDefinition):
    instructions: str = Field("", max_length=MAX_INSTRUCTION_CHARS)  # may be left to the characters
    id: Name | None = None  # what its memories are kept under
    characters: dict[Name, CharacterDefinition] = Field({}, max_length=32)
    scene: bool = False  # they are in one room
    cast: Cast = Cast()

    @model_validator(mode="after")
    def _someone_speaks(self) -> Self:
        if not self.instructions and self.characters and (self.actions or self.topics):
            raise ValueError("instructions: Field required. Put what all characters have in cast")
        if not self.instructions and (not self.characters or self.greeting):
            raise ValueError("instructions: Field required")
        names = [*self.characters, *[self.label(None)] * bool(self.instructions)]
        for beat in (each for each in self.all_beats if each.character not in (None, *names)):
            raise ValueError(f"beats: there is no character {beat.character!r}. Use one of {names}")
        parts: list[CharacterDefinition] = [self, *self.characters.values()]
        owners: list[CharacterDefinition | Cast] = [*parts, self.cast]
        actions = {name for each in owners for name in each.actions}
        for name in (name for each in owners for name in each.topics if name in actions):
            raise ValueError(f"topics: {name!r} is also the name of an action. Rename one")
        size = sum(len(source.text) for part in parts for source in part.knowledge)
        if size > MAX_KNOWLEDGE_CHARS:
            raise ValueError(
                f"knowledge: it has {size} characters, and the limit is {MAX_KNOWLEDGE_CHARS}"
            )
        return self

    @property
    def members(self) -> dict[str | None, CharacterDefinition]:
        """Everyone who can speak. The first is addressed at the start; None is the agent itself."""
        members: dict[str | None, CharacterDefinition] = {None: self} if self.instructions else {}
        # An agent that speaks has its own voice, so its lines would not suit the others.
        lines = set() if self.instructions else {"no_answer", "fallback", "cannot"}
        for name, part in self.characters.items():
            unset = {"max_actions", "memory", "speaks", "improvise", *lines} - part.model_fields_set
            inherited = {key: getattr(self, key) for key in unset}
            knowledge = [source for source in self.knowledge if source.shared] + part.knowledge
            inherited["pronunciations"] = self.pronunciations | part.pronunciations
            inherited["aliases"] = [name, *part.aliases]
            members[name] = part.model_copy(update=inherited | {"knowledge": knowledge})
        for key, part in members.items() if self.cast.actions or self.cast.topics else ():
            shared = {k: getattr(self.cast, k) | getattr(part, k) for k in Cast.model_fields}
            members[key] = part.model_copy(update=shared)
        return members

    @property
    def all_beats(self) -> list[Beat]:
        """One that is written under a character is that character's."""
        own = ((name, beat) for name, part in self.characters.items() for beat in part.beats)
        named = (Beat(**dict(beat) | {"character": beat.character or name}) for name, beat in own)
        return [*self.beats, *named]

    @property
    def languages(self) -> set[str]:
        """That its characters are declared to answer in."""
        members = self.members.values()
        single = {each.language or self.language or "" for each in members if not each.speaks}
        return single.union(*(each.speaks for each in members)) - {""}

    @property
    def first_state(self) -> dict[str, Any]:
        parts = [*self.characters.values(), self]
        return {key: value for part in parts for key, value in part.state.items()}


def parse_agent(
    data: Any, source: str, read: Callable[[str], str] | None = None
) -> AgentDefinition:
    """`read` gives the text of a file of knowledge."""
    try:
        return AgentDefinition.model_validate(data, context=read)
    except ValidationError as error:
        raise NamedError("invalid_agent", f"{source}: {describe(error)}") from None

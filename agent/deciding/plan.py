"""The one replaceable step between hearing and decoding: which answers the grammar will allow."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from agent.characters.definition import ACTION_KEY, SPEECH_KEY
from agent.characters.rules import Action, Moves, closed_object
from agent.characters.schemas import Schema
from agent.deciding.context import Context
from agent.runtime.workers import Ticket

MAX_SPEECH_CHARS = 400
# A tiny model copies an interrupted reply from the history, break and all.
WHOLE_SENTENCES = rf"^[^\n]{{1,{MAX_SPEECH_CHARS - 1}}}[.!?]$"


class Style(Enum):
    """How much the model is asked to work out for itself."""

    CHOOSES = auto()  # it picks the action
    WORDS = auto()  # the planner picks, and the model finds the words
    TINY = auto()  # the same, from a short prompt in plain sentences


@dataclass(frozen=True)
class Plan:
    choices: dict[str, Schema] = field(default_factory=dict)  # actions, with their arguments
    must_act: bool = False
    decided: Action | None = None  # set when the choices leave only this
    line: str | None = None  # spoken in place of the model's words
    unfinished: Action | None = None
    facts: str = ""  # the part of the state that the caller asked about
    speech_pattern: str | None = None

    def schema(self, moves: Moves, style: Style = Style.CHOOSES) -> Schema:
        """The action comes first, so that the words agree with the deed."""
        properties: dict[str, Schema] = {}
        # A tiny model words a settled action better without its JSON in the way.
        is_settled = self.decided and style is Style.TINY
        if (self.choices and not is_settled) or (moves.all and style is Style.CHOOSES):
            options = [] if self.must_act else [{"type": "null"}]
            options += [
                closed_object({"name": {"const": name}, "args": arguments})
                for name, arguments in self.choices.items()
            ]
            properties[ACTION_KEY] = {"anyOf": options}
        speech = {"type": "string", "minLength": 1, "maxLength": MAX_SPEECH_CHARS}
        if pattern := self.speech_pattern or (style is Style.TINY and WHOLE_SENTENCES):
            speech = {"type": "string", "pattern": pattern}
        return closed_object(properties | moves.fields | {SPEECH_KEY: speech})


class Planner(Protocol):
    def style(self, language: str | None) -> Style: ...

    async def prepare(self, moves: Moves, ticket: Ticket) -> None:
        """Whatever can be done before the caller has spoken."""

    async def plan(self, context: Context, moves: Moves, ticket: Ticket) -> Plan: ...


class WholeGrammar:
    """For a capable model: every legal move, or none."""

    def style(self, language: str | None) -> Style:
        return Style.CHOOSES

    async def prepare(self, moves: Moves, ticket: Ticket) -> None:
        pass

    async def plan(self, context: Context, moves: Moves, ticket: Ticket) -> Plan:
        return Plan(moves.legal if context.trigger.may_act else {})

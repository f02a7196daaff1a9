"""What has been decided of a reply, and the grammar for whatever is left to the model."""

from __future__ import annotations

from dataclasses import dataclass, field

from agent.characters.definition import ACTION_KEY, SPEECH_KEY
from agent.characters.rules import Action, Moves, closed_object
from agent.characters.schemas import Schema
from agent.characters.scripted import Line

MAX_SPEECH_CHARS = 400


@dataclass(frozen=True)
class Plan:
    actions: tuple[Action, ...] = ()  # only the first has been checked against the state
    lines: tuple[Line, ...] = ()  # refusals and questions, in place of the model's words
    unfinished: Action | None = None  # what is asked about
    choices: dict[str, Schema] | None = None  # the model chooses among these, or none of them
    must_act: bool = False
    is_all_asked: bool = False  # the actions are all that the turn asks for
    is_on_topic: bool = False  # of an action, so the model may well claim to have done it
    is_question: bool = False
    notes: tuple[str, ...] = ()  # what the state says of the things that were named
    refusal: Line | None = None  # the answer if they ask whether they can have that thing
    # By action, for the trace.
    scores: dict[str, float] = field(default_factory=dict, compare=False)
    reasons: dict[str, str] = field(default_factory=dict, compare=False)  # for not sending it

    def schema(self, moves: Moves, max_actions: int = 1) -> Schema:
        """The action comes first, so that the words agree with the deed."""
        properties: dict[str, Schema] = {}
        if self.choices is not None and moves.all:
            calls = [
                closed_object({"name": {"const": name}, "args": arguments})
                for name, arguments in self.choices.items()
            ]
            if max_actions == 1:
                properties[ACTION_KEY] = {
                    "anyOf": calls if self.must_act else [{"type": "null"}, *calls]
                }
            elif calls:
                counts = {"minItems": int(self.must_act), "maxItems": max_actions}
                properties[ACTION_KEY] = {"type": "array", "items": {"anyOf": calls}, **counts}
            else:
                properties[ACTION_KEY] = {"const": []}
        speech = {"type": "string", "minLength": 1, "maxLength": MAX_SPEECH_CHARS}
        return closed_object(properties | moves.fields | {SPEECH_KEY: speech})

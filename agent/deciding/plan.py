"""What the steps of deciding hand on: a reading, then requests, and at the end a plan."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from agent.characters.lines.script import Cue, Line
from agent.characters.rules.moves import Action
from agent.characters.rules.story import StoryLine
from agent.conversation.history import Input, Shown


class Kind(StrEnum):
    """Of a turn. lesson.txt says what each means."""

    REQUEST = "request"
    QUESTION = "question"
    REMARK = "remark"
    REFUSAL = "refusal"
    LATER = "later"
    CORRECTION = "correction"
    UNDO = "undo"
    CONSENT = "consent"  # to what the character has just asked
    NOTHING = "nothing"  # follows from an event or a result
    EVENT = "event"  # in the trace, for the game's turn


@dataclass(frozen=True)
class Call:
    """As the reader wrote it. Its name may be made up."""

    name: str
    values: dict[str, Any] = field(default_factory=dict)  # by slot. None was not given
    times: int | None = None
    confidence: float = field(default=1, compare=False)  # that it is asked for
    # Of each value and of the count, if the engine gives them.
    probabilities: dict[str, float] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Label:
    kind: Kind
    calls: tuple[Call, ...] = ()
    replaced: tuple[Call, ...] = ()  # by a correction
    to: str | None = None  # the name that is called, in a scene
    about: str | None = None  # or else one that is only mentioned
    confidence: float = field(default=1, compare=False)  # in its kind
    topic: str | None = None  # it may be made up
    topic_confidence: float = field(default=1, compare=False)


@dataclass(frozen=True)
class Reading:
    label: Label | None  # None: it was too long to write out
    shown: Shown | None = None
    is_plain: bool = False  # it needed no model
    ms: int = 0


@dataclass(frozen=True)
class Request:
    """One thing that the caller asked for, as far as they said it."""

    action: Action
    times: int = 1
    is_counted: bool = False  # the caller said how many times
    is_sure: bool = True
    is_confirmed: bool = False
    is_correction: bool = False  # or a part of one
    unknown: str | None = None  # a thing that was named, and that the agent does not have
    options: dict[str, list[Any]] = field(default_factory=dict)  # that the words fit, by argument


@dataclass(frozen=True)
class Plan:
    actions: tuple[Action, ...] = ()  # only the first has been checked against the state
    lines: tuple[Line | Cue, ...] = ()  # refusals and questions
    unfinished: Action | None = None  # what is asked about
    times: int = 1  # that this was asked for
    refused: tuple[Action, ...] = ()
    is_plain: bool = False  # the turn asked for its actions in so many words, and for nothing else
    answer: StoryLine | None = None  # to the topic that it brought up
    # For the reader's transcript.
    label: str = field(default="", compare=False)
    shown: Shown | None = field(default=None, compare=False)
    # For the trace.
    kind: Kind | None = field(default=None, compare=False)
    steps: dict[str, Any] = field(default_factory=dict, compare=False)
    scores: dict[str, float] = field(default_factory=dict, compare=False)
    reasons: dict[str, str] = field(default_factory=dict, compare=False)  # for not sending it

    @property
    def is_told_afterwards(self) -> bool:
        """Whether the words have to wait until it is known how the actions fared."""
        return len(self.actions) > 1 or any(each.amends for each in self.actions)

    def recorded(self, entry: Input) -> Input:
        return replace(entry, label=self.label, shown=self.shown)

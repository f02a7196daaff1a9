"""What the steps of deciding hand on: requests, and at the end a plan."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from agent.characters.rules import Action
from agent.characters.scripted import Cue, Line


class Kind(StrEnum):
    """Of a turn. reader.yaml says what each means."""

    REQUEST = "request"
    QUESTION = "question"
    REMARK = "remark"
    REFUSAL = "refusal"
    RETRACTED = "retracted"
    LATER = "later"
    CONDITIONAL = "conditional"
    CORRECTION = "correction"
    UNDO = "undo"
    EVENT = "event"  # the game's, not the caller's


class Call(NamedTuple):
    """As the reader wrote it."""

    name: str
    values: dict[str, Any]  # by the names of the slots


@dataclass(frozen=True)
class Request:
    """One thing that the caller asked for, as far as they said it."""

    action: Action
    times: int = 1
    is_counted: bool = False  # the caller said how many times
    is_confirmed: bool = False
    unknown: str | None = None  # a thing that was named, and that the agent does not have
    options: dict[str, list[Any]] = field(default_factory=dict)  # that the words fit, by argument


@dataclass(frozen=True)
class Plan:
    actions: tuple[Action, ...] = ()  # only the first has been checked against the state
    lines: tuple[Line | Cue, ...] = ()  # refusals and questions
    unfinished: Action | None = None  # what is asked about
    refused: tuple[Action, ...] = ()
    is_plain: bool = False  # the turn asked for its actions in so many words, and for nothing else
    # For the trace.
    kind: Kind | None = field(default=None, compare=False)
    steps: dict[str, Any] = field(default_factory=dict, compare=False)
    scores: dict[str, float] = field(default_factory=dict, compare=False)
    reasons: dict[str, str] = field(default_factory=dict, compare=False)  # for not sending it

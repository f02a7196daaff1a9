"""What a reply is made from. All of it is frozen, so a draft can be checked against it."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from agent.characters.files.definition import CharacterDefinition
from agent.characters.rules.moves import Action, Moves, Rules
from agent.characters.rules.story import StoryLine, Told
from agent.characters.state.values import as_text
from agent.conversation.history import ActionResult, CallerTurn, CharacterTurn, Entry, Input, Memory
from agent.conversation.records import Record, Records

UNPROMPTED = "(It is your turn to speak.)"
CHATTING = "(You chat with the others, not the player, about {topic}. Say your own next line.)"

Cast = tuple[tuple[str, Rules], ...]  # by what the others call them


@dataclass(frozen=True)
class Talk:
    """Of characters among themselves."""

    topic: str
    order: tuple[str | None, ...]  # of speaking, from this line's speaker on
    lines: int  # that are left, with this one


@dataclass(frozen=True)
class Trigger:
    """Why the character speaks."""

    entry: Input | None = None  # what it answers
    may_act: bool = False
    must_act: bool = False
    line: str | None = None  # spoken as written, in place of the model's words
    beat: StoryLine | None = None  # and so is this
    caller: str | None = None  # the enrolled name of whoever speaks
    rest: tuple[Action, ...] = ()  # of an order, which a dropped connection left unsent
    talk: Talk | None = None
    is_private: bool = False  # in a scene, nobody else knows of its entry

    @property
    def from_caller(self) -> bool:
        return isinstance(self.entry, CallerTurn)

    @property
    def is_result(self) -> bool:
        return isinstance(self.entry, ActionResult)

    @property
    def text(self) -> str:
        if self.talk:
            return CHATTING.format(topic=as_text(self.talk.topic))
        return self.entry.text if self.entry else "" if self.line or self.beat else UNPROMPTED


@dataclass(frozen=True)
class Context:
    rules: Rules
    history: tuple[Entry, ...]
    state: dict[str, Any]
    trigger: Trigger
    language: str = "en"  # as it was declared, or else last heard
    baseline: dict[str, Any] | None = None  # an earlier state, which the model has already read
    # Reads them, oldest first. None if this character keeps none.
    memories: Callable[[], Awaitable[list[Memory]]] | None = field(default=None, compare=False)
    cast: Cast = ()  # all who are in its scene now, if it has company
    name: str | None = None  # the character's key
    records: Records = field(default_factory=Records)  # of every character's actions
    told: Told = field(default_factory=dict)
    zone: ZoneInfo | None = None  # the caller's. None: the server's

    @property
    def today(self) -> date:
        return datetime.now(self.zone).date()

    def records_of_turns(self, count: int) -> list[Record]:
        """The character's own, since that many turns of the caller ago, in the turns' order."""
        turns = ["", *(each.id for each in self.history if isinstance(each, CallerTurn))][-count:]
        own = [each for each in self.records if each.character == self.name]
        return [each for turn in dict.fromkeys(turns) for each in own if each.turn == turn]

    @property
    def character(self) -> CharacterDefinition:
        return self.rules.character

    @property
    def everyone(self) -> Cast:
        return self.cast or (("Character", self.rules),)

    @property
    def own_label(self) -> str:
        return next((label for label, rules in self.cast if rules is self.rules), "Character")

    @property
    def company(self) -> tuple[str, ...]:
        return tuple(label for label, rules in self.cast if rules is not self.rules)

    async def moves(self) -> Moves:
        cached = self.rules.cached(self.state)
        return cached or await asyncio.to_thread(self.rules.moves, self.state)

    @property
    def topic(self) -> str:
        """The words to answer. A result that says nothing leaves them the caller's."""
        if self.trigger.talk:
            return self.trigger.talk.topic
        entry = self.trigger.entry
        is_bare = isinstance(entry, ActionResult) and entry.ok and entry.detail is None
        return (is_bare and self.last_asked) or self.trigger.text

    @property
    def last_asked(self) -> str:
        entries = (self.trigger.entry, *reversed(self.history))
        return next((each.text for each in entries if isinstance(each, CallerTurn)), "")

    @property
    def last_answer(self) -> CharacterTurn:
        """What the character said just before this turn. It is empty if the caller spoke last."""
        said = [entry for entry in self.history if isinstance(entry, CharacterTurn | CallerTurn)]
        return said[-1] if said and isinstance(said[-1], CharacterTurn) else CharacterTurn("")

    @property
    def pending(self) -> Action | None:
        """The request that the character has just asked about, if the caller heard it ask."""
        asked = self.last_answer.unfinished if self.last_answer.speech else None
        return asked if asked and asked.name in self.character.actions else None

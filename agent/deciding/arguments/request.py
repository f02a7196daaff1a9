"""One request while its arguments are being filled."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from agent.characters.rules import Move, closed_object
from agent.characters.schemas import Schema
from agent.deciding.arguments.evidence import Evidence
from agent.deciding.arguments.slots import Slot
from agent.deciding.values.meanings import Meanings
from agent.deciding.values.mentions import Mention, Word
from agent.engines.base import ChatModel, Message
from agent.runtime.scheduler import Ticket


@dataclass
class Filling:
    """A field of an object is `outer.inner` in `unknown` and `ambiguous`, and nested in `args`."""

    args: dict[str, Any] = field(default_factory=dict)  # only what this text gives or implies
    unknown: dict[str, str] = field(default_factory=dict)  # words for a thing outside the enum
    ambiguous: dict[str, list[Any]] = field(default_factory=dict)  # the values that fit
    used_model: bool = False


@dataclass
class Request:
    llm: ChatModel
    ticket: Ticket
    move: Move
    evidence: Evidence
    meanings: Meanings
    state: dict[str, Any]
    earlier: Mapping[str, Any]
    asked: str | None
    before: str
    filling: Filling = field(default_factory=Filling)
    given: dict[Slot, Any] = field(default_factory=dict)
    open: dict[Slot, Schema] = field(default_factory=dict)  # with what the model may answer
    offered: dict[Slot, dict[Any, Any]] = field(default_factory=dict)  # answer -> value
    doubted: list[Mention] = field(default_factory=list)  # "sword" in "silver sword"
    notes: list[str] = field(default_factory=list)  # for the model

    def slots(self, *kinds: str) -> list[Slot]:
        return [slot for slot in self.evidence.slots if slot.kind in kinds]

    def was_asked(self, slot: Slot) -> bool:
        return self.asked in (slot.name, slot.path[0])

    def is_known(self, slot: Slot) -> bool:
        known: Any = self.earlier
        for key in slot.path:
            known = known.get(key) if isinstance(known, Mapping) else None
        return known is not None

    def is_wanted(self, slot: Slot) -> bool:
        return self.was_asked(slot) or (slot.required and not self.is_known(slot))

    def is_settled(self, slot: Slot) -> bool:
        return slot in self.given or slot.name in {*self.filling.unknown, *self.filling.ambiguous}

    def settle(self, slot: Slot, values: list[Any]) -> None:
        if len(values) == 1:
            self.given[slot] = values if slot.is_list else values[0]
        elif values:
            self.filling.ambiguous[slot.name] = values

    def offer(self, slot: Slot, options: dict[Any, Any]) -> None:
        """Lets the model choose among the keys, each of which stands for its value."""
        choice = {"enum": list(options)}
        listed = {"type": "array", "items": choice, "maxItems": len(options)}
        self.open[slot] = listed if slot.is_list else choice
        self.offered[slot] = options

    async def ask(self, messages: Sequence[Message], fields: dict[str, Schema]) -> dict[str, Any]:
        self.filling.used_model = True
        async with aclosing(
            self.llm.generate(messages, closed_object(fields), self.ticket, greedy=True)
        ) as parts:
            written = "".join([part async for part in parts])
        try:
            return dict(json.loads(written))
        except ValueError:  # it ran out of tokens
            return {}

    async def content_words(self) -> list[Word]:
        """The words that mean something and are not yet accounted for."""
        said = self.evidence.said
        numeric = {at for n in self.evidence.numbers for at in range(n.start, n.end)}
        spare = [word for word in self.evidence.spare_words() if word.start not in numeric]
        # A capital helps the encoder with a noun, but says nothing at the start of a sentence.
        alone = len(self.evidence.words) <= 2
        forms = {word: said(word) if word.start or alone else said(word).lower() for word in spare}
        content = await self.meanings.with_content(forms.values())
        return [word for word in spare if forms[word] in content]

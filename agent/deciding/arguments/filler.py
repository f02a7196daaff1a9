"""Fills an action's arguments from the caller's words.

What the words give beyond doubt needs no chat model. The model is asked for the rest under a
grammar that the words narrow, and what it writes is checked against them.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import Any

from agent.characters.rules import Move
from agent.deciding.arguments import choices, free_values, prompts, quantities, synonyms, times
from agent.deciding.arguments.evidence import Evidence
from agent.deciding.arguments.request import Filling, Request
from agent.deciding.arguments.slots import Slot
from agent.deciding.values.meanings import Meanings
from agent.engines.base import ChatModel, Message, SentenceEncoder
from agent.runtime.scheduler import Ticket

LOOSELY_REFERRING = 0.45


class ArgumentFiller:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder) -> None:
        self._llm = llm
        self._encoder = encoder

    async def prefill(self, ticket: Ticket) -> None:
        """Caches the heads of the prompts for the ticket's owner."""
        for head in prompts.HEADS:
            await self._llm.prefill([*head, Message("user", "")], ticket)

    async def fill(
        self,
        move: Move,
        text: str,
        ticket: Ticket,
        *,
        state: dict[str, Any],
        language: str,
        today: date,
        earlier: Mapping[str, Any] = MappingProxyType({}),
        asked: str | None = None,
        before: str = "",
    ) -> Filling:
        """Values come back as said, even those that the state or the schema's bounds rule out.

        `earlier` holds the arguments known already, `asked` names the one just asked for, and
        `before` is the previous exchange.
        """
        evidence = await asyncio.to_thread(Evidence, move, text, language, today)
        meanings = Meanings(self._encoder, ticket)
        request = Request(
            self._llm, ticket, move, evidence, meanings, state, earlier, asked, before
        )
        await choices.from_mentions(request)
        await times.from_dates(request, today)
        await choices.from_meaning(request)
        await quantities.from_numbers(request)
        await free_values.open_slots(request)
        if request.open:
            await _fill_open(request)
        for slot in request.slots("enum"):
            await _fill_unnamed(request, slot)
        for slot in evidence.slots:
            if slot in request.given:
                holder = request.filling.args
                for key in slot.path[:-1]:
                    holder = holder.setdefault(key, {})
                holder[slot.path[-1]] = request.given[slot]
        return request.filling


async def _fill_open(request: Request) -> None:
    slots = [slot for slot in request.evidence.slots if slot in request.open]
    asked = [f"The caller was asked for {slot.name}." for slot in slots if request.was_asked(slot)]
    answer = await request.ask(
        prompts.filling(
            request.move.name,
            {slot.name: _about(request, slot) for slot in slots},
            request.notes + asked,
            request.evidence.text,
        ),
        {slot.name: {"anyOf": [request.open[slot], {"type": "null"}]} for slot in slots},
    )
    # An argument that is needed has the first claim on words that the model used twice.
    for slot in sorted(slots, key=lambda s: (not request.was_asked(s), not request.is_wanted(s))):
        value = answer.get(slot.name)
        if slot.kind in ("text", "other"):
            value = await free_values.checked(request, slot, value)
        elif slot in request.offered and not slot.is_list:
            value = request.offered[slot].get(value)
        if value is None or value == []:
            continue
        rival = _rival(request, slot, value)
        if rival is None:
            request.given[slot] = value
        elif request.is_wanted(slot) and not request.was_asked(rival) and rival in request.open:
            del request.given[rival]  # the model could not tell which, so both are asked for
    for slot in slots:
        if slot.kind == "time" and slot not in request.given and request.is_wanted(slot):
            request.filling.ambiguous[slot.name] = list(request.offered[slot].values())


def _rival(request: Request, slot: Slot, value: Any) -> Slot | None:
    """Another argument that has this number, name or day, if it was said only once."""
    evidence = request.evidence
    said: list[Any] = [number.value for number in evidence.numbers]
    said += [mention.value for mention in evidence.mentions]
    said += [slot.written(day.value) for day in evidence.days if isinstance(day.value, date)]
    if slot.kind == "boolean" or said.count(value) != 1:
        return None
    given = request.given.items()
    return next((other for other, used in given if used == value and other.kind == slot.kind), None)


async def _fill_unnamed(request: Request, slot: Slot) -> None:
    if request.is_settled(slot):
        return
    wanted = request.is_wanted(slot)
    amends = request.is_known(slot) and not request.given and await request.content_words()
    if choices.doubted_part(request, slot) or amends or (wanted and request.evidence.spare_words()):
        await synonyms.from_naming(request, slot)
    if wanted and not request.is_settled(slot):
        await choices.from_before(request, slot, LOOSELY_REFERRING)


def _about(request: Request, slot: Slot) -> str:
    if slot.kind in ("time", "date-time"):
        return ""  # a format in the description is not the one that is offered
    if slot.kind == "enum":
        listed = json.dumps(list(request.offered[slot]), ensure_ascii=False)
        return f"{slot.description} {listed}".strip()
    plain = {"boolean": "true or false", "number": "number"}
    return slot.description or ("list" if slot.is_list else plain.get(slot.kind, ""))

"""The chat model, out of character: a turn's kind, its plain meaning, and its calls."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent.characters.definition import MAX_ACTIONS
from agent.characters.rules import Move, closed_object
from agent.characters.schemas import Schema, checked_json
from agent.characters.state import as_text
from agent.conversation.context import Context
from agent.conversation.history import older_half
from agent.deciding import reader_prompt
from agent.deciding.plan import Call, Kind
from agent.deciding.reader_prompt import CALLS, DO, KIND, NONE, ORDER
from agent.deciding.slots import Slot, flat, slots_of
from agent.deciding.values.mentions import find, folded_words
from agent.engines.base import ChatModel, Message, PromptTooLong
from agent.runtime.scheduler import Ticket

MAX_NAME_CHARS, MAX_VALUE_CHARS = 64, 300


class Reader:
    """For one turn."""

    def __init__(self, llm: ChatModel, context: Context, ticket: Ticket) -> None:
        self.order = ""  # the turn in plain words, once `restate` has found any
        self.written: list[str] = []  # for the trace
        self._llm, self._context, self._ticket = llm, context, ticket

    async def prefill(self, shown: Sequence[Move]) -> None:
        await self._llm.prefill(reader_prompt.for_kind(self._context), self._ticket)
        chat = await asyncio.to_thread(reader_prompt.for_calls, self._context, shown)
        await self._llm.prefill(chat, self._ticket)

    async def kind(self) -> Kind:
        """Asked apart from the actions, since a model that sees them acts on their topics."""
        schema = closed_object(
            {KIND: {"enum": [kind.value for kind in Kind if kind is not Kind.EVENT]}}
        )
        return Kind((await self._answer(reader_prompt.for_kind(self._context), schema))[KIND])

    async def restate(self) -> str:
        """Without its chatter and pronouns. Empty if it orders nothing."""
        schema = closed_object({ORDER: {"type": ["string", "null"], "maxLength": MAX_VALUE_CHARS}})
        answer = await self._answer(reader_prompt.for_order(self._context), schema)
        self.order = answer[ORDER] or ""
        return self.order

    async def calls(
        self, shown: Sequence[Move], among: Sequence[Move], *, again: bool = False
    ) -> list[Call]:
        """The prompt has all that are `shown`, and the grammar only those that it is `among`."""
        names = {reader_prompt.label(move.name): move.name for move in among}
        # Free to make up a name, it writes close_gate where it would be forced into open_gate.
        other = {"const": NONE} if again else {"type": "string", "maxLength": MAX_NAME_CHARS}
        choices = [self._call_schema(move) for move in among]
        choices += [] if self._context.trigger.must_act else [closed_object({DO: other})]
        calls = await self._calls(shown, choices)
        if not again and calls[0][DO] not in names and _holds_arguments(calls[0][DO], shown):
            return await self.calls(shown, among, again=True)
        return [
            Call(names[do], {k.removeprefix("_"): v for k, v in call.items() if v is not None})
            for call in calls
            if (do := call.pop(DO)) in names
        ]

    async def _calls(self, shown: Sequence[Move], choices: list[Schema]) -> Any:
        # One more than can be sent, so that the caller is told of the rest.
        context = self._context
        most = min(MAX_ACTIONS, context.character.max_actions + 1)
        listed = {"type": "array", "items": {"anyOf": choices}, "minItems": 1, "maxItems": most}
        while True:
            chat = await asyncio.to_thread(reader_prompt.for_calls, context, shown, self.order)
            try:
                return (await self._answer(chat, closed_object({CALLS: listed})))[CALLS]
            except PromptTooLong:
                if not (history := reader_prompt.recent(context)):
                    raise
                context = replace(context, history=history[older_half(history) :])

    async def _answer(self, chat: Sequence[Message], schema: Schema) -> Any:
        async with aclosing(self._llm.generate(chat, schema, self._ticket, greedy=True)) as pieces:
            answer = checked_json("".join([piece async for piece in pieces]), schema)
        self.written.append(as_text(answer))
        return answer

    def _call_schema(self, move: Move) -> Schema:
        """What a half-filled request already has need not be written again."""
        slots, pending = list(slots_of(move.conceivable)), self._context.pending
        known = flat(pending.args, slots) if pending and pending.name == move.name else {}
        needed = [slot for slot in slots if slot.required and slot.name not in known]
        properties = {reader_prompt.key(s.name): _value_schema(s) for s in (*needed, *slots)}
        do = {DO: {"const": reader_prompt.label(move.name)}}
        return closed_object(do | properties, [DO, *(reader_prompt.key(s.name) for s in needed)])


def _holds_arguments(name: str, shown: Sequence[Move]) -> bool:
    """A name such as buy_short_bow is more often a garbled call than a wish for something else."""
    values = (v for move in shown for slot in slots_of(move.conceivable) for v in slot.values)
    is_garbled = len(folded_words(name)) > 3 or any(each.exact for each in find(name, values))
    return is_garbled and all(name != move.name for move in shown)


def _value_schema(slot: Slot) -> Schema:
    """With no list or bounds, which would bend a wish that cannot be met into one that can."""
    schema: Schema = {"type": "string", "maxLength": MAX_VALUE_CHARS}
    if slot.kind == "other":
        schema = slot.schema
    elif slot.kind == "boolean":
        schema = {"type": "boolean"}
    elif slot.kind == "number" or (slot.values and str not in map(type, slot.values)):
        schema = {"type": "integer" if slot.schema.get("type") == "integer" else "number"}
    if slot.kind == "enum" and slot.is_list:
        schema = {"type": "array", "items": schema, "maxItems": slot.schema.get("maxItems", 20)}
    digits = [{"type": "integer"}] if slot.takes_digits and not slot.is_list else []
    return {"anyOf": [schema, *digits, {"type": "null"}]}

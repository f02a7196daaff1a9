"""The chat model, out of character: a turn's kind, its plain meaning, and its calls."""

from __future__ import annotations

import asyncio
from collections.abc import MutableMapping, Sequence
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
from agent.deciding.reader_prompt import CALLS, CONSENT, DO, IS, KIND, NONE, ORDER, SERVE
from agent.deciding.slots import Slot, flat, slots_of
from agent.deciding.values.mentions import find, folded_words
from agent.engines.base import ChatModel, Message, PromptTooLong
from agent.runtime.scheduler import Ticket

MAX_NAME_CHARS, MAX_VALUE_CHARS = 64, 300

Answers = MutableMapping[int, str]  # by the hash of a call's question


class Reader:
    """For one turn."""

    def __init__(
        self, llm: ChatModel, context: Context, ticket: Ticket, answers: Answers | None = None
    ) -> None:
        """A choice that is in `answers` was made while the caller spoke."""
        self._answers = {} if answers is None else answers
        self.order: str | None = None  # the turn in plain words, once it has been restated
        self.has_consent = False  # to what the character asked to have confirmed
        self.wish = ""  # what it last wrote that is no action
        self.written: list[str] = []  # for the trace
        self._llm, self._context, self._ticket = llm, context, ticket

    async def prefill(self, shown: Sequence[Move]) -> None:
        chat = await asyncio.to_thread(reader_prompt.for_calls, self._context, shown)
        await self._llm.prefill(chat, self._ticket)

    async def kind(self, text: str) -> Kind:
        """Asked apart from the actions, since a model that sees them acts on their topics."""
        kinds = [each.value for each in Kind if each is not Kind.EVENT]
        return Kind(await self._choice(reader_prompt.for_kind(self._context, text), KIND, kinds))

    async def consent(self) -> str:
        """Asked alone, since among all the kinds a "no" can pass for a request."""
        context = self._context
        chat = reader_prompt.for_consent(context.last_answer.speech, context.trigger.text)
        answer = await self._choice(chat, CONSENT, ["yes", "no", "other"])
        self.has_consent = answer == "yes"
        return answer

    async def restate(self) -> str:
        """Without its chatter and pronouns. Empty if it orders nothing."""
        schema = closed_object({ORDER: {"type": ["string", "null"], "maxLength": MAX_VALUE_CHARS}})
        answer = await self._answer(reader_prompt.for_order(self._context), schema)
        self.order = answer[ORDER] or ""
        return self.order

    async def grants(self, move: Move, wish: str) -> bool:
        """The encoder cannot say, since a thing and its opposite are alike to it."""
        about = move.definition.description or " ".join(folded_words(move.name))
        chat = reader_prompt.for_wish(about, "".join(move.definition.examples[:1]), wish)
        return await self._choice(chat, IS, ["same", "opposite", "other"]) == "same"

    async def serves(self, wish: str) -> bool:
        """Whether the wish is to be given a thing."""
        return await self._choice(reader_prompt.for_serving(wish), SERVE, ["yes", "no"]) == "yes"

    async def calls(
        self, shown: Sequence[Move], among: Sequence[Move], *, must: bool = False
    ) -> list[Call]:
        """The prompt has all that are `shown`, and the grammar only those that it is `among`."""
        names = {reader_prompt.label(move.name): move.name for move in among}
        choices = await asyncio.to_thread(lambda: list(map(self._call_schema, among)))
        if not (must or self._context.trigger.must_act):
            # Free to make up a name, it writes close_gate where it would be forced into open_gate.
            choices.append(closed_object({DO: {"type": "string", "maxLength": MAX_NAME_CHARS}}))
        calls = await self._calls(shown, choices)
        made_up = next((call[DO] for call in calls if call[DO] not in (NONE, *names)), "")
        if made_up.partition("(")[0] in names:  # a call in the notation of the earlier lines
            return await self.calls(shown, among, must=True)
        self.wish = " ".join(folded_words(made_up))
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

    async def _choice(self, chat: Sequence[Message], name: str, among: list[str]) -> str:
        key = hash((self._ticket.owner, *chat))
        if choice := self._answers.get(key):
            self.written.append(as_text({name: choice}))
            return choice
        answer = await self._answer(chat, closed_object({name: {"enum": among}}))
        self._answers[key] = answer[name]
        return str(answer[name])

    async def _answer(self, chat: Sequence[Message], schema: Schema) -> Any:
        async with aclosing(self._llm.generate(chat, schema, self._ticket, greedy=True)) as pieces:
            answer = checked_json("".join([piece async for piece in pieces]), schema)
        self.written.append(as_text(answer))
        return answer

    def _call_schema(self, move: Move) -> Schema:
        """What a half-filled request already has need not be written again.

        Of many optional values a model loses some, so it must answer for each that is named.
        """
        slots, pending = list(slots_of(move.conceivable)), self._context.pending
        known = flat(pending.args, slots) if pending and pending.name == move.name else {}
        needed = [slot for slot in slots if slot.required and slot.name not in known]
        needed += [
            s for s in slots if not s.required and find(self._context.trigger.text, s.values)
        ]
        properties = {reader_prompt.key(s.name): _value_schema(s) for s in (*needed, *slots)}
        do = {DO: {"const": reader_prompt.label(move.name)}}
        return closed_object(do | properties, [DO, *(reader_prompt.key(s.name) for s in needed)])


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

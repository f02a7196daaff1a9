"""Conversation items: the client's view of the history."""

from __future__ import annotations

import uuid
from collections import OrderedDict
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic_core import from_json

from agent.characters.files.definition import MAX_INSTRUCTION_CHARS
from agent.characters.rules.moves import Action
from agent.conversation.history import (
    ActionCall,
    ActionResult,
    CallerTurn,
    CharacterTurn,
    Entry,
    GameEvent,
)
from sessions.conversation.history import MAX_ENTRIES
from sessions.protocol.commands import Id
from web.sockets.realtime.options import Options, Refusal, checked

Item = dict[str, Any]
Text = Annotated[str, Field(max_length=MAX_INSTRUCTION_CHARS)]


class _Item(Options):
    id: Id = Field(default_factory=lambda: f"item_{uuid.uuid4().hex[:24]}", min_length=1)
    object: Literal["realtime.item"] = "realtime.item"
    status: Literal["completed", "incomplete", "in_progress"] = "completed"


class _Content(Options):
    type: Literal["input_text", "output_text", "text"]
    text: Text


class _Message(_Item):
    type: Literal["message"]
    role: Literal["user", "assistant", "system"]
    content: list[_Content] = Field(min_length=1, max_length=4)


class _Call(_Item):
    type: Literal["function_call"]
    name: Id
    arguments: Text
    call_id: Id = Field(default_factory=lambda: f"call_{uuid.uuid4().hex[:16]}")


class _Output(_Item):
    type: Literal["function_call_output"]
    call_id: Id
    output: Text


class Items:
    def __init__(self) -> None:
        self._items: OrderedDict[str, Item] = OrderedDict()

    def __contains__(self, item_id: str) -> bool:
        return item_id in self._items

    @property
    def last_id(self) -> str | None:
        return next(reversed(self._items), None)

    def get(self, item_id: str) -> Item:
        if item_id not in self._items:
            raise Refusal("item_not_found", f"There is no item {item_id!r}.", "item_id")
        return self._items[item_id]

    def add(self, item: Item) -> None:
        self._items[item["id"]] = item
        if len(self._items) > 2 * MAX_ENTRIES:
            self.remove(next(iter(self._items)))

    def remove(self, item_id: str) -> None:
        del self._items[item_id]

    def read(self, given: dict[str, Any]) -> tuple[Item, Entry]:
        """A client's item, as it is shown back and as the history keeps it."""
        item: _Message | _Call | _Output
        if given.get("type") == "function_call":
            item = checked(_Call, given, "item")
            entry: Entry = ActionCall(Action(item.name, _arguments(item.arguments)), id=item.id)
        elif given.get("type") == "function_call_output":
            item = checked(_Output, given, "item")
            entry = ActionResult(self._called(item.call_id), None, item.output, id=item.id)
        else:
            item = checked(_Message, given, "item")
            entry = _entry(item)
        if item.id in self:
            raise Refusal("item_already_exists", f"The id {item.id!r} is taken.", "item.id")
        shown = item.model_dump()
        for part in shown.get("content", ()):
            part["type"] = "output_text" if shown["role"] == "assistant" else "input_text"
        return shown, entry

    def _called(self, call_id: str) -> str:
        for item in reversed(self._items.values()):
            if item["type"] == "function_call" and item["call_id"] == call_id:
                return str(item["name"])
        raise Refusal("invalid_value", f"No function call has the id {call_id!r}.", "item.call_id")


def _entry(message: _Message) -> Entry:
    text = "\n".join(part.text for part in message.content)
    kind = (
        CharacterTurn
        if message.role == "assistant"
        else CallerTurn
        if message.role == "user"
        else GameEvent
    )
    return kind(text, id=message.id)


def _arguments(text: str) -> dict[str, Any]:
    try:
        if isinstance(arguments := from_json(text or "{}", allow_inf_nan=False), dict):
            return arguments
    except ValueError:
        pass
    raise Refusal("invalid_value", "The arguments must be a JSON object.", "item.arguments")

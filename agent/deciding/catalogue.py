"""How the reader is shown an agent's actions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

from agent.characters.rules.moves import Move
from agent.characters.state.values import as_text
from agent.deciding.fast_path import values_in
from agent.deciding.labels import key, label_text, one_line
from agent.deciding.plan import Call, Kind, Label
from agent.deciding.slots import Slot, slots_of

FORMS = {"date": "YYYY-MM-DD", "time": "HH:MM", "date-time": "YYYY-MM-DD HH:MM"}
# The most examples of an action, and values in a list. Each is tried in turn until it fits.
DETAIL = ((50, 1000), (8, 100), (3, 24), (2, 24), (1, 24))


def fitted(moves: Sequence[Move], language: str, room: int) -> tuple[str, int]:
    """The text, which is empty if nothing fits, and the length of the longest list in it."""
    for examples, values in DETAIL:
        text = described(moves, language, examples, values)
        if len(text) <= room:
            return text, values
    return "", DETAIL[-1][1]


def described(moves: Sequence[Move], language: str, examples: int, values: int) -> str:
    """The examples are turns, like those to be labelled, and the actions take turns in them."""
    own = [[(text, move) for text in move.definition.examples[:examples]] for move in moves]
    entries = {move: list(_entry(move, values)) for move in moves}
    turns = []
    for text, move in filter(None, chain(*zip_longest(*own))):
        if (given := values_in(text, move, language)) is None:  # a guess would teach guessing
            entries[move].append(f"  as in: {as_text(one_line(text))}")
        else:
            kind = Kind.QUESTION if move.definition.lookup else Kind.REQUEST
            label = label_text(Label(kind, (Call(move.name, given),)))
            turns.append(f"Player: {one_line(text)}\n=> {label}")
    return "\n".join([*chain(*entries.values()), *(["Examples:"] if turns else []), *turns])


def listed(values: Sequence[Any]) -> str:
    return one_line(", ".join(map(str, values)))


def _entry(move: Move, values: int) -> Iterator[str]:
    slots = sorted(slots_of(move.conceivable), key=lambda slot: not slot.required)
    names = ", ".join(key(s.name) if s.required else f"[{key(s.name)}]" for s in slots)
    yield f"- {move.name}({names}): {one_line(move.definition.description)}".rstrip(": ")
    yield from (f"  {key(s.name)}: {about}" for s in slots if (about := _about(s, values)))


def _about(slot: Slot, most: int) -> str:
    limits = [
        f"{name} {slot.schema[name]}" for name in ("minimum", "maximum") if name in slot.schema
    ]
    parts = [
        one_line(slot.description).rstrip("."),
        as_text(slot.schema) if slot.kind == "other" else FORMS.get(slot.kind, ""),
        "a list" if slot.kind == "enum" and slot.is_list else "",
        listed(slot.values if len(slot.values) <= most else limits) or listed(limits),
    ]
    return ". ".join(filter(None, parts))

"""A short labelled conversation, made of an agent's own examples.

A small model learns far more from these than from the lesson's other agents.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice, zip_longest
from pathlib import Path

from agent.characters.rules.moves import Move
from agent.deciding.fast_path import values_in
from agent.deciding.labels import call_text, one_line
from agent.deciding.plan import Call
from agent.deciding.slots import slots_of
from agent.deciding.topics import Topics
from agent.text.words import folded_words

TEMPLATE = Path(__file__).with_name("practice.txt").read_text(encoding="utf-8")
MAX_EXAMPLE_CHARS = 120
_TAG = re.compile(r"(?m) #[a-z_]+$")


def practice(moves: Sequence[Move], language: str, names: Sequence[str], topics: Topics) -> str:
    """A turn of the template is left out if the agent has nothing to fill it with."""
    fields = {"name": one_line(names[-1])} if names else {}  # of someone in the scene
    text = "\n".join(_filled(fields | _orders(moves, language) if moves else fields))
    return text if topics else _TAG.sub("", text)


def _orders(moves: Sequence[Move], language: str) -> dict[str, str]:
    own = [list(islice(_examples(move, language), 3)) for move in moves]
    examples = list(filter(None, chain(*zip_longest(*own))))
    examples = examples or [(f"I need you to {words}", call) for words, call in map(_bare, moves)]
    slots = {move.name: list(slots_of(move.conceivable)) for move in moves}
    turns = dict(zip("abc", cycle(examples)))
    turns["bare"] = max(map(_bare, moves), key=lambda each: bool(each[1].values))
    # An action that takes a time, or may hold one in a text, is rightly asked for in advance.
    for example in reversed(examples):
        if all(slot.kind == "enum" for slot in slots[example[1].name]):
            turns["timeless"] = example
    turns["last"] = (_, first) = turns["a"]
    for slot in (s for s in slots[first.name] if s.name in first.values and not s.is_list):
        for value in [each for each in slot.values[:2] if each != first.values[slot.name]][:1]:
            other = replace(first, values=first.values | {slot.name: value})
            turns["other"] = turns["last"] = (str(value), other)
    fields: dict[str, str] = {}
    for name, (text, call) in turns.items():
        text = one_line(text).rstrip(".!?")
        lower = text if text.startswith(("I ", "I'")) else text[:1].lower() + text[1:]
        fields |= {name.upper(): text, name: lower, f"call_{name}": call_text(call)}
    return fields


def _filled(fields: dict[str, str]) -> Iterator[str]:
    for turn in TEMPLATE.strip().split("\n\n"):
        try:
            yield turn.format_map(fields)
        except KeyError:
            continue


def _examples(move: Move, language: str) -> Iterator[tuple[str, Call]]:
    for text in move.definition.examples:
        if (
            len(text) <= MAX_EXAMPLE_CHARS
            and (given := values_in(text, move, language)) is not None
        ):
            yield text, Call(move.name, given)


def _bare(move: Move) -> tuple[str, Call]:
    """Its name in words, which give none of its values."""
    needed = (slot.name for slot in slots_of(move.conceivable) if slot.required)
    return " ".join(folded_words(move.name)), Call(move.name, dict.fromkeys(needed))

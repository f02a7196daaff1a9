"""A short labelled conversation, made of an agent's own examples.

A small model learns far more from these than from the lesson's other agents.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice, zip_longest
from pathlib import Path

from agent.characters.rules import Move
from agent.deciding.fast_path import values_in
from agent.deciding.labels import call_text, one_line
from agent.deciding.plan import Call
from agent.deciding.slots import slots_of
from agent.text.words import folded_words

TEMPLATE = Path(__file__).with_name("practice.txt").read_text(encoding="utf-8")
MAX_EXAMPLE_CHARS = 120


def practice(moves: Sequence[Move], language: str) -> str:
    """A turn of the template is left out if the agent has nothing to fill it with."""
    own = [list(islice(_examples(move, language), 3)) for move in moves]
    examples = list(filter(None, chain(*zip_longest(*own)))) or list(map(_vague, moves))
    fields: dict[str, str] = {}
    for name, (text, call) in zip("abc", cycle(examples)):
        text = one_line(text).rstrip(".!?")
        lower = text if text.startswith(("I ", "I'")) else text[:1].lower() + text[1:]
        fields |= {name.upper(): text, name: lower, f"call_{name}": call_text(call)}
    if needy := [move for move in moves if _vague(move)[1].values]:
        fields["vague"], fields["call_vague"] = _vague(needy[0])[0], call_text(_vague(needy[0])[1])
    first = examples[0][1] if examples else Call("")
    slots = (s for move in moves if move.name == first.name for s in slots_of(move.conceivable))
    for slot in (each for each in slots if each.name in first.values and not each.is_list):
        for value in [each for each in slot.values[:2] if each != first.values[slot.name]][:1]:
            other = replace(first, values=first.values | {slot.name: value})
            fields |= {"other": one_line(str(value)), "call_other": call_text(other)}
    fields.setdefault("call_last", fields.get("call_other") or fields.get("call_a", ""))
    return "\n".join(_filled(fields)) if examples else ""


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


def _vague(move: Move) -> tuple[str, Call]:
    """A request that gives none of the values."""
    needed = (slot.name for slot in slots_of(move.conceivable) if slot.required)
    words = " ".join(folded_words(move.name))
    return f"I need you to {words}.", Call(move.name, dict.fromkeys(needed))

"""What the state says of the things that a turn names. A small model misreads it otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from agent.characters.rules import Moves, Obstacle
from agent.characters.scripted import Script, spoken
from agent.deciding.arguments.slots import slots_of
from agent.deciding.context import Context
from agent.deciding.plan import Plan
from agent.deciding.values.mentions import find

MAX_FACTS = 4
MAX_FACT_CHARS = 200
MAX_NAMES = 2000


def with_facts(plan: Plan, context: Context, moves: Moves, script: Script) -> Plan:
    text, facts = context.trigger.text, dict[str, str]()
    for name, about in _facts(context.character.visible(context.state)):
        if len(facts) < MAX_NAMES:
            facts.setdefault(name, about)
    named = dict.fromkeys(mention.value for mention in find(text, facts))
    notes = [f"{spoken(name)}: {facts[name]}"[:MAX_FACT_CHARS] for name in named][:MAX_FACTS]
    refusals, allowed = [], set()
    for move in moves.all.values():
        legal = {value for slot in slots_of(move.legal or {}) for value in slot.values}
        for slot in slots_of(move.conceivable):
            for mention in find(text, slot.values):
                if mention.value in legal:
                    allowed.add(mention.value)
                else:
                    args, obstacle = {slot.name: mention.value}, Obstacle(argument=slot.name)
                    refusals.append(
                        (mention.value, script.refusal(move.definition, args, obstacle))
                    )
    refusal = next((line for value, line in refusals if value not in allowed), None)
    return replace(plan, notes=tuple(notes), refusal=refusal)


def _facts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """A record in a list goes by its first text, and anything else by its key."""
    if isinstance(value, dict):
        names = [key] if key else []
        if key == "[]":
            names = [child for child in value.values() if isinstance(child, str)][:1]
        plain = {
            k: v for k, v in value.items() if not isinstance(v, dict | list) and v not in names
        }
        yield from ((name, spoken(plain)) for name in names if plain)
        for name, child in value.items():
            if not key or isinstance(child, dict | list):
                yield from _facts(child, name)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from _facts(item, "[]")
        if not any(isinstance(item, dict | list) for item in value):
            yield key, spoken(value) or "none"
    elif value is not None:
        yield key, spoken(value)

"""Names in a valid agent that lead nowhere: of the state's keys, of arguments and of voices."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from agent.characters.files.definition import CALLERS_OWN, AgentDefinition, CharacterDefinition
from agent.characters.state.effects import expression_in
from agent.characters.state.jsonpath import compile_path, compile_test, names_in
from agent.characters.state.values import ABSENT, value_at

Place = Sequence[Any]
Finding = tuple[Place, str, str]  # with its cause and a hint

# A game may add keys while it runs, so only one this like a known key is taken for a slip.
MISSPELT = 0.7


def guess(name: str, known: Collection[str], least: float = 0.6) -> str:
    folded = {each.lower(): each for each in known}
    near = difflib.get_close_matches(name.lower(), folded, 1, least)
    return f"Perhaps you meant {folded[near[0]]!r}" if near else ""


def loose_ends(agent: AgentDefinition, voices: Collection[str]) -> Iterator[Finding]:
    state = agent.first_state
    keys = {key for _, key, _ in _members(state)}
    parts = {("characters", name): part for name, part in agent.characters.items()}
    everyone = [agent, *parts.values()]
    tested = {key for part in everyone for _, key in _keys_read(part)}
    for at, part in [((), agent), *parts.items()]:
        if at and part.state:
            hint = "Move its keys to the agent's state, and choose what it sees with `sees`"
            yield (*at, "state"), "state: a character has no state of its own", hint
        model = part.voice.partition(":")[0] if isinstance(part.voice, str) else None
        if voices and model and model not in (known := (*voices, *CALLERS_OWN)):
            hint = guess(model, known) or f"Use one of {', '.join(known[:20])}"
            yield (*at, "voice"), f"voice: this configuration has no {part.voice!r}", hint
        used: list[tuple[Place, str, Collection[str]]]
        used = [(("sees",), key, state.keys()) for key in part.sees or ()]
        used += [(place, key, keys) for place, key in _keys_read(part)]
        for place, key, among in used:
            if key not in among and (hint := guess(key, among, MISSPELT)):
                cause = f"{place[-1]}: the state has no key {key!r}"
                yield (*at, *place), cause, f"{hint}. If the game sets it, add it to `state`"
        for place, cause, hint in _loose_sets(part, state, keys, tested):
            yield (*at, *place), cause, hint
        for name, action in part.actions.items():
            arguments: Any = action.parameters.get("properties")
            for number, rule in enumerate(action.rules if arguments else ()):
                for key in set(_read_from("args", rule.check)) - arguments.keys():
                    place = (*at, "actions", name, "rules", number, "check")
                    yield place, f"check: {name} has no argument {key!r}", guess(key, arguments)


def _loose_sets(
    part: CharacterDefinition, state: dict[str, Any], keys: set[str], tested: set[str]
) -> Iterator[Finding]:
    """A path may make a new key, if a test reads it. An expression can read only what is there."""
    for place, path, value in _sets(part):
        *parents, last = path.split(".")
        if value_at(state, (*parents, last)) is ABSENT and last not in tested:
            holder = value_at(state, tuple(parents))
            hint = guess(last, [*tested, *(holder if isinstance(holder, dict) else ())])
            yield place, f"set: the state has no {path!r}", hint or "Add it to `state`"
        expression = expression_in(value) or ""
        for read in dict.fromkeys(re.findall(r"\bstate((?:\.\w+\b(?!\())+)", expression)):
            if (
                value_at(state, tuple(read.split(".")[1:])) is ABSENT
                and f"has(state{read})" not in expression
            ):
                hint = guess(read.rpartition(".")[2], keys - {read.rpartition(".")[2]})
                yield place, f"set: the state has no {read[1:]!r}", hint or "Add it to `state`"
        action = part.actions.get(place[1]) if place[0] == "actions" else None
        arguments: Any = (action and action.parameters.get("properties")) or {}
        for key in sorted(set(_read_from("args", expression)) - arguments.keys()):
            yield place, f"set: there is no argument {key!r}", guess(key, arguments)


def _sets(part: CharacterDefinition) -> Iterator[tuple[Place, str, Any]]:
    for name, action in part.actions.items():
        yield from ((("actions", name, "set", path), path, v) for path, v in action.set.items())


def _keys_read(part: CharacterDefinition) -> Iterator[tuple[Place, str]]:
    plain = part.model_dump(include={"actions", "fields", "knowledge", "present"})
    for place, key, value in _members(plain):
        if not isinstance(value, str):
            continue
        if (key, len(place)) in (("when", 2), ("undo_when", 2), ("present", 0)):
            names = names_in(compile_test(value))
        elif key == "check" and place[2:3] == ("rules",):
            names = _read_from("state", value)
        else:
            names = names_in(compile_path(value)) if key == "enum_from" else []
        yield from (((*place, key), name) for name in dict.fromkeys(names))


def _read_from(variable: str, expression: str) -> list[str]:
    return re.findall(rf"\b{variable}\.(\w+)\b(?!\()", expression)


def _members(value: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[Place, str, Any]]:
    """Of every object within, each with the place of that object."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield place, key, child
            yield from _members(child, (*place, key))
    elif isinstance(value, list):
        for number, child in enumerate(value):
            yield from _members(child, (*place, number))

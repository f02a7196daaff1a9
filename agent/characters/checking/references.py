"""What leads nowhere in a valid agent: names of keys, arguments and voices, and unreached lines."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from agent.characters.checking.reachability import Step, steps_of, unreached
from agent.characters.files.definition import CALLERS_OWN, AgentDefinition
from agent.characters.state.effects import expression_in
from agent.characters.state.jsonpath import compile_path, compile_test, names_in
from agent.characters.state.values import ABSENT, value_at

Place = Sequence[Any]
Finding = tuple[Place, str, str]  # with its cause and a hint

NOTE = "note: "  # opens the cause of what may be meant
# A game may add keys while it runs, so only one this like a known key is taken for a slip.
MISSPELT = 0.7


def guess(name: str, known: Collection[str], least: float = 0.6) -> str:
    folded = {each.lower(): each for each in known}
    near = difflib.get_close_matches(name.lower(), folded, 1, least)
    return f"Perhaps you meant {folded[near[0]]!r}" if near else ""


def loose_ends(
    agent: AgentDefinition, voices: Collection[str], *, is_whole: bool
) -> Iterator[Finding]:
    """An agent that has lost a faulty part may have lost the way to a line with it."""
    state, steps = agent.first_state, list(steps_of(agent))
    keys = {key for _, key, _ in _members(state)}
    written = {key for step in steps for path in step.sets for key in path.split(".")}
    read = list(_keys_read(agent))
    for place, key in read:
        if key not in keys | written and (hint := guess(key, keys | written, MISSPELT)):
            yield place, f"{place[-1]}: the state has no key {key!r}", _or_add(hint)
    plain = agent.model_dump(include={"actions", "cast", "characters"})
    for step in steps:
        action = value_at(plain, step.place) if step.place[-2] == "actions" else {}
        arguments = action.get("parameters", {}).get("properties") or {}
        yield from _loose_sets(step, arguments, state, keys, {key for _, key in read})
        for number, rule in enumerate(action["rules"] if arguments else ()):
            for key in set(_read_from("args", rule["check"])) - arguments.keys():
                cause = f"check: {step.place[-1]} has no argument {key!r}"
                yield (*step.place, "rules", number, "check"), cause, guess(key, arguments)
    yield from _of_characters(agent, voices)
    yield from _unreached(agent) if is_whole else ()


def _of_characters(agent: AgentDefinition, voices: Collection[str]) -> Iterator[Finding]:
    parts = {("characters", name): part for name, part in agent.characters.items()}
    for at, part in [((), agent), *parts.items()]:
        if at and part.state:
            hint = "Move its keys to the agent's state, and choose what it sees with `sees`"
            yield (*at, "state"), "state: a character has no state of its own", hint
        model = part.voice.partition(":")[0] if isinstance(part.voice, str) else None
        if voices and model and model not in (known := (*voices, *CALLERS_OWN)):
            hint = guess(model, known) or f"Use one of {', '.join(known[:20])}"
            yield (*at, "voice"), f"voice: this configuration has no {part.voice!r}", hint
        for key in (each for each in part.sees or () if each not in agent.first_state):
            if hint := guess(key, agent.first_state, MISSPELT):
                yield (*at, "sees"), f"sees: the state has no key {key!r}", _or_add(hint)


def _unreached(agent: AgentDefinition) -> Iterator[Finding]:
    for step, keys in unreached(agent):
        kind = "beat" if step.place[-2] == "beats" else "answer"
        what = f"{'.'.join(map(str, step.place))}: this {kind}"
        if keys:
            cause = (
                f"{NOTE}{what} is never reached, unless the game changes {', '.join(sorted(keys))}"
            )
            yield step.place, cause, "Or add a `set` that makes its test hold"
        else:
            order = ", and put it before any answer that holds whenever it does" * bool(
                step.earlier
            )
            hint = f"Check its `when` against what `set` gives{order}"
            yield step.place, f"{what} can never be reached", hint


def _or_add(hint: str) -> str:
    return f"{hint}. If the game sets it, add it to `state`"


def _loose_sets(
    step: Step, arguments: Collection[str], state: dict[str, Any], keys: set[str], tested: set[str]
) -> Iterator[Finding]:
    """A path may make a key that a test reads, or fill an empty object. Nothing else is new."""
    for path, value in step.sets.items():
        place, (*parents, last) = (*step.place, "set", path), path.split(".")
        holder = value_at(state, tuple(parents))
        is_new = value_at(holder, (last,)) is ABSENT and not (parents and holder == {})
        if is_new and last not in tested:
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
        for key in sorted(set(_read_from("args", expression)) - set(arguments)):
            yield place, f"set: there is no argument {key!r}", guess(key, arguments)


def _keys_read(agent: AgentDefinition) -> Iterator[tuple[Place, str]]:
    for place, key, value in _members(agent.model_dump()):
        is_data = {"state", "set", "pronunciations"} & set(place)
        is_schema = {"parameters", "fields"} & set(place)
        if is_data or not isinstance(value, str):
            continue
        if is_schema:
            names = names_in(compile_path(value)) if key == "enum_from" else []
        elif key in ("when", "undo_when", "present"):
            names = names_in(compile_test(value))
        else:
            names = _read_from("state", value) if key == "check" else []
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

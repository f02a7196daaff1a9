"""Answers and beats that no playthrough reaches.

Each key's possible values are followed apart from the others', so what is named is certain.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.characters.files.definition import AgentDefinition
from agent.characters.state.effects import expression_in
from agent.characters.state.jsonpath import StateQueries, compares_only, literals_in, places_read_by
from agent.characters.state.values import ABSENT, Place, value_at, with_value

MAX_TRIED = 4096  # states, for one line. Beyond this it counts as reached


@dataclass(frozen=True, eq=False)
class Step:
    """An action, an answer or a beat."""

    place: tuple[Any, ...]  # in the file
    when: str | None
    sets: Mapping[str, Any]
    earlier: tuple[str | None, ...] = ()  # the tests of the answers before it

    @property
    def tests(self) -> list[str]:
        return list(filter(None, [self.when, *self.earlier]))


def steps_of(agent: AgentDefinition) -> Iterator[Step]:
    characters = [(("characters", name), part) for name, part in agent.characters.items()]
    owners: list[tuple[tuple[str, ...], Any]] = [((), agent), (("cast",), agent.cast), *characters]
    for at, part in owners:
        for name, action in part.actions.items():
            yield Step((*at, "actions", name), action.when, action.set)
        for name, topic in part.topics.items():
            for number, answer in enumerate(topic.all_answers):
                place = (*at, "topics", name, *(("answers", number) if topic.answers else ()))
                earlier = tuple(each.when for each in topic.answers[:number])
                yield Step(place, answer.when, answer.set, earlier)
        for number, beat in enumerate(getattr(part, "beats", ())):
            yield Step((*at, "beats", number), beat.when, beat.set)


def unreached(agent: AgentDefinition) -> Iterator[tuple[Step, set[str]]]:
    """Each with the keys by which a game could still reach it."""
    steps, state = list(steps_of(agent)), agent.first_state
    read = {place for step in steps for test in step.tests for place in places_read_by(test)}
    fixed = [(p, v) for s in steps for p, v in s.sets.items() if expression_in(v) is None]
    games = read - {tuple(path.split(".")) for path, _ in fixed}
    alone = _left(steps, state, ())
    never = _left(steps, state, games) if alone else []
    for step in (each for each in alone if each.place[-2] != "actions"):
        own = {place for test in step.tests for place in places_read_by(test)}
        yield step, set() if step in never else set(map(".".join, own & games or own))


def _left(steps: Sequence[Step], state: dict[str, Any], free: Collection[Place]) -> list[Step]:
    """Those that cannot be taken, if the `free` places may hold anything."""
    # What may have been written to a place. `...` is anything.
    writes: list[tuple[Place, Any]] = [(place, ...) for place in free]
    # The game may well allow an action, which is then not what keeps a line from being reached.
    left, taken = list(steps), [each for each in steps if free and each.place[-2] == "actions"]
    while taken := taken or [each for each in left if _may_hold(each, state, writes)]:
        writes += [(tuple(p.split(".")), v) for each in taken for p, v in each.sets.items()]
        left, taken = [each for each in left if each not in taken], []
    return left


def _may_hold(step: Step, state: dict[str, Any], writes: Sequence[tuple[Place, Any]]) -> bool:
    if None in step.earlier:
        return False
    places = sorted({place for test in step.tests for place in places_read_by(test)})
    named = [value for test in step.tests for value in literals_in(test)]
    is_plain = all(map(compares_only, step.tests))
    for place, (to, _) in itertools.product(places, writes):
        is_inside = len(to) > len(place) and to[: len(place)] == place
        if is_inside or (not is_plain and place[: len(to)] == to):
            return True  # a list or an object that changes may hold anything
    choices = [list(_values(place, state, writes, named)) for place in places]
    if math.prod(map(len, choices)) > MAX_TRIED:
        return True
    for values in itertools.product(*choices):
        tried: dict[str, Any] = {}
        for place, value in zip(places, values, strict=True):
            with suppress(ValueError):
                tried = with_value(tried, place, value)
        holds = StateQueries(tried).holds
        if (not step.when or holds(step.when)) and not any(holds(t or "") for t in step.earlier):
            return True
    return False


def _values(
    place: Place, state: dict[str, Any], writes: Sequence[tuple[Place, Any]], named: list[Any]
) -> Iterator[Any]:
    """That stand for all that the place may hold, as far as tests with these literals can tell."""
    first = value_at(state, place)
    numbers = [each for each in (first, 0, *named) if type(each) in (int, float)]
    near = {each + offset for each in numbers for offset in (-1, -1e-6, 0, 1e-6, 1)}
    values, signs = [first], set[str]()
    for to, value in (each for each in writes if place[: len(each[0])] == each[0]):
        expression = "" if value is ... else expression_in(value)
        if expression is None:
            values.append(ABSENT if value is None else value_at(value, place[len(to) :]))
        elif step := re.fullmatch(
            rf"state\.{'[.]'.join(map(re.escape, place))} *([+-]) *[\d.]+", expression
        ):
            signs.add(step[1])
        else:
            values += [*near, *named, True, False, "\0"]
    if starts := [each for each in values if type(each) in (int, float)]:
        values += [each for each in near if "+" in signs and each > min(starts)]
        values += [each for each in near if "-" in signs and each < max(starts)]
    yield from {repr(each): each for each in values}.values()

"""The parts of the state that unlock knowledge or lines, which a player must not change."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent.characters.files.definition import AgentDefinition
from agent.characters.state.jsonpath import places_read_by
from agent.characters.state.values import ABSENT, Place, value_at, with_value
from agent.errors import NamedError


@dataclass(frozen=True)
class Guard:
    places: frozenset[Place] = frozenset()  # with none, anything may change

    @classmethod
    def of(cls, agent: AgentDefinition) -> Guard:
        members = agent.members.values()
        answers = (a for each in members for t in each.topics.values() for a in t.all_answers)
        sources = (source for each in members for source in each.knowledge)
        parts: list[Any] = [*sources, *answers, *agent.all_beats]
        tests = {each.when for each in parts if each.when}
        return cls(frozenset(place for test in tests for place in places_read_by(test)))

    def check(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        for place in self._places(old, new):
            if not _is_same(value_at(old, place), value_at(new, place)):
                raise NamedError(
                    "forbidden",
                    f"The state's key {'.'.join(place)[:200]!r} guards a secret. Changing it needs "
                    "the key, or a token with the grant 'secrets'.",
                )

    def completed(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        """A whole state need not repeat what only the game's backend knows."""
        for place in self._places(old, new):
            if value_at(new, place) is ABSENT:
                new = _with(new, place, value_at(old, place))
        return new

    def reverted(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        for place in self._places(old, new):
            new = _with(new, place, value_at(old, place))
        return new

    def _places(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Place]:
        for place in sorted(self.places):
            yield from [place] if place else [(key,) for key in old | new]


def _with(state: dict[str, Any], place: Place, value: Any) -> dict[str, Any]:
    """Whatever a client has put in the way gives way to an object."""
    for length in range(1, len(place)) if value is not ABSENT else ():
        if not isinstance(value_at(state, place[:length]), dict):
            state = with_value(state, place[:length], {})
    return dict(with_value(state, place, value))


def _is_same(one: Any, other: Any) -> bool:
    """To Python `true` equals 1, and to a test it does not. A client may write 1.0 as 1."""
    if one is other or one != other:
        return one is other
    texts = (json.dumps(each, sort_keys=True) for each in (one, other))
    return len({json.dumps(json.loads(text, parse_int=float)) for text in texts}) == 1

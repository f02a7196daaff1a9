"""The parts of the state that unlock knowledge, which a player must not change."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent.characters.definition import AgentDefinition
from agent.characters.jsonpath import places_read_by
from agent.errors import NamedError

Place = tuple[str, ...]
_ABSENT: Any = object()


@dataclass(frozen=True)
class Guard:
    places: frozenset[Place] = frozenset()  # with none, anything may change

    @classmethod
    def of(cls, agent: AgentDefinition) -> Guard:
        tests = {s.when for each in agent.members.values() for s in each.knowledge if s.when}
        return cls(frozenset(place for test in tests for place in places_read_by(test)))

    def check(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        for place in self._places(old, new):
            if not _is_same(_at(old, place), _at(new, place)):
                raise NamedError(
                    "forbidden",
                    f"The state's key {'.'.join(place)[:200]!r} guards a secret. Changing it needs "
                    "the key, or a token with the grant 'secrets'.",
                )

    def completed(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        """A whole state need not repeat what only the game's backend knows."""
        for place in self._places(old, new):
            if _at(new, place) is _ABSENT:
                new = _with(new, place, _at(old, place))
        return new

    def reverted(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        for place in self._places(old, new):
            new = _with(new, place, _at(old, place))
        return new

    def _places(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Place]:
        for place in sorted(self.places):
            yield from [place] if place else [(key,) for key in old | new]


def _at(value: Any, place: Place) -> Any:
    for key in place:
        value = value.get(key, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


def _with(state: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    if _at(state, place) is value:
        return state
    key, own = place[0], state if isinstance(state, dict) else {}
    changed = own | {key: _with(own.get(key), place[1:], value)}
    return {name: child for name, child in changed.items() if child is not _ABSENT}


def _is_same(one: Any, other: Any) -> bool:
    """To Python `true` equals 1, and to a test it does not. A client may write 1.0 as 1."""
    if one is other or one != other:
        return one is other
    texts = (json.dumps(each, sort_keys=True) for each in (one, other))
    return len({json.dumps(json.loads(text, parse_int=float)) for text in texts}) == 1

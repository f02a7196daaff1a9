"""What a `set` does to the state, and how that is reversed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.characters.state.expressions import value_of
from agent.characters.state.values import ABSENT, Place, as_text, value_at, with_value

EXPRESSION = "="


@dataclass(frozen=True)
class Change:
    """None stands for a key that is absent, as in a merge patch."""

    place: Place
    before: Any
    after: Any


Changes = tuple[Change, ...]


def expression_in(value: Any) -> str | None:
    is_one = isinstance(value, str) and value.startswith(EXPRESSION)
    return value.removeprefix(EXPRESSION).strip() if is_one else None


def changes_by(sets: Mapping[str, Any], args: dict[str, Any], state: dict[str, Any]) -> Changes:
    """Every expression sees the state as it was. Raises `ValueError` with the cause."""
    changes = []
    for path, value in sets.items():
        place = tuple(path.split("."))
        try:
            if (expression := expression_in(value)) is not None:
                value = value_of(expression, args, state)
            with_value(state, place, value)
        except ValueError as error:
            raise ValueError(f"{path} cannot be set: {error}") from None
        changes.append(Change(place, _at(state, place), value))
    return tuple(changes)


def changes_between(old: Any, new: Any, place: Place = ()) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from changes_between(old.get(key), new.get(key), (*place, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from changes_between(*pair, (*place, str(at)))
    elif as_text(old) != as_text(new):
        yield Change(place, old, new)


def applied(state: dict[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    """A number that has moved meanwhile moves by the same amount."""
    for change in changes:
        present, value = _at(state, change.place), change.after
        amounts = [0 if each is None else each for each in (change.before, change.after)]
        if present != change.before and all(map(_is_number, (present, *amounts))):
            value = present - amounts[0] + amounts[1]
        with suppress(ValueError):  # the game has given the state another shape
            state = with_value(state, change.place, ABSENT if value is None else value)
    return state


def reverted(state: dict[str, Any], changes: Changes) -> dict[str, Any]:
    return applied(state, (Change(c.place, c.after, c.before) for c in reversed(changes)))


def _at(state: dict[str, Any], place: Place) -> Any:
    return None if (value := value_at(state, place)) is ABSENT else value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)

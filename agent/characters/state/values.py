"""The game's state: a JSON object that is replaced, never changed in place."""

from __future__ import annotations

import json
from typing import Annotated, Any

from pydantic import AfterValidator, JsonValue

MAX_JSON_BYTES = 64 * 1024
MAX_JSON_DEPTH = 32

Place = tuple[str, ...]  # keys, and positions in lists
ABSENT: Any = object()


def within_limits(
    value: Any, max_bytes: int = MAX_JSON_BYTES, max_depth: int = MAX_JSON_DEPTH
) -> Any:
    """Raises `ValueError` for JSON that is too large, too deep, or not quite JSON."""
    level = [value]
    for _ in range(max_depth + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    if containers:
        raise ValueError(f"it is nested more than {max_depth} deep")
    size = len(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
    if size > max_bytes:
        raise ValueError(f"it takes {size} bytes as JSON, and the limit is {max_bytes}")
    return value


Json = Annotated[JsonValue, AfterValidator(lambda value: within_limits(value))]
JsonObject = Annotated[dict[str, JsonValue], AfterValidator(lambda value: within_limits(value))]


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386. Neither argument is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def patch_between(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The merge patch that makes one of the other."""
    patch = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            patch |= {key: inner} if (inner := patch_between(old[key], value)) else {}
        elif value is not old.get(key) and as_text(value) != as_text(old.get(key)):
            patch[key] = value
    return patch


def value_at(value: Any, place: Place) -> Any:
    for key in place:
        members = {str(at): v for at, v in enumerate(value)} if isinstance(value, list) else value
        value = members.get(key, ABSENT) if isinstance(members, dict) else ABSENT
    return value


def with_value(state: Any, place: Place, value: Any) -> Any:
    """A copy, with any missing objects on the way. Raises `ValueError` if there is no such way."""
    if not place:
        return value
    if value_at(state, place) is value:
        return state
    key, child = place[0], value_at(state, place[:1])
    if isinstance(state, list) and child is not ABSENT:
        changed = with_value(child, place[1:], value)
        return [*state[: int(key)], None if changed is ABSENT else changed, *state[int(key) + 1 :]]
    if not (isinstance(state, dict) or state is None or state is ABSENT):
        raise ValueError(f"what should hold {key!r} is no object, nor a list with that position")
    members = (state if isinstance(state, dict) else {}) | {
        key: with_value(child, place[1:], value)
    }
    return {name: each for name, each in members.items() if each is not ABSENT}


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

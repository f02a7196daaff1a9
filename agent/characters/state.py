"""The game's state: a JSON object that is replaced, never changed in place."""

from __future__ import annotations

import json
from typing import Annotated, Any

from pydantic import AfterValidator, JsonValue

MAX_JSON_BYTES = 64 * 1024
MAX_JSON_DEPTH = 32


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


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

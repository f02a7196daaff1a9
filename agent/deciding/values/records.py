"""Finds the records of the state that an enum's values name, whatever their keys are."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from typing import Any

MAX_NODES = 20_000


def records_of(values: Collection[Any], state: dict[str, Any]) -> dict[str, dict[str, float]]:
    """The numeric fields of each value, from the one list or map that names the most values."""
    names = {value for value in values if isinstance(value, str)}
    best: dict[str, dict[str, float]] = {}
    pending: deque[Any] = deque([state])
    for _ in range(MAX_NODES):
        if not pending:
            break
        node = pending.popleft()
        children = list(node.items() if isinstance(node, dict) else enumerate(node))
        pending.extend(child for _, child in children if isinstance(child, dict | list))
        found = {
            name: fields
            for key, child in children
            if isinstance(child, dict) and (fields := numeric_fields(child))
            for name in (key, *child.values())
            if isinstance(name, str) and name in names
        }
        best = max(best, found, key=len)
    return best


def numeric_fields(record: dict[str, Any]) -> dict[str, float]:
    return {key: value for key, value in record.items() if type(value) in (int, float)}

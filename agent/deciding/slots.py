"""An action's parameter schema as a flat list of the values to look for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property, reduce
from typing import Any, Literal

import regex

from agent.characters.rules.moves import Move
from agent.characters.schemas.schema import Schema
from agent.conversation.context import Context
from agent.deciding.values.dates import unit_of
from agent.text.words import folded_words

Kind = Literal["enum", "number", "boolean", "date", "time", "date-time", "text", "other"]

_DATE_FORMAT = regex.compile(r"(?i)(?:(?:YYYY|MM|DD)[-/.]){2}(?:YYYY|MM|DD)")
_DATE_TIME_HINT = regex.compile(r"(?i)(?:\d{4}-\d\d-\d\d|YYYY-MM-DD)[T ](?:\d\d|HH):")
COUNTS = ("count", "quantity", "qty", "amount")  # as arguments' names


@dataclass(frozen=True, eq=False)
class Slot:
    """One argument, or one field of an argument that is an object."""

    path: tuple[str, ...]
    schema: Schema
    required: bool
    kind: Kind

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def description(self) -> str:
        return str(self.schema.get("description") or self.schema.get("title") or "")

    @property
    def is_list(self) -> bool:
        return self.schema.get("type") == "array"

    @cached_property
    def values(self) -> list[Any]:
        return _values(self.schema.get("items") if self.is_list else self.schema)

    @property
    def is_count(self) -> bool:
        return self.kind == "number" and self.path[-1].lower() in COUNTS

    @cached_property
    def unit(self) -> timedelta | None:
        """Of a number that is a length of time, by its name or its description."""
        words = folded_words(f"{self.name} {self.description}") if self.kind == "number" else []
        return next(filter(None, (unit_of(word) for word in words if word.endswith("s"))), None)

    def written(self, value: date | time, zone: tzinfo | None = None) -> str:
        """In the format that the schema or the description asks for; ISO 8601 otherwise."""
        if isinstance(value, datetime):
            local = value.replace(tzinfo=zone) if zone else value.astimezone()
            if regex.search(r"(?i)(\d|SS)Z", self.description):
                return local.astimezone(UTC).isoformat().replace("+00:00", "Z")
            return (local if self.schema.get("format") else value).isoformat()
        if isinstance(value, time):
            seconds = self.schema.get("format") or "MM:SS" in self.description.upper()
            return value.isoformat("seconds" if seconds else "minutes")
        asked = _DATE_FORMAT.search(self.description)
        layout = asked[0].upper() if asked else "YYYY-MM-DD"
        return value.strftime(layout.replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d"))


def slots_of(schema: Schema, path: tuple[str, ...] = (), required: bool = True) -> Iterator[Slot]:
    properties: dict[str, Any] = {}
    for part in (*_branches(schema), schema):
        properties |= part.get("properties", {})
    for name, child in properties.items():
        needed = required and name in schema.get("required", ()) and not _is_nullable(child)
        child = _without_null(child if isinstance(child, dict) else {})
        if child.get("properties"):
            yield from slots_of(child, (*path, name), needed)
        else:
            yield Slot((*path, name), child, needed, _kind(name, child))


def missing(move: Move, args: dict[str, Any]) -> list[Slot]:
    slots = list(slots_of(move.conceivable))
    return [slot for slot in slots if slot.required and slot.name not in flat(args, slots)]


def lacks_values(context: Context) -> bool:
    """Whether the character has just asked for one. Not for the event loop."""
    pending, moves = context.pending, context.rules.moves(context.state)
    return bool(pending and missing(moves.all[pending.name], pending.args))


def flat(args: dict[str, Any], slots: Iterable[Slot]) -> dict[str, Any]:
    """The values that are given, by their slots' names."""
    values = {}
    for slot in slots:
        value: Any = args
        for key in slot.path:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            values[slot.name] = value
    return values


def nested(values: dict[str, Any], slots: Iterable[Slot]) -> dict[str, Any]:
    args: dict[str, Any] = {}
    paths = {slot.name: slot.path for slot in slots}
    for name, value in values.items():  # as they were said, so that a prompt of them only grows
        *parents, last = paths[name]
        reduce(lambda node, key: node.setdefault(key, {}), parents, args)[last] = value
    return args


def with_nulls(args: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """A strict tool marks an argument as optional by requiring it and allowing null."""
    filled = dict(args)
    for name, child in schema.get("properties", {}).items():
        if isinstance(args.get(name), dict) and isinstance(child, dict):
            filled[name] = with_nulls(args[name], _without_null(child))
        elif name not in args and name in schema.get("required", ()) and _is_nullable(child):
            filled[name] = child.get("default")
    return filled


def _is_nullable(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    branches = (*schema.get("anyOf", ()), *schema.get("oneOf", ()))
    return "null" in schema.get("type", ()) or any(map(_is_nullable, branches))


def _branches(schema: Schema) -> list[Schema]:
    listed = (branch for key in ("anyOf", "oneOf", "allOf") for branch in schema.get(key, ()))
    return [
        branch for branch in listed if isinstance(branch, dict) and branch.get("type") != "null"
    ]


def _without_null(schema: Schema) -> Schema:
    if len(branches := _branches(schema)) == 1:
        own = {key: schema[key] for key in schema.keys() - {"anyOf", "oneOf", "allOf"}}
        schema = branches[0] | own
    types = schema.get("type")
    if isinstance(types, list) and len(others := set(types) - {"null"}) == 1:
        return schema | {"type": others.pop()}
    return schema


def _values(schema: Any) -> list[Any]:
    if not isinstance(schema, dict):
        return []
    if "const" in schema:
        return [schema["const"]]
    listed = schema.get("enum") or [v for branch in _branches(schema) for v in _values(branch)]
    return [value for value in listed if isinstance(value, str | int | float)]


def _kind(name: str, schema: Schema) -> Kind:
    kind = schema.get("type", "string")
    if kind == "boolean":
        return "boolean"
    listed = schema.get("items") if kind == "array" else schema
    if isinstance(listed, dict) and ("enum" in listed or _values(listed)):
        return "enum"
    if kind in ("integer", "number"):
        return "number"
    if kind != "string" or _branches(schema):
        return "other"
    # Authors often name the format in the argument's name or description instead of `format`.
    named = schema.get("format") or "".join(folded_words(name)[-1:])
    described = schema.get("description", "")
    if named in ("date-time", "datetime") or _DATE_TIME_HINT.search(described):
        return "date-time"
    if named == "date" or _DATE_FORMAT.search(described):
        return "date"
    return "time" if named == "time" or "HH:MM" in described.upper() else "text"

"""A schema in the subset that OpenAI enforces with `strict`, and its answers read back."""

from __future__ import annotations

from typing import Any

from agent.characters.schemas.schema import Schema, map_subschemas, violation

_UNSUPPORTED = {"allOf", "prefixItems", "patternProperties", "minProperties", "maxProperties"}
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def strict(schema: Schema) -> Schema:
    """Every key is required, so an optional one may be null. Raises `ValueError` if it has none."""
    own = {k: v for k, v in map_subschemas(schema, strict).items() if k != "default"}
    if "oneOf" in own:
        own["anyOf"] = own.pop("oneOf")
    if "anyOf" in own:
        own["anyOf"] = _told_apart(own["anyOf"])
    if "const" in own:
        own["enum"] = [own.pop("const")]
    if "enum" in own and "type" not in own:
        types = sorted({_TYPES.get(type(value), "object") for value in own["enum"]})
        own["type"] = types if len(types) > 1 else types[0]
    if "properties" in own:
        needed = own.get("required", ())
        optional = {
            name: {"anyOf": [child, {"type": "null"}]}
            for name, child in own["properties"].items()
            if name not in needed and violation(None, child)
        }
        own |= {"type": "object", "required": list(own["properties"])}
        own["properties"] |= optional
    is_open = "object" in own.get("type", ()) and own.get("additionalProperties") is not False
    if is_open or own.keys() & _UNSUPPORTED or not own.keys() & {"type", "anyOf"}:
        raise ValueError
    return own


def _told_apart(branches: list[Schema]) -> list[Schema]:
    """No two objects may open with one key, so a repeat opens with a null of its own."""
    seen, apart = set(), []
    for number, branch in enumerate(branches):
        first = next(iter(branch.get("properties", ())), None)
        if first is not None and first in seen:
            properties = {f"_{number}": {"type": "null"}, **branch["properties"]}
            branch = branch | {"properties": properties, "required": list(properties)}
        seen.add(first)
        apart.append(branch)
    return apart


def without_added_nulls(value: Any, schema: Any) -> Any:
    """`schema` is the original."""
    if not isinstance(schema, dict) or not violation(value, schema):
        return value
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        if not violation(read := without_added_nulls(value, branch), branch):
            return read
    if isinstance(value, list):
        return [without_added_nulls(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: without_added_nulls(child, schema.get("properties", {}).get(name))
        for name, child in value.items()
        if child is not None or name in schema.get("required", ())
    }

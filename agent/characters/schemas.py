"""JSON Schemas from users: checked once, compiled to a grammar, and enforced again afterwards."""

from __future__ import annotations

import difflib
import json
from collections.abc import Callable
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from llguidance import LLMatcher
from pydantic_core import from_json
from referencing import Registry

from agent.characters.jsonpath import compile_path
from agent.errors import NamedError

Schema = dict[str, Any]

MAX_EXPANDED_NODES = 5_000
# llguidance negates a 64-bit integer until it is positive, which the lowest one never becomes.
MIN_LITERAL = -9 * 10**18

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS, *_ONE, *_MAPS,
    "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly",
    "$comment",
}  # fmt: skip


def map_subschemas(schema: Schema, change: Callable[[Schema], Any]) -> Schema:
    """A copy with `change` applied to each direct subschema, never to `enum` or `const` data."""

    def visit(child: Any) -> Any:
        return change(child) if isinstance(child, dict) else child

    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in _ONE:
            changed[keyword] = visit(value)
        elif keyword in _LISTS and isinstance(value, list):
            changed[keyword] = [visit(child) for child in value]
        elif keyword in _MAPS and isinstance(value, dict):
            changed[keyword] = {name: visit(child) for name, child in value.items()}
    return changed


def prepare(schema: Schema, *, live: bool = False) -> Schema:
    """A user's schema, ready to embed in another. Raises `ValueError` with the cause.

    References are expanded, and an object that lists its properties takes no others. A `live`
    schema may have `enum_from`.
    """
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        place = ".".join(map(str, error.absolute_path))
        raise ValueError(f"not a valid JSON Schema at '{place}': {error.message}") from None
    prepared = _expand(schema)
    if problem := LLMatcher.validate_grammar(compile_grammar(_checked(prepared, live))):
        raise ValueError(f"the grammar cannot enforce this schema: {problem.splitlines()[0]}")
    return prepared


def compile_grammar(schema: Schema) -> str:
    """Raises `ValueError` for a value that would crash the grammar's compiler."""
    _check_literals(schema)
    # Fixed spacing, the same as in the prompt's examples, leaves more tokens forced.
    return LLMatcher.grammar_from_json_schema(
        json.dumps(schema),
        overrides={
            "whitespace_flexible": False,
            "item_separator": ", ",
            "key_separator": ": ",
            "coerce_one_of": True,
            "lenient": False,
        },
    )


def _check_literals(value: Any, is_literal: bool = False) -> None:
    if isinstance(value, dict):
        for key, child in value.items():
            _check_literals(child, is_literal or key in ("enum", "const"))
    elif isinstance(value, list):
        for child in value:
            _check_literals(child, is_literal)
    elif is_literal and isinstance(value, int | float) and value < MIN_LITERAL:
        raise ValueError(f"the grammar cannot enforce a value below {MIN_LITERAL}. Give it as text")


def violation(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a schema, if it does not."""
    # An empty registry never fetches a reference.
    error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value))
    return None if error is None else f"{error.json_path}: {error.message}"


def _checked(schema: Schema, live: bool) -> Schema:
    """Without `enum_from`. JSON Schema ignores a misspelt keyword, and with it the rule."""
    for keyword in schema.keys() - _KEYWORDS - ({"enum_from"} if live else set()):
        if not keyword.startswith("x-"):
            guesses = difflib.get_close_matches(keyword, [*_KEYWORDS, "enum_from"], 1)
            hint = f" Did you mean {guesses[0]!r}?" if guesses and guesses != [keyword] else ""
            raise ValueError(f"{keyword!r} is not a schema keyword here.{hint}")
    if "enum_from" in schema:
        if not isinstance(schema["enum_from"], str):
            raise ValueError("enum_from must be a JSONPath, as text")
        compile_path(schema["enum_from"])
    if schema.get("additionalProperties") is False:
        for name in set(schema.get("required", ())) - schema.get("properties", {}).keys():
            raise ValueError(f"{name!r} is required, but is not among the properties")
    own = {keyword: value for keyword, value in schema.items() if keyword != "enum_from"}
    return map_subschemas(own, lambda child: _checked(child, live))


def _expand(root: Schema) -> Schema:
    nodes = 0

    def expand(schema: Schema, within: tuple[str, ...]) -> Schema:
        nonlocal nodes
        nodes += 1
        if nodes > MAX_EXPANDED_NODES:
            raise ValueError(f"the schema expands to over {MAX_EXPANDED_NODES} parts")
        dropped = ("$ref", "$defs", "definitions", "$schema", "$id", "x-guidance")
        own = {key: value for key, value in schema.items() if key not in dropped}
        if (reference := schema.get("$ref")) is not None:
            if reference in within:
                raise ValueError(f"$ref {reference!r} is recursive, which is not supported")
            return expand(_target(root, reference) | own, (*within, reference))
        if "properties" in own:
            own = {"type": "object", **own}
            own.setdefault("additionalProperties", False)
        return map_subschemas(own, lambda child: expand(child, within))

    return expand(root, ())


def _target(root: Schema, reference: str) -> Schema:
    section, _, name = reference.removeprefix("#/").partition("/")
    target = root.get(section, {}).get(name) if section in ("$defs", "definitions") else None
    if not isinstance(target, dict):
        raise ValueError(f"$ref {reference!r} must name an entry of this schema's $defs")
    return target


def checked_json(text: str, schema: Schema) -> Any:
    try:
        answer = from_json(text, allow_inf_nan=False)
    except ValueError:
        raise bad_output("it is cut off or not JSON. Raising llm.max_tokens may help") from None
    if problem := violation(answer, schema):
        raise bad_output(f"it breaks the schema at {problem}")
    return answer


def bad_output(cause: str) -> NamedError:
    return NamedError("bad_model_output", f"The model's answer was dropped: {cause}.")

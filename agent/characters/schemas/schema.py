"""JSON Schemas from users: checked once, compiled to a grammar, and enforced again afterwards."""

from __future__ import annotations

import difflib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from llguidance import LLMatcher
from pydantic_core import from_json
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from agent.characters.schemas.grammar_trial import Trials
from agent.characters.state.jsonpath import compile_path
from agent.errors import NamedError

Schema = dict[str, Any]

MAX_EXPANDED_NODES = 5_000
PATTERN_TIMEOUT_S = 0.1

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS, *_ONE, *_MAPS,
    "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly",
    "$comment", "then", "else", "minContains", "maxContains", "contentEncoding", "contentMediaType",
}  # fmt: skip
# No grammar has these, so they are only checked afterwards.
_CHECKED_AFTER = {
    "uniqueItems", "propertyNames", "not", "if", "then", "else", "contains", "minContains",
    "maxContains", "dependentRequired", "dependentSchemas", "unevaluatedItems",
    "unevaluatedProperties",
}  # fmt: skip
_SOMETIMES_TOO_HARD = ("pattern", "format", "multipleOf")
_OPENAPI_NOTES = ("discriminator", "strict", "example", "externalDocs", "nullable")
_TRIALS = Trials()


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
    schema = _as_2020(schema)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        place = ".".join(map(str, error.absolute_path))
        raise ValueError(f"not a valid JSON Schema at '{place}': {error.message}") from None
    prepared = _expand(schema)
    compile_grammar(_checked(prepared, live))
    return prepared


def without_unknown_keywords(schema: Schema) -> Schema:
    """For a schema that a library wrote, in which no keyword is misspelt."""
    known = {*_KEYWORDS, *_OPENAPI_NOTES, "enum_from", "additionalItems"}
    kept = {keyword: value for keyword, value in schema.items() if keyword in known}
    return map_subschemas(kept, without_unknown_keywords)


def decodable(schema: Schema) -> Schema:
    """Without what a grammar cannot express. `violation` still checks all of it."""
    kept = {key: value for key, value in schema.items() if key not in _CHECKED_AFTER}
    for key in kept.keys() & _SOMETIMES_TOO_HARD:
        kind = "number" if key == "multipleOf" else "string"
        if _TRIALS.problem(_grammar({"type": kind, key: kept[key]})):
            del kept[key]
    return map_subschemas(kept, decodable)


def compile_grammar(schema: Schema) -> str:
    """One that is safe to use in this process. Raises `ValueError` with the cause."""
    if problem := _TRIALS.problem(grammar := _grammar(decodable(schema))):
        raise ValueError(f"the grammar cannot enforce this schema: {problem}")
    return grammar


def _grammar(schema: Schema) -> str:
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


def _as_2020(schema: Schema) -> Schema:
    """From the older drafts and OpenAPI's, which zod and Pydantic can write."""
    own = {key: value for key, value in schema.items() if key not in _OPENAPI_NOTES}
    if isinstance(own.get("items"), list):
        own |= {"prefixItems": own["items"], "items": own.pop("additionalItems", True)}
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(own.get(flag), bool) and own.pop(flag) and bound in own:
            own[flag] = own.pop(bound)
    own = map_subschemas(own, _as_2020)
    if schema.get("nullable") is not True:
        return own
    notes: Schema = {key: own[key] for key in ("description", "default") if key in own}
    return {"anyOf": [own, {"type": "null"}], **notes}


def _pattern(_: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """`re` has no time limit, and holds every other thread while it backtracks."""
    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_TIMEOUT_S):
            yield ValidationError(f"{value!r} does not match {pattern!r}")
    except TimeoutError:
        yield ValidationError(f"{pattern!r} takes too long on {value!r}")


_Validator = extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def violation(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a schema, if it does not."""
    # An empty registry never fetches a reference.
    error = best_match(_Validator(schema, registry=Registry()).iter_errors(value))
    return None if error is None else f"{error.json_path}: {error.message}"


def _checked(schema: Schema, live: bool) -> Schema:
    """Without `enum_from`. JSON Schema ignores a misspelt keyword, and with it the rule."""
    for keyword in schema.keys() - _KEYWORDS - ({"enum_from"} if live else set()):
        if not keyword.startswith("x-"):
            guesses = difflib.get_close_matches(keyword, [*_KEYWORDS, "enum_from"], 1)
            hint = f" Did you mean {guesses[0]!r}?" if guesses and guesses != [keyword] else ""
            raise ValueError(f"{keyword!r} is not a schema keyword here.{hint}")
    try:
        for pattern in (schema.get("pattern", ""), *schema.get("patternProperties", ())):
            regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"its pattern is not a regular expression: {error}") from None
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
    target = None
    with suppress(Unresolvable, TypeError, ValueError):
        resolver = Registry().resolver_with_root(Resource.opaque(root))
        target = resolver.lookup(reference).contents if reference.startswith("#/") else None
    if not isinstance(target, dict):
        raise ValueError(f"$ref {reference!r} must name a part of this schema, such as in $defs")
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

"""The moves that the state allows, as schemas. What is not among them cannot be generated."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agent.characters.files.definition import ActionDefinition, CharacterDefinition, Source
from agent.characters.schemas.schema import Schema, map_subschemas, violation
from agent.characters.state.expressions import holds
from agent.characters.state.jsonpath import StateQueries
from agent.errors import NamedError

log = logging.getLogger(__name__)

MAX_ENUM_VALUES = 1000


@dataclass(frozen=True)
class Action:
    name: str
    args: dict[str, Any]
    amends: str | None = field(default=None, compare=False)  # the id of the one that it corrects
    undoes: str | None = None  # with an id, this takes that action back, and has its arguments

    @property
    def reverses(self) -> str | None:
        return self.undoes or self.amends

    def __str__(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self.args.items())
        return f"{'undo ' if self.undoes else ''}{self.name}({values})"


@dataclass(frozen=True)
class Obstacle:
    """Why an action may not be sent."""

    line: str | None = None  # a broken rule's own
    argument: str | None = None  # whose value is ruled out
    bound: tuple[str, float] | None = None  # "minimum" or "maximum"
    check: str | None = field(default=None, compare=False)  # the broken rule
    is_final: bool = False  # what it would correct or undo cannot be reversed

    @property
    def reason(self) -> str:
        """For the agent's author."""
        if self.check:
            return f"Its rule does not hold: {self.check}"
        if self.bound:
            return f"The {self.bound[0]} of {self.argument} is {self.bound[1]}."
        return f"The state rules out {f'that {self.argument}' if self.argument else 'the action'}."


@dataclass(frozen=True, eq=False)
class Move:
    name: str
    definition: ActionDefinition
    legal: Schema | None  # of its arguments; None while the action cannot be chosen
    conceivable: Schema  # the same with the values that are ruled out just now


@dataclass(frozen=True, eq=False)
class Moves:
    all: dict[str, Move]
    fields: dict[str, Schema]
    known: tuple[Source, ...] = ()  # the knowledge that is not locked

    @cached_property
    def unlocked(self) -> str:
        """The same for as long as the same knowledge is unlocked."""
        texts = [source.text for source in self.known if source.when]
        return f"{zlib.crc32(repr(texts).encode()):08x}" if texts else ""


class Rules:
    """One character's rules. A state is never changed in place, so the last one's moves keep."""

    def __init__(self, character: CharacterDefinition) -> None:
        self.character = character
        self._last: tuple[dict[str, Any], Moves] | None = None

    def cached(self, state: dict[str, Any]) -> Moves | None:
        last = self._last
        return last[1] if last and last[0] is state else None

    def moves(self, state: dict[str, Any]) -> Moves:
        if moves := self.cached(state):
            return moves
        queries = StateQueries(state)
        moves = Moves(
            {
                name: Move(
                    name, action, _legal(action, queries), _known(action.parameters, queries)
                )
                for name, action in self.character.actions.items()
            },
            {
                name: _resolve(schema, queries) or {"type": "null"}
                for name, schema in self.character.fields.items()
            },
            tuple(_unlocked(self.character.knowledge, state)),
        )
        self._last = (state, moves)
        return moves

    def obstacle(self, action: Action, state: dict[str, Any]) -> Obstacle | None:
        """None if the action may be sent in this state. Raises `NamedError` if too costly."""
        definition = self.character.actions.get(action.name)  # a client may have removed it
        if definition is None or (schema := _legal(definition, StateQueries(state))) is None:
            return Obstacle()
        if violation(action.args, schema):
            return ruled_out(action.args, schema) or Obstacle()
        for rule in definition.rules:
            try:
                if not holds(rule.check, definition.with_defaults(action.args), state):
                    return Obstacle(rule.refuse, check=rule.check)
            except ValueError as error:
                log.warning("The rule %r of %s has no value: %r", rule.check, action.name, error)
                return Obstacle(check=rule.check)
        return None

    def obstacle_to_reversing(self, action: Action, state: dict[str, Any]) -> Obstacle | None:
        """For an undo or a correction."""
        definition = self.character.actions.get(action.name)
        if not definition or (action.undoes and not definition.undo):
            return Obstacle(check="it has an undo line", is_final=True)
        if definition.undo_when and not StateQueries(state).holds(definition.undo_when):
            return Obstacle(check=definition.undo_when, is_final=True)
        return None


def ruled_out(args: dict[str, Any], schema: Schema) -> Obstacle | None:
    """The first of these arguments that does not fit. Others may still be missing."""
    for name, value in args.items():
        own = schema.get("properties", {}).get(name, schema.get("additionalProperties", True))
        if own is False:
            return Obstacle(argument=name)
        if own is not True and violation(value, _optional(own)):
            limits = [(key, own[key]) for key in ("minimum", "maximum") if key in own]
            passed = (limit for limit in limits if violation(value, dict([limit])))
            return Obstacle(argument=name, bound=next(passed, None))
    return None


def _optional(schema: Schema) -> Schema:
    return {
        key: value for key, value in map_subschemas(schema, _optional).items() if key != "required"
    }


def closed_object(properties: dict[str, Schema], required: Iterable[str] | None = None) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties if required is None else required),
        "additionalProperties": False,
    }


def _unlocked(sources: list[Source], state: dict[str, Any]) -> Iterator[Source]:
    """A test that is too costly leaves its source locked, and only the log quotes it."""
    queries = StateQueries(state) if any(source.when for source in sources) else None
    for source in sources:
        try:
            if not (queries and source.when) or queries.holds(source.when):
                yield source
        except NamedError as error:
            log.warning("Knowledge stays locked: %s", error)


def _legal(action: ActionDefinition, queries: StateQueries) -> Schema | None:
    if action.when and not queries.holds(action.when):
        return None
    return _resolve(action.parameters, queries)


def _resolve(schema: Schema, queries: StateQueries) -> Schema | None:
    """With each `enum_from` filled in. None if no value can satisfy it."""
    resolved = map_subschemas(schema, lambda child: _resolve(child, queries))
    if "properties" in resolved:
        spent = {name for name, child in resolved["properties"].items() if child is None}
        if spent & set(resolved.get("required", ())):
            return None
        resolved["properties"] = {k: v for k, v in resolved["properties"].items() if k not in spent}
    if resolved.get("items", True) is None:
        if resolved.get("minItems", 0):
            return None
        resolved |= {"items": {}, "maxItems": 0}
    if resolved.get("additionalProperties", True) is None:
        resolved["additionalProperties"] = False
    for keyword in resolved.keys() & {"anyOf", "oneOf"}:
        resolved[keyword] = [child for child in resolved[keyword] if child is not None]
        if not resolved[keyword]:
            return None
    if None in (*resolved.get("allOf", ()), *resolved.get("prefixItems", ())):
        return None
    if (path := resolved.pop("enum_from", None)) is None:
        return resolved
    values = _within_limit(queries.values(path), path)
    if resolved.keys() - {"description", "title", "default"}:
        values = [value for value in values if violation(value, resolved) is None]
    return resolved | {"enum": values} if values else None


def _known(schema: Schema, queries: StateQueries) -> Schema:
    known = map_subschemas(schema, lambda child: _known(child, queries))
    if path := known.pop("enum_from", None):
        known["enum"] = queries.values(path, filtered=False)
    return known


def _within_limit(values: list[Any], path: str) -> list[Any]:
    if len(values) > MAX_ENUM_VALUES:
        raise NamedError(
            "state_too_costly",
            f"{path!r} selects {len(values)} values, and the limit is {MAX_ENUM_VALUES}.",
        )
    return values

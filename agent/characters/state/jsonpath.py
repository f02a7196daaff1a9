"""JSONPath (RFC 9535) over the state, at a bounded cost."""

from __future__ import annotations

import functools
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import regex
from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError, JSONPathNodeList, JSONPathQuery
from jsonpath_rfc9535 import filter_expressions as expressions
from jsonpath_rfc9535.function_extensions import Match
from jsonpath_rfc9535.function_extensions._pattern import map_re
from jsonpath_rfc9535.segments import JSONPathChildSegment
from jsonpath_rfc9535.selectors import (
    FilterSelector,
    JSONPathSelector,
    NameSelector,
    WildcardSelector,
)

from agent.errors import NamedError

MAX_PATH_CHARS = 500
MAX_STEPS = 100_000  # members visited, by all of an agent's paths on one state
MAX_CPU_S = 0.25  # for the work that steps do not count: patterns, and comparing large values


class _Budget:
    def __init__(self) -> None:
        self.steps = MAX_STEPS
        self.until = time.thread_time() + MAX_CPU_S

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0 or time.thread_time() > self.until:
            raise TimeoutError


_budget: ContextVar[_Budget] = ContextVar("budget")


class _MeteredObject(dict[str, Any]):
    def __getitem__(self, key: str) -> Any:
        _budget.get().spend(1)
        return super().__getitem__(key)

    def items(self) -> Any:
        _budget.get().spend(len(self) + 1)
        return super().items()


class _MeteredArray(list[Any]):
    def __getitem__(self, index: Any) -> Any:
        _budget.get().spend(len(self) if isinstance(index, slice) else 1)
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Any]:
        _budget.get().spend(len(self) + 1)
        return super().__iter__()


class _TimedPattern(Match):
    def __init__(self, find: Any) -> None:
        self._find = find

    def __call__(self, string: str, pattern: object) -> bool:
        if not isinstance(string, str) or not isinstance(pattern, str):
            return False
        if regex.search(r"\{\d{3,}|\}\)*\{", pattern):  # these take long just to compile
            raise TimeoutError
        try:
            return bool(self._find(map_re(pattern), string, timeout=MAX_CPU_S))
        except regex.error:
            return False


class _IsSet(expressions.Expression):
    """A path alone as a test. By the RFC it would pass for `false` too, which no author means."""

    def __init__(self, path: expressions.FilterQuery) -> None:
        super().__init__(path.token)
        self.expression = path

    def evaluate(self, context: expressions.FilterContext) -> bool:
        found = self.expression.evaluate(context)
        values = found.values() if isinstance(found, JSONPathNodeList) else [found]
        return any(value is not False and value is not None for value in values)


_LOGICAL = (
    expressions.FilterExpression,
    expressions.LogicalExpression,
    expressions.PrefixExpression,
)
_OPERANDS = ("expression", "left", "right")


def _parts(node: Any, *, nested: bool = True) -> Iterator[Any]:
    """Of a parsed path, itself first. Without `nested`, none from inside a test's own paths."""
    yield node
    children = [getattr(node, name, None) for name in (*_OPERANDS, *["query"] * nested)]
    for name in ("segments", "selectors", "args"):
        children += getattr(node, name, ())
    for child in children:
        yield from () if child is None else _parts(child, nested=nested)


_ENVIRONMENT = JSONPathEnvironment()
_ENVIRONMENT.function_extensions["match"] = _TimedPattern(regex.fullmatch)
_ENVIRONMENT.function_extensions["search"] = _TimedPattern(regex.search)


@functools.lru_cache(1024)
def compile_path(path: str) -> JSONPathQuery:
    """Raises `ValueError` with the cause."""
    if len(path) > MAX_PATH_CHARS:
        raise ValueError(f"a JSONPath may have {MAX_PATH_CHARS} characters at most")
    try:
        query = _ENVIRONMENT.compile(path.strip())
    except (JSONPathError, RecursionError) as error:
        raise ValueError(f"{path!r} is not valid JSONPath: {error}") from None
    for part in [part for part in _parts(query) if isinstance(part, _LOGICAL)]:
        for name in _OPERANDS:
            if isinstance(operand := getattr(part, name, None), expressions.FilterQuery):
                setattr(part, name, _IsSet(operand))
    return query


def compile_test(test: str) -> FilterSelector:
    """What may stand after `?` in a filter. Raises `ValueError` with the cause."""
    try:
        selectors = [s for part in compile_path(f"$[?{test}]").segments for s in part.selectors]
    except ValueError:
        if (as_path := regex.sub(r"(?<![\w.])state\.", "$.", test)) != test:
            raise ValueError(f"this takes JSONPath, not CEL. Write {as_path}") from None
        raise
    if len(selectors) != 1 or not isinstance(selectors[0], FilterSelector):
        raise ValueError(f"{test!r} must be one filter test, such as $.open == true")
    return selectors[0]


def names_in(parsed: JSONPathQuery | FilterSelector) -> list[str]:
    return [part.name for part in _parts(parsed) if isinstance(part, NameSelector)]


def compares_only(test: str) -> bool:
    """Whether it has no function, and looks into no list."""
    _, *parts = _parts(compile_test(test))
    looking = (expressions.FunctionExtension, JSONPathSelector)
    return all(isinstance(each, NameSelector) for each in parts if isinstance(each, looking))


def literals_in(test: str) -> list[Any]:
    parts = _parts(compile_test(test))
    return [part.value for part in parts if isinstance(part, expressions.FilterExpressionLiteral)]


def places_read_by(test: str) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each value. A wildcard, a filter or an index reads all below it."""
    parsed = compile_test(test)
    from_root = [p for p in _parts(parsed) if isinstance(p, expressions.RootFilterQuery)]
    outermost = [p for p in _parts(parsed, nested=False) if isinstance(p, expressions.FilterQuery)]
    for path in (*from_root, *outermost):
        keys = []
        for segment in path.query.segments:
            selector, *others = segment.selectors
            is_child = isinstance(segment, JSONPathChildSegment)
            if others or not (is_child and isinstance(selector, NameSelector)):
                break
            keys.append(selector.name)
        yield tuple(keys)


@functools.lru_cache(1024)
def _without_filters(path: str) -> JSONPathQuery:
    query = _ENVIRONMENT.compile(path.strip())
    for segment in query.segments:
        segment.selectors = tuple(
            WildcardSelector(env=_ENVIRONMENT, token=s.token)
            if isinstance(s, FilterSelector)
            else s
            for s in segment.selectors
        )
    return query


class StateQueries:
    """Queries on one state, which share one budget."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = _metered(state)
        self._budget = _Budget()

    def holds(self, test: str) -> bool:
        context = expressions.FilterContext(env=_ENVIRONMENT, current=self._state, root=self._state)
        return bool(self._run(test, lambda: compile_test(test).expression.evaluate(context)))

    def values(self, path: str, *, filtered: bool = True) -> list[Any]:
        """The scalars selected. Unfiltered, it also gives those that the filters now exclude."""
        query = compile_path(path) if filtered else _without_filters(path)

        def select() -> list[Any]:
            found = (node.value for node in query.finditer(self._state))
            flat = [item for v in found for item in (v if isinstance(v, list) else [v])]
            scalars = (item for item in flat if isinstance(item, str | int | float))
            return list({(type(item) is bool, item): item for item in scalars}.values())

        return list(self._run(path, select))

    def _run(self, source: str, query: Any) -> Any:
        _budget.set(self._budget)
        try:
            return query()
        except TimeoutError:
            raise NamedError(
                "state_too_costly",
                f"{source!r} takes too many steps on this state. Simplify it, or shrink the state.",
            ) from None


def _metered(value: Any) -> Any:
    if isinstance(value, dict):
        return _MeteredObject({key: _metered(child) for key, child in value.items()})
    if isinstance(value, list):
        return _MeteredArray(map(_metered, value))
    return value

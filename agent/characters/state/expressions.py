"""CEL expressions over an action's arguments and the state, at a bounded cost."""

from __future__ import annotations

import functools
import json
import threading
import time
from collections.abc import Sized
from typing import Any

import celpy
from celpy.adapter import CELJSONEncoder, json_to_cel
from celpy.celparser import CELParseError
from celpy.evaluation import Activation, CELEvalError, Evaluator

from agent.errors import NamedError

MAX_EXPRESSION_CHARS = 500
MAX_CPU_S = 0.5
MAX_VALUE_LENGTH = 100_000  # of a text or a list: repeated joining would double it each time
VARIABLES = ("args", "state")

_parsing = threading.Lock()  # the library has one parser


class _Bounded(Evaluator):
    def __init__(self, ast: Any, activation: Activation, until: float) -> None:
        super().__init__(ast, activation)
        self._until = until

    def sub_evaluator(self, ast: Any) -> Evaluator:
        return _Bounded(ast, self.activation, self._until)

    def visit_children(self, tree: Any) -> Any:
        values = super().visit_children(tree)
        is_huge = any(isinstance(each, Sized) and len(each) > MAX_VALUE_LENGTH for each in values)
        if is_huge or time.thread_time() > self._until:
            raise TimeoutError
        return values


@functools.lru_cache(1024)
def compile_expression(expression: str) -> Any:
    """Raises `ValueError` with the cause."""
    if len(expression) > MAX_EXPRESSION_CHARS:
        raise ValueError(f"an expression may have {MAX_EXPRESSION_CHARS} characters at most")
    try:
        with _parsing:
            tree = celpy.Environment().compile(expression)
    except CELParseError as error:
        if "$." in expression:
            as_cel = expression.replace("$.", "state.")
            raise ValueError(f"this takes CEL, not JSONPath. Write {as_cel}") from None
        raise ValueError(f"{expression!r} is not valid CEL, at column {error.column}") from None
    # A macro's variable is its first argument; any other name is most likely a missing `args.`.
    calls = (
        call.children[-1] for call in tree.find_data("member_dot_arg") if len(call.children) > 2
    )
    bound = {name for arguments in calls for name in _names(arguments.children[0])}
    for name in _names(tree) - bound - set(VARIABLES):
        raise ValueError(f"{name!r} is unknown. Write args.{name} or state.{name}")
    return tree


def holds(expression: str, args: dict[str, Any], state: dict[str, Any]) -> bool:
    if not isinstance(value := value_of(expression, args, state), bool):
        raise ValueError("it is neither true nor false")
    return value


def value_of(expression: str, args: dict[str, Any], state: dict[str, Any]) -> Any:
    """As JSON. Raises `ValueError` if it has none here, such as for a key that is missing."""
    given = {"args": json_to_cel(args), "state": json_to_cel(state)}
    evaluator = _Bounded(
        compile_expression(expression), Activation(), time.thread_time() + MAX_CPU_S
    )
    try:
        value = evaluator.evaluate(given)
    except (TimeoutError, RecursionError):
        message = f"{expression!r} takes too long on this state. Simplify it, or shrink the state."
        raise NamedError("state_too_costly", message) from None
    except CELEvalError as error:
        raise ValueError(str(error.args[0])[:200]) from None
    try:
        return json.loads(json.dumps(value, cls=CELJSONEncoder, allow_nan=False))
    except (TypeError, ValueError):
        raise ValueError("its value is not one that JSON can hold") from None


def _names(tree: Any) -> set[str]:
    return {str(name.children[0]) for name in tree.find_data("ident")}

"""The kinds of value that an agent file is made of."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from agent.characters.state.effects import expression_in
from agent.characters.state.expressions import compile_expression
from agent.characters.state.jsonpath import compile_test
from agent.characters.state.values import Json

Name = Annotated[str, StringConstraints(pattern=r"^[\w][\w .'’-]*$", max_length=64)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _is_a_test(test: str) -> str:
    compile_test(test)
    return test


def _is_a_value(value: Any) -> Any:
    if (expression := expression_in(value)) is not None:
        compile_expression(expression)
    return value


# One, or several that are used in turn.
Lines = Annotated[
    tuple[Line, ...],
    Field(min_length=1, max_length=32),
    BeforeValidator(listed, json_schema_input_type=Line | list[Line]),
]
Test = Annotated[str, AfterValidator(_is_a_test)]
DottedPath = Annotated[str, StringConstraints(pattern=r"^[^.$\[]+(\.[^.\[]+)*$", max_length=200)]
Sets = Annotated[
    dict[DottedPath, Annotated[Json, AfterValidator(_is_a_value)]], Field(max_length=32)
]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_absent(cls, given: Any) -> Any:
        """In YAML, a key with nothing after it is null."""
        if given is None:
            return {}
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}

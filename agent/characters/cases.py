"""Test cases for an agent: what is said, and the action that must follow."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from agent.characters.loader import read_document, read_text
from agent.characters.state import JsonObject
from agent.errors import NamedError, describe


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Expected(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    args: JsonObject = {}


class Case(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    text: Annotated[list[str], BeforeValidator(_listed)] = []  # several make a conversation
    audio: Annotated[list[Path], BeforeValidator(_listed)] = []
    character: str | None = None
    state: JsonObject = {}  # a patch on the agent's own
    action: str | None = None  # None: nothing may happen
    args: JsonObject = {}
    actions: list[Expected] = []  # in place of those two: all of the conversation's, in order

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.text) == bool(self.audio):
            raise ValueError("a case needs either text or audio")
        if self.args and not self.action:
            raise ValueError("args need an action")
        if self.action and self.actions:
            raise ValueError("give action or actions, not both")
        return self

    @property
    def expected(self) -> list[tuple[str, dict[str, Any]]]:
        return (
            [(self.action, self.args)]
            if self.action
            else [(each.name, each.args) for each in self.actions]
        )


def load_cases(path: Path) -> list[Case]:
    """A YAML or JSON list, or JSON Lines. Audio paths are relative to the file."""
    try:
        rows = _lines(path) if path.suffix.lower() == ".jsonl" else read_document(path)
        if not isinstance(rows, list) or not rows:
            raise ValueError("it must hold a list of cases")
        return [_case(row, number, path.parent) for number, row in enumerate(rows, 1)]
    except ValueError as error:
        raise NamedError("invalid_cases", f"{path}: {error}") from None


def _lines(path: Path) -> list[Any]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            rows += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON: {error.msg}") from None
    return rows


def _case(row: Any, number: int, folder: Path) -> Case:
    try:
        case = Case.model_validate(row)
    except ValidationError as error:
        raise ValueError(f"case {number}: {describe(error)}") from None
    return case.model_copy(update={"audio": [folder / file for file in case.audio]})

"""Test cases for an agent: what is said, and what must follow."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

import regex
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from agent.characters.files.loader import read_document, read_text
from agent.characters.files.parts import listed
from agent.characters.state.values import JsonObject, as_text
from agent.errors import NamedError, describe
from agent.text.languages import UNSPACED


class Expected(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    args: JsonObject = {}


class Said(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    text: str
    character: str | None = None


class Case(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    text: Annotated[list[str], BeforeValidator(listed)] = []  # several make a conversation
    audio: Annotated[list[Path], BeforeValidator(listed)] = []
    continues: bool = False  # the call of the case before
    character: str | None = None
    state: JsonObject = {}  # a patch on the agent's own
    said: list[Said] = []  # by the characters, before the turns
    patches: list[JsonObject] = []  # with which the game answers each action and undo, in order
    action: str | None = None  # None: nothing may happen
    args: JsonObject = {}
    actions: list[Expected] = []  # in place of those two: all of the conversation's, in order
    undone: int | None = Field(None, ge=0)  # how many actions are taken back
    topics: Annotated[list[str], BeforeValidator(listed)] | None = None  # all, in order
    state_after: JsonObject = {}  # a part of it. Null stands for a key that is absent
    says: Annotated[list[str], BeforeValidator(listed)] = []  # words of the last reply
    never_says: Annotated[list[str], BeforeValidator(listed)] = []  # of any reply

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

    def faults_in(self, replies: list[str]) -> list[str]:
        absent = [words for words in self.says if not _has("".join(replies[-1:]), words)]
        present = [w for w in self.never_says if any(_has(reply, w) for reply in replies)]
        return [*(f"{w!r} was not said" for w in absent), *(f"{w!r} was said" for w in present)]


def differences(wanted: Any, state: Any, path: str = "") -> Iterator[str]:
    if isinstance(wanted, dict) and wanted:
        for key, value in wanted.items():
            found = state.get(key) if isinstance(state, dict) else None
            yield from differences(value, found, f"{path}.{key}".lstrip("."))
    elif path and wanted != state:
        yield f"{path} is {as_text(state)}, not {as_text(wanted)}"


def _has(reply: str, words: str) -> bool:
    """Whole words in a row, whatever their case and punctuation. A `|` separates alternatives."""

    def spaced(text: str) -> str:
        return " ".join(
            ["", *regex.findall(rf"[{UNSPACED}]|[^\W{UNSPACED}]+", text.casefold()), ""]
        )

    return any(spaced(each) in spaced(reply) for each in words.split("|") if each.strip())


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

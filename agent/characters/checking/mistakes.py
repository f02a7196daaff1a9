"""Every mistake in agent and case files, each with its line and a hint."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.characters.checking.cases import Case
from agent.characters.checking.references import Finding, guess, loose_ends
from agent.characters.files import definition
from agent.characters.files.library import SUFFIXES, LoreFiles, load_agent
from agent.characters.files.loader import JSON_HINT, Unreadable, line_of, read_document, read_text
from agent.characters.rules.moves import Rules
from agent.errors import NamedError

MODELS: tuple[type[BaseModel], ...] = (
    definition.AgentDefinition, definition.ActionDefinition, definition.Source, definition.Rule,
    definition.Sample, definition.VoiceDescription, Case,
)  # fmt: skip
HINTS = {
    "missing": "Add it",
    "string_type": "Put it in quotes",
    "list_type": "Write it as [one, two], or each on a line that starts with -",
    "dict_type": "Write it as `key: value` lines, indented below it",
    "model_type": "Write it as `key: value` lines, indented below it",
    "bool_parsing": "Write true or false",
    "string_pattern_mismatch": "Use letters, digits, spaces, - and _",
    "string_too_long": "Shorten it",
    "too_long": "Remove some",
}
GENERAL_HINT = "docs/agents.md describes each key"


@dataclass(frozen=True)
class Mistake:
    file: Path
    line: int
    cause: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause.rstrip('.')}. {self.hint or GENERAL_HINT}."


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in sorted(path.glob("[!.]*")) if not file.stem.endswith(".schema"))
    return [file for file in files if file.suffix.lower() in (*SUFFIXES, ".jsonl")]


def mistakes_in(file: Path, voices: Collection[str] = ()) -> list[Mistake]:
    """Voices are checked only if the server's are known."""
    try:
        if file.suffix.lower() == ".jsonl":
            return list(_in_lines(file))
        document = read_document(file)
    except Unreadable as error:
        return [Mistake(file, error.line, error.cause, error.hint)]
    except ValueError as error:
        return [Mistake(file, 1, str(error), "Check the file's name and size")]
    found: list[Finding] = []
    if isinstance(document, list):
        agent = _agent_beside(file)
        for number, row in enumerate(document):
            found += [((number, *at), why, hint) for at, why, hint in _in_case(row, file, agent)]
    elif file.stem.endswith(".cases"):
        found = [((), "it must hold a list of cases", "Start each case with -")]
    else:
        found = list(_in_agent(document, file, voices))
    mistakes = (Mistake(file, line_of(file, place), why, hint) for place, why, hint in found)
    return sorted(mistakes, key=lambda mistake: mistake.line)


def _in_agent(document: Any, file: Path, voices: Collection[str]) -> Iterator[Finding]:
    try:
        agent = definition.AgentDefinition.model_validate(document, context=LoreFiles(file.parent))
        for character in agent.members.values():
            Rules(character).moves(agent.first_state)
        yield from loose_ends(agent, voices)
    except ValidationError as error:
        yield from _described(error)
    except NamedError as error:
        yield ("state",), error.message, "Narrow the path, or the state"


def languages_in(file: Path) -> set[str]:
    """That a sound agent file declares."""
    try:
        return load_agent(file).languages
    except NamedError:
        return set()


def _in_lines(file: Path) -> Iterator[Mistake]:
    agent = _agent_beside(file)
    for number, line in enumerate(read_text(file).split("\n"), 1):
        try:
            found = _in_case(json.loads(line), file, agent) if line.strip() else ()
            yield from (Mistake(file, number, cause, hint) for _, cause, hint in found)
        except json.JSONDecodeError as error:
            yield Mistake(file, number, error.msg, JSON_HINT)


def _in_case(row: Any, file: Path, agent: definition.AgentDefinition | None) -> Iterator[Finding]:
    try:
        case = Case.model_validate(row)
    except ValidationError as error:
        yield from _described(error)
        return
    for audio in case.audio:
        if not (file.parent / audio).is_file():
            yield ("audio",), f"{audio} does not exist", "Its path starts at this file's folder"
    if agent:
        actions = {name for member in agent.members.values() for name in member.actions}
        for name in (name for name, _ in case.expected if name not in actions):
            yield ("action", "actions"), f"the agent has no action {name!r}", guess(name, actions)
        if case.character and case.character not in agent.characters:
            hint = guess(case.character, set(agent.characters))
            yield ("character",), f"the agent has no character {case.character!r}", hint


def _agent_beside(cases: Path) -> definition.AgentDefinition | None:
    for suffix in SUFFIXES:
        if (file := cases.with_name(cases.stem.removesuffix(".cases") + suffix)) != cases:
            try:
                return load_agent(file)
            except NamedError:
                continue
    return None


def _described(error: ValidationError) -> Iterator[Finding]:
    for problem in error.errors():
        place, cause = problem["loc"], problem["msg"].removeprefix("Value error, ")
        hint = HINTS.get(problem["type"], "")
        if problem["type"] == "extra_forbidden":
            keys = {name for model in MODELS for name in model.model_fields}
            is_elsewhere = place[-1] in keys
            cause = "unknown field"
            hint = "Check its indentation" if is_elsewhere else guess(str(place[-1]), keys)
        yield place, ": ".join(filter(None, [".".join(map(str, place)), cause])), hint

"""Every mistake in agent and case files, each with its line and a hint."""

from __future__ import annotations

import copy
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from agent.characters.checking.cases import Case
from agent.characters.checking.references import NOTE, Finding, guess, loose_ends
from agent.characters.files.definition import AgentDefinition
from agent.characters.files.library import SUFFIXES, LoreFiles, load_agent
from agent.characters.files.loader import JSON_HINT, Unreadable, line_of, read_document, read_text
from agent.characters.files.parts import Part
from agent.characters.rules.moves import Rules
from agent.errors import NamedError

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
MAX_ROUNDS = 10
NEEDED = {"instructions", "characters", "parameters", "answers", "say", "text", "file"}


@dataclass(frozen=True)
class Mistake:
    file: Path
    line: int
    cause: str
    hint: str = ""

    @property
    def is_note(self) -> bool:
        return self.cause.startswith(NOTE)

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
    """What is faulty is left out and the rest tried again, so no mistake hides behind another."""
    document, removed = copy.deepcopy(document), list[tuple[Any, ...]]()
    for _ in range(MAX_ROUNDS):
        try:
            agent = AgentDefinition.model_validate(document, context=LoreFiles(file.parent))
        except ValidationError as error:
            found = list(_described(error, AgentDefinition))
            yield from (each for each in found if not _follows_from(each[0], removed))
            places = sorted({tuple(place) for place, _, _ in found}, key=str, reverse=True)
            removed += filter(None, [_remove(document, place) for place in places])
            if () in places:
                return
            continue
        try:
            for character in agent.members.values():
                Rules(character).moves(agent.first_state)
            yield from loose_ends(agent, voices, is_whole=not removed)
        except NamedError as error:
            yield ("state",), error.message, "Narrow the path, or the state"
        return


def _follows_from(place: Sequence[Any], removed: Sequence[tuple[Any, ...]]) -> bool:
    """A key is missed once it is gone, and so may be all that held it."""
    own = (each for each in removed if each[-1] in NEEDED or tuple(place) == each)
    return any(each[: len(place)] == tuple(place) for each in own)


def _remove(document: Any, place: tuple[Any, ...]) -> tuple[Any, ...]:
    """The last key on the way to the place. Returns where that was."""
    holder, found = None, tuple[Any, ...]()
    for depth, step in enumerate(place, 1):
        if isinstance(document, dict) and step in document:
            holder, found = document, place[:depth]
        elif not (isinstance(document, list) and isinstance(step, int)):
            break
        document = document[step]
    if holder is not None:
        del holder[found[-1]]
    return found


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


def _in_case(row: Any, file: Path, agent: AgentDefinition | None) -> Iterator[Finding]:
    try:
        case = Case.model_validate(row)
    except ValidationError as error:
        yield from _described(error, Case)
        return
    for audio in case.audio:
        if not (file.parent / audio).is_file():
            yield ("audio",), f"{audio} does not exist", "Its path starts at this file's folder"
    if agent:
        actions = {name for member in agent.members.values() for name in member.actions}
        topics = {name for member in agent.members.values() for name in member.topics}
        for name in (name for name in case.topics or () if name not in topics):
            yield ("topics",), f"the agent has no topic {name!r}", guess(name, topics)
        for name in (name for name, _ in case.expected if name not in actions):
            yield ("action", "actions"), f"the agent has no action {name!r}", guess(name, actions)
        if case.character and case.character not in agent.characters:
            hint = guess(case.character, set(agent.characters))
            yield ("character",), f"the agent has no character {case.character!r}", hint


def _agent_beside(cases: Path) -> AgentDefinition | None:
    for suffix in SUFFIXES:
        if (file := cases.with_name(cases.stem.removesuffix(".cases") + suffix)) != cases:
            try:
                return load_agent(file)
            except NamedError:
                continue
    return None


def _described(error: ValidationError, model: type[BaseModel]) -> Iterator[Finding]:
    for problem in error.errors():
        place, cause = problem["loc"], problem["msg"].removeprefix("Value error, ")
        hint = HINTS.get(problem["type"], "")
        if problem["type"] == "extra_forbidden":
            near = guess(str(place[-1]), _model_at(model, place[:-1]).model_fields)
            is_elsewhere = any(place[-1] in each.model_fields for each in Part.__subclasses__())
            cause = "unknown field"
            hint = "It belongs elsewhere. Check its indentation" if is_elsewhere else near
        yield place, ": ".join(filter(None, [".".join(map(str, place)), cause])), hint


def _model_at(model: type[BaseModel], place: Sequence[Any]) -> type[BaseModel]:
    steps = iter(place)
    for step in (each for each in steps if each in model.model_fields):
        annotation = model.model_fields[step].annotation
        inner = (each for each in (annotation, *get_args(annotation)) if isinstance(each, type))
        model = next((each for each in inner if issubclass(each, BaseModel)), model)
        if model is not annotation:
            next(steps, None)  # its name or its position
    return model

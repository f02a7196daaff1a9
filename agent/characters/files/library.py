"""The agents that a session can ask for by name."""

from __future__ import annotations

import logging
import os
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent.characters.files.definition import AgentDefinition, parse_agent
from agent.characters.files.loader import read_document, read_text
from agent.errors import NamedError

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).parents[1] / "bundled"
BUNDLED_DEFAULT = "tavern"
SUFFIXES = (".yaml", ".yml", ".json")
NOT_AGENTS = (".cases", ".schema")
LORE_SUFFIXES = (".md", ".markdown", ".txt")

Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class LoadedAgent:
    name: str | None  # None for an inline agent
    agent: AgentDefinition
    notice: str | None = None

    @property
    def key(self) -> str:
        """Of calls that talk to the same agent."""
        return self.name or f"inline:{hash((self.agent.instructions, *self.agent.actions))}"


class LoreFiles:
    """Reads the files that an agent names, and notes how each stood."""

    def __init__(self, folder: Path) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self._folder = folder

    def __call__(self, name: str) -> str:
        path = self._folder / name.replace("\\", "/")
        if not Path(os.path.realpath(path)).is_relative_to(self._folder.resolve()):
            raise ValueError(f"{name} is outside the agents' folder")
        if path.suffix.lower() not in LORE_SUFFIXES:
            raise ValueError(f"{name} must be Markdown or text: {', '.join(LORE_SUFFIXES)}")
        self.stamps[path] = _stamp(path)
        try:
            return read_text(path)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None


def load_agent(
    path: Path, source: str | None = None, lore: LoreFiles | None = None
) -> AgentDefinition:
    try:
        return parse_agent(read_document(path), source or str(path), lore or LoreFiles(path.parent))
    except ValueError as error:
        raise NamedError("invalid_agent", f"{source or path}: {error}") from None


def inline_start(path: Path) -> tuple[dict[str, Any], AgentDefinition]:
    """Of a file with a definition, or with the `agent` and `state` of a `session.start`."""
    try:
        document = read_document(path)
    except ValueError as error:
        raise NamedError("invalid_agent", f"{path}: {error}") from None
    start = document if isinstance(document, dict) and "agent" in document else {"agent": document}
    parsed, written = parse_agent(start["agent"], str(path), LoreFiles(path.parent)), start["agent"]
    parts = [(written["characters"][name], part) for name, part in parsed.characters.items()]
    for given, part in [(written, parsed), *parts]:
        if part.knowledge:  # an inline agent may not name files
            sources = (each.model_dump(mode="json", exclude={"file"}) for each in part.knowledge)
            given["knowledge"] = list(sources)
    return start, parsed


class AgentLibrary:
    """The bundled agents, and over them a folder's. Each is named after its file.

    A file that has changed is read again when a call asks for it. If the edit is faulty, the last
    good version stays in use, and the call is told.
    """

    def __init__(self, folder: Path | None = None, default: str | None = None) -> None:
        self._folders = [BUNDLED, *filter(None, [folder])]
        self._loaded: dict[Path, tuple[dict[Path, Stamp], LoadedAgent]] = {}
        self.default = default or ("default" if "default" in self._files() else BUNDLED_DEFAULT)
        failures = []
        for name in self._files():
            try:
                self.get(name)
            except NamedError as error:  # it is logged, and so will the others be
                failures.append(error)
        if failures:
            failures[0].add_note(f"`antiphon check {folder}` lists every mistake.")
            raise failures[0]
        self.get(None)

    def get(self, name: str | None) -> LoadedAgent:
        files = self._files()
        name = name or self.default
        if name not in files:
            names = ", ".join(sorted(files))
            raise NamedError("unknown_agent", f"There is no agent {name!r}. Use one of: {names}.")
        path = files[name]
        stamps, loaded = self._loaded.get(path, ({}, None))
        if loaded is None or any(_stamp(file) != stamp for file, stamp in stamps.items()):
            stamps, lore = {path: _stamp(path)}, LoreFiles(path.parent)
            try:
                loaded = LoadedAgent(name, load_agent(path, path.name, lore))
            except NamedError as cause:
                error = _without_secrets(cause, path)
                log.error("%s", error.for_operator)
                if loaded is None:
                    raise error from None
                loaded = replace(loaded, notice=f"Its last good version is in use. {error}")
            self._loaded[path] = (stamps | lore.stamps, loaded)
        return loaded

    @property
    def agents(self) -> list[AgentDefinition]:
        """The default one first."""
        loaded = (each for _, each in self._loaded.values())
        return [each.agent for each in sorted(loaded, key=lambda each: each.name != self.default)]

    def _files(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for path in (path for folder in self._folders for path in sorted(folder.glob("[!.]*"))):
            # macOS stores the accents of a file's name apart from their letters.
            name = unicodedata.normalize("NFC", path.stem)
            if path.suffix.lower() in SUFFIXES and path.is_file() and not name.endswith(NOT_AGENTS):
                if name in files and files[name].parent == path.parent:
                    raise NamedError("invalid_agent", f"{path.name}: another file has this name.")
                files[name] = path
        return files


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _without_secrets(error: NamedError, path: Path) -> NamedError:
    """A parser's message may quote the file, so only the operator gets it."""
    try:
        if not re.search(r"(?s)knowledge.*when", read_text(path)):
            return error
    except ValueError:
        return error
    plain = NamedError(error.code, f"{path.name} has a mistake. The server's log says which.")
    plain.add_note(error.message)
    return plain

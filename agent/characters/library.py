"""The agents that a session can ask for by name."""

from __future__ import annotations

import logging
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from agent.characters.definition import AgentDefinition, parse_agent
from agent.characters.loader import read_document
from agent.errors import NamedError

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent / "bundled"
BUNDLED_DEFAULT = "tavern"
SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class LoadedAgent:
    name: str | None  # None for an inline agent
    agent: AgentDefinition
    notice: str | None = None


def load_agent(path: Path, source: str | None = None) -> AgentDefinition:
    try:
        return parse_agent(read_document(path), source or str(path))
    except ValueError as error:
        raise NamedError("invalid_agent", f"{source or path}: {error}") from None


class AgentLibrary:
    """The bundled agents, and over them a folder's. Each is named after its file.

    A file that has changed is read again when a call asks for it. If the edit is faulty, the last
    good version stays in use, and the call is told.
    """

    def __init__(self, folder: Path | None = None, default: str | None = None) -> None:
        self._folders = [BUNDLED, *filter(None, [folder])]
        self._loaded: dict[Path, tuple[tuple[int, int], LoadedAgent]] = {}
        self.default = default or ("default" if "default" in self._files() else BUNDLED_DEFAULT)
        for name in self._files():
            self.get(name)
        self.get(None)

    def get(self, name: str | None) -> LoadedAgent:
        files = self._files()
        name = name or self.default
        if name not in files:
            names = ", ".join(sorted(files))
            raise NamedError("unknown_agent", f"There is no agent {name!r}. Use one of: {names}.")
        path = files[name]
        status = path.stat()
        stamp = (status.st_mtime_ns, status.st_size)
        known, loaded = self._loaded.get(path, (None, None))
        if loaded is None or known != stamp:
            try:
                loaded = LoadedAgent(name, load_agent(path, path.name))
            except NamedError as error:
                if loaded is None:
                    raise
                loaded = replace(loaded, notice=f"Its last good version is in use. {error}")
                log.error("%s", loaded.notice)
            self._loaded[path] = (stamp, loaded)
        return loaded

    def _files(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for path in (path for folder in self._folders for path in sorted(folder.glob("[!.]*"))):
            # macOS stores the accents of a file's name apart from their letters.
            name = unicodedata.normalize("NFC", path.stem)
            if path.suffix.lower() in SUFFIXES and path.is_file() and not name.endswith(".cases"):
                if name in files and files[name].parent == path.parent:
                    raise NamedError("invalid_agent", f"{path.name}: another file has this name.")
                files[name] = path
        return files

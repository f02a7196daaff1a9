"""`antiphon new`: the files of an agent to start from."""

from __future__ import annotations

import json
import re
from pathlib import Path
from string import Template
from typing import Any

from agent.characters.files.definition import AgentDefinition
from agent.errors import NamedError

TEMPLATES = Path(__file__).with_name("template")
SCHEMA_FILE = "agent.schema.json"


def agent_schema() -> dict[str, Any]:
    schema = AgentDefinition.model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def create(name: str, folder: Path) -> list[Path]:
    """The schema is renewed. No other file is ever overwritten."""
    folder, name = (folder / name).parent, Path(name).name.removesuffix(".yaml")
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise NamedError("invalid_agent", f"{name!r} is no name. Use letters, digits, - and _.")
    values = {"name": name, "title": re.sub("[_-]", " ", name).title()}
    files = {
        folder / f"{name}{ending}": Template(
            (TEMPLATES / f"agent{ending}").read_text(encoding="utf-8")
        ).safe_substitute(values)
        for ending in (".yaml", ".md", ".cases.yaml")
    }
    if taken := [path for path in files if path.exists()]:
        raise NamedError("invalid_agent", f"{taken[0]} exists already. Nothing was written.")
    files[folder / SCHEMA_FILE] = json.dumps(agent_schema(), indent=2) + "\n"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise NamedError("invalid_agent", f"Cannot write to {folder}: {error.strerror}.") from None
    return list(files)

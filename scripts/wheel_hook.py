"""Builds the wheel with `agent`, `sessions` and `web` inside `antiphon`, clear of users' names."""

import re
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ("agent", "sessions", "web", "clients/js")
OWN_IMPORT = re.compile(rb"^( *from )(?=(?:agent|sessions|web)[. ])", re.MULTILINE)


class NestPackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        self._copies = tempfile.TemporaryDirectory()
        for package in ("antiphon", *PACKAGES):
            if not Path(self.root, package).is_dir():
                raise FileNotFoundError(f"{package} is missing from the source.")
            for file in Path(self.root, package).rglob("*"):
                if file.is_file() and "__pycache__" not in file.parts:
                    name = Path(
                        "antiphon" if package in PACKAGES else "", file.relative_to(self.root)
                    )
                    copy, data = Path(self._copies.name, name), file.read_bytes()
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(
                        OWN_IMPORT.sub(rb"\1antiphon.", data) if file.suffix == ".py" else data
                    )
                    build_data["force_include"][str(copy)] = name.as_posix()

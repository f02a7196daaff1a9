"""Weights that their makers publish inside a Python package, taken without installing it.

Installing those packages would bring torch and hundreds of megabytes that nothing here uses.
"""

from __future__ import annotations

import hashlib
import importlib.metadata
import logging
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.engines.hub import made_once
from agent.errors import NamedError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PackagedFile:
    package: str
    version: str
    name: str
    sha256: str

    def fetch(self, cache_dir: Path) -> Path:
        path = cache_dir / "packaged" / f"{self.sha256[:16]}-{Path(self.name).name}"
        return made_once(path, lambda partial: partial.write_bytes(self._read()))

    def _read(self) -> bytes:
        with suppress(importlib.metadata.PackageNotFoundError, OSError):
            installed = importlib.metadata.distribution(self.package).locate_file(self.name)
            if self._is_it(data := Path(str(installed)).read_bytes()):
                return data
        if not self._is_it(data := self._download()):
            raise NamedError(
                "model_unavailable",
                f"{self.name} in {self.package} {self.version} has the wrong checksum. "
                "Check pip's index settings.",
            )
        return data

    def _is_it(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def _download(self) -> bytes:
        """Through pip, which knows the user's index, proxy and certificates."""
        wanted = f"{self.package}=={self.version}"
        log.info("Downloading %s from %s", Path(self.name).name, wanted)
        options = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
        with tempfile.TemporaryDirectory() as folder:
            command = [
                sys.executable,
                "-P",
                "-m",
                "pip",
                "download",
                *options,
                "-d",
                folder,
                wanted,
            ]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode:
                cause = result.stderr.strip().rpartition("\n")[2]
                raise NamedError(
                    "model_unavailable", f"Could not download {wanted}. Check the network. {cause}"
                )
            with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                return wheel.read(self.name)

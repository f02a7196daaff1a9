"""The states of prompts that every call shares, on disk, so that they outlive the process."""

from __future__ import annotations

import hashlib
import logging
import os
from pathlib import Path

import numpy as np

from agent.engines.hub import made_once
from agent.engines.llm.llama_cpp.state import SavedState, Tokens

log = logging.getLogger(__name__)

MAX_BYTES = 2 << 30  # of all models together


class KeptHeads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.tokens: dict[Path, Tokens] = {path: np.load(path) for path in folder.glob("*.npy")}

    def keep(self, state: SavedState) -> None:
        """The files that were used longest ago make room."""
        name = hashlib.sha256(np.asarray(state.tokens).tobytes()).hexdigest()[:32]

        def write(partial: Path) -> None:
            with partial.open("wb") as file:
                np.save(file, state.tokens)
                np.save(file, state.data)

        try:
            # The tokens spell an agent's instructions.
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.tokens[made_once(self._folder / f"{name}.npy", write)] = state.tokens
            room = MAX_BYTES
            for file in sorted(self._folder.parent.glob("*/*.npy"), key=_age):
                if (room := room - file.stat().st_size) < 0:
                    file.unlink()
                    Path(f"{file}.lock").unlink(missing_ok=True)
        except OSError as error:
            log.warning("A prompt could not be kept for the next start: %s", error)
        self.tokens = {path: tokens for path, tokens in self.tokens.items() if path.exists()}

    def load(self, path: Path) -> SavedState | None:
        """None if another process has deleted it to make room."""
        try:
            os.utime(path)
            with path.open("rb") as file:
                return SavedState(np.load(file), np.load(file))
        except OSError:
            return None


def _age(path: Path) -> float:
    return -path.stat().st_mtime

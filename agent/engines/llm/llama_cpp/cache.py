"""A llama.cpp context's one KV cache, shared by many conversations."""

from __future__ import annotations

import ctypes
import hashlib
import logging
import os
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from agent.engines.hub import made_once

log = logging.getLogger(__name__)

SEQUENCE = llama_cpp.llama_seq_id(0)
NEARLY_SAME_TOKENS = 100
WORTH_RESTORING_TOKENS = 4
MAX_KEPT_BYTES = 2 << 30

State = NDArray[np.uint8]


class PrefixCache:
    """Sets a conversation's cache aside when another takes the model, within a memory limit.

    Prompts that every call shares are kept in `folder`, and outlive the process.
    """

    def __init__(self, llama: llama_cpp.Llama, max_bytes: int, folder: Path) -> None:
        self._llama = llama
        self._max_bytes = max_bytes
        self._folder = folder
        self._owner = ""
        self._saved: OrderedDict[str, tuple[list[int], State]] = OrderedDict()
        self._kept = {path: np.load(path).tolist() for path in folder.glob("*.npy")}

    def reuse(self, owner: str, prompt: Sequence[int]) -> int:
        """Leave the longest known prefix of the prompt in the model, and return its length."""
        own = _shared(self._tokens(), prompt)
        if owner == self._owner and len(prompt) - own < WORTH_RESTORING_TOKENS:  # as for each token
            self._cut_to(own)
            return self._llama.n_tokens
        # Another owner's may serve better: calls to one agent open alike.
        known: list[tuple[list[int], State | Path]] = [*self._saved.values()]
        known += [(tokens, path) for path, tokens in self._kept.items()]
        best = max(known, key=lambda each: _shared(each[0], prompt), default=None)
        if owner != self._owner:
            self._saved.pop(owner, None)
            self._set_aside()
            self._owner = owner
        if best and _shared(best[0], prompt) >= own + WORTH_RESTORING_TOKENS:
            self._restore(*best)
        self._cut_to(_shared(self._tokens(), prompt))
        return self._llama.n_tokens

    def has(self, owner: str, prompt: list[int]) -> bool:
        """Whether it has all been read. To swap it in and see would take a token's time."""
        own = self._tokens() if owner == self._owner else self._saved.get(owner, ([],))[0]
        return own[: len(prompt)] == prompt or self.is_kept(prompt)

    def is_kept(self, prompt: list[int]) -> bool:
        return any(tokens[: len(prompt)] == prompt for tokens in self._kept.values())

    def keep(self) -> None:
        """What is in the model now. The oldest files make room."""
        tokens = self._tokens()
        path = self._folder / f"{hashlib.sha256(str(tokens).encode()).hexdigest()[:32]}.npy"

        def write(partial: Path) -> None:
            with partial.open("wb") as file:
                np.save(file, tokens)
                np.save(file, self._state())

        try:
            self._kept[made_once(path, write)] = tokens
            room = MAX_KEPT_BYTES
            for file in sorted(self._folder.parent.glob("*/*.npy"), key=_age):
                if (room := room - file.stat().st_size) < 0:
                    file.unlink()
        except OSError as error:
            log.warning("A prompt could not be kept for the next start: %s", error)

    def _tokens(self) -> list[int]:
        tokens: list[int] = self._llama.input_ids[: self._llama.n_tokens].tolist()
        return tokens

    def _cut_to(self, length: int) -> None:
        memory = llama_cpp.llama_get_memory(self._llama.ctx)
        assert memory is not None
        if not llama_cpp.llama_memory_seq_rm(memory, SEQUENCE, length, -1):
            llama_cpp.llama_memory_clear(memory, False)  # recurrent layers cannot rewind
            length = 0
        self._llama.n_tokens = length

    def _state(self) -> State:
        state = np.empty(llama_cpp.llama_state_seq_get_size(self._llama.ctx, SEQUENCE), np.uint8)
        llama_cpp.llama_state_seq_get_data(self._llama.ctx, _pointer(state), len(state), SEQUENCE)
        return state

    def _set_aside(self) -> None:
        size, tokens = llama_cpp.llama_state_seq_get_size(self._llama.ctx, SEQUENCE), self._tokens()
        if not tokens or size > self._max_bytes or self.is_kept(tokens):
            return
        while size + sum(len(state) for _, state in self._saved.values()) > self._max_bytes:
            # The oldest goes, unless one is nearly the same as this and so costs little to lose.
            alike = (
                owner
                for owner, (saved, _) in self._saved.items()
                if len(saved) - _shared(saved, tokens) <= NEARLY_SAME_TOKENS
            )
            del self._saved[next(alike, next(iter(self._saved)))]
        self._saved[self._owner] = (tokens, self._state())

    def _restore(self, tokens: list[int], saved: State | Path) -> None:
        state = self._load(saved) if isinstance(saved, Path) else saved
        if state is None:
            return
        self._cut_to(0)
        context = self._llama.ctx
        if llama_cpp.llama_state_seq_set_data(context, _pointer(state), len(state), SEQUENCE):
            self._llama.input_ids[: len(tokens)] = tokens
            self._llama.n_tokens = len(tokens)

    def _load(self, path: Path) -> State | None:
        try:
            os.utime(path)  # those in use are the last to make room
            with path.open("rb") as file:
                np.load(file)  # its tokens
                return np.asarray(np.load(file))
        except OSError:  # it was deleted to make room
            del self._kept[path]
            return None


def _age(path: Path) -> float:
    return -path.stat().st_mtime


def _pointer(state: State) -> ctypes.Array[ctypes.c_uint8]:
    return np.ctypeslib.as_ctypes(state)


def _shared(cached: Sequence[int], prompt: Sequence[int]) -> int:
    length = min(len(cached), len(prompt))
    differs = np.not_equal(cached[:length], prompt[:length])
    return int(differs.argmax()) if differs.any() else length

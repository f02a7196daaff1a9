"""A llama.cpp context's one KV cache, shared by many conversations."""

from __future__ import annotations

import ctypes
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

import llama_cpp

SEQUENCE = llama_cpp.llama_seq_id(0)
NEARLY_SAME_TOKENS = 100


@dataclass(frozen=True)
class _Saved:
    tokens: list[int]
    data: ctypes.Array[ctypes.c_uint8]


class PrefixCache:
    """Sets a conversation's cache aside when another takes the model, within a memory limit."""

    def __init__(self, llama: llama_cpp.Llama, max_bytes: int) -> None:
        self._llama = llama
        self._max_bytes = max_bytes
        self._owner = ""
        self._saved: OrderedDict[str, _Saved] = OrderedDict()

    def reuse(self, owner: str, prompt: Sequence[int]) -> int:
        """Leave the longest known prefix of the prompt in the model, and return its length."""
        if owner != self._owner:
            # Another owner's may serve better: calls to one agent open alike.
            best = max(
                self._saved.values(), key=lambda each: _shared(each.tokens, prompt), default=None
            )
            self._saved.pop(owner, None)
            self._set_aside()
            self._owner = owner
            if best and _shared(best.tokens, prompt) > _shared(self._tokens(), prompt):
                self._restore(best)
        self._cut_to(_shared(self._tokens(), prompt))
        return self._llama.n_tokens

    def _tokens(self) -> list[int]:
        return [int(token) for token in self._llama.input_ids[: self._llama.n_tokens]]

    def _cut_to(self, length: int) -> None:
        memory = llama_cpp.llama_get_memory(self._llama.ctx)
        assert memory is not None
        if not llama_cpp.llama_memory_seq_rm(memory, SEQUENCE, length, -1):
            llama_cpp.llama_memory_clear(memory, False)  # recurrent layers cannot rewind
            length = 0
        self._llama.n_tokens = length

    def _set_aside(self) -> None:
        size = llama_cpp.llama_state_seq_get_size(self._llama.ctx, SEQUENCE)
        if not self._llama.n_tokens or size > self._max_bytes:
            return
        tokens = self._tokens()
        while size + sum(len(saved.data) for saved in self._saved.values()) > self._max_bytes:
            # The oldest goes, unless one is nearly the same as this and so costs little to lose.
            alike = (
                owner
                for owner, saved in self._saved.items()
                if len(saved.tokens) - _shared(saved.tokens, tokens) <= NEARLY_SAME_TOKENS
            )
            del self._saved[next(alike, next(iter(self._saved)))]
        data = (ctypes.c_uint8 * size)()
        llama_cpp.llama_state_seq_get_data(self._llama.ctx, data, size, SEQUENCE)
        self._saved[self._owner] = _Saved(tokens, data)

    def _restore(self, saved: _Saved) -> None:
        self._cut_to(0)
        context = self._llama.ctx
        if llama_cpp.llama_state_seq_set_data(context, saved.data, len(saved.data), SEQUENCE):
            self._llama.input_ids[: len(saved.tokens)] = saved.tokens
            self._llama.n_tokens = len(saved.tokens)


def _shared(cached: Sequence[int], prompt: Sequence[int]) -> int:
    return int(llama_cpp.Llama.longest_token_prefix(cached, prompt))

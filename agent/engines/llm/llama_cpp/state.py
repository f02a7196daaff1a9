"""What a llama.cpp context has read, and going back in it.

Attention layers can be cut at any token. Recurrent ones, such as Qwen3.5's, can only return to a
checkpoint: a copy of their state that was taken on the way.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import llama_cpp
import numpy as np
from numpy.typing import NDArray

SEQUENCE = llama_cpp.llama_seq_id(0)
WHOLE, RECURRENT_ONLY = 0, llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
# Beside the first, which ends the head. A reply that is cut short goes back two, and a turn three.
RECENT_CHECKPOINTS = 3

Tokens = Sequence[int] | NDArray[np.intc]
Data = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class SavedState:
    tokens: Tokens
    data: Data
    checkpoints: Mapping[int, Data] = field(default_factory=dict)  # by the tokens before each

    @property
    def size(self) -> int:
        return sum(map(len, (self.data, *self.checkpoints.values())))


class ContextState:
    def __init__(self, llama: llama_cpp.Llama) -> None:
        kinds = (llama_cpp.llama_model_is_recurrent, llama_cpp.llama_model_is_hybrid)
        self.is_recurrent = any(is_kind(llama.model) for is_kind in kinds)
        self.checkpoints: dict[int, Data] = {}
        self._llama = llama

    @property
    def tokens(self) -> NDArray[np.intc]:
        return self._llama.input_ids[: self._llama.n_tokens]

    def usable(self, tokens: Tokens, checkpoints: Mapping[int, Data], prompt: Tokens) -> int:
        """How much of the prompt a state that has read these tokens need not read again."""
        shared = shared_length(tokens, prompt)
        if not self.is_recurrent or shared == len(tokens):
            return shared
        return max((length for length in checkpoints if length <= shared), default=0)

    def checkpoint(self) -> None:
        if self.is_recurrent and len(self.tokens) not in (0, *self.checkpoints):
            self.checkpoints[len(self.tokens)] = self._get(RECURRENT_ONLY)
            for length in sorted(self.checkpoints)[1:-RECENT_CHECKPOINTS]:
                del self.checkpoints[length]

    def rewind(self, prompt: Tokens) -> int:
        """To the last point that the prompt shares, which is returned."""
        length = self.usable(self.tokens, self.checkpoints, prompt)
        if length < len(self.tokens):
            if self.is_recurrent and length:
                self._set(self.checkpoints[length], RECURRENT_ONLY)
            memory = llama_cpp.llama_get_memory(self._llama.ctx)
            assert memory is not None
            if not llama_cpp.llama_memory_seq_rm(memory, SEQUENCE, length, -1):
                raise RuntimeError("llama.cpp could not cut its cache")
            self._llama.n_tokens = length
            self.checkpoints = {at: data for at, data in self.checkpoints.items() if at <= length}
        return length

    def save(self) -> SavedState:
        return SavedState(self.tokens.copy(), self._get(WHOLE), dict(self.checkpoints))

    def restore(self, saved: SavedState) -> bool:
        self.rewind(())
        if is_restored := self._set(saved.data, WHOLE):
            self._llama.input_ids[: len(saved.tokens)] = saved.tokens
            self._llama.n_tokens, self.checkpoints = len(saved.tokens), dict(saved.checkpoints)
        return is_restored

    def _get(self, flags: int) -> Data:
        context = self._llama.ctx
        data = np.empty(llama_cpp.llama_state_seq_get_size_ext(context, SEQUENCE, flags), np.uint8)
        pointer = np.ctypeslib.as_ctypes(data)
        llama_cpp.llama_state_seq_get_data_ext(context, pointer, len(data), SEQUENCE, flags)
        return data

    def _set(self, data: Data, flags: int) -> bool:
        context, pointer = self._llama.ctx, np.ctypeslib.as_ctypes(data)
        read = llama_cpp.llama_state_seq_set_data_ext(context, pointer, len(data), SEQUENCE, flags)
        return bool(read)


def shared_length(one: Tokens, other: Tokens) -> int:
    length = min(len(one), len(other))
    differs = np.not_equal(one[:length], other[:length])
    return int(differs.argmax()) if differs.any() else length

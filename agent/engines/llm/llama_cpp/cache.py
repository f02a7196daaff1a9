"""A llama.cpp context's one state, shared by many conversations."""

from __future__ import annotations

from collections import OrderedDict
from pathlib import Path

from agent.engines.llm.llama_cpp.heads import KeptHeads
from agent.engines.llm.llama_cpp.state import ContextState, SavedState, Tokens, shared_length

NEARLY_SAME_TOKENS = 100
WORTH_RESTORING_TOKENS = 4
MAX_SAVED = 256  # however small they are, since each new prompt is compared with all


class PrefixCache:
    """Sets a conversation's state aside when another takes the model, within a memory limit."""

    def __init__(self, state: ContextState, max_bytes: int, heads: KeptHeads) -> None:
        self._state, self._max_bytes, self._heads = state, max_bytes, heads
        self._owner = ""
        self._saved: OrderedDict[str, SavedState] = OrderedDict()

    def reuse(self, owner: str, prompt: Tokens, *, is_new: bool = False) -> int:
        """Leaves the longest known prefix of the prompt in the model, and returns its length.

        Other states are searched for a new prompt, and whenever the model changes hands.
        """
        if is_new or owner != self._owner:
            best = self._better_than_present(prompt)
            if owner != self._owner:
                self._saved.pop(owner, None)
                self._set_aside()
                self._owner = owner
            if isinstance(best, Path):
                if not ((head := self._heads.load(best)) and self._state.restore(head)):
                    del self._heads.tokens[best]
            elif best:
                self._state.restore(best)
        return self._state.rewind(prompt)

    def fork(self, prompt: Tokens) -> int:
        """Where it leaves the most alike of the known prompts. The next one may well do so too."""
        saved = (each.tokens for each in self._saved.values())
        known = (self._state.tokens, *saved, *self._heads.tokens.values())
        return max(shared_length(tokens, prompt) for tokens in known)

    def has(self, owner: str, prompt: Tokens) -> bool:
        """Whether it has all been read. To swap it in and see would take a token's time."""
        saved = self._saved.get(owner)
        own = self._state.tokens if owner == self._owner else saved.tokens if saved else ()
        return shared_length(own, prompt) == len(prompt)

    def is_kept(self, prompt: Tokens) -> bool:
        kept = self._heads.tokens.values()
        return any(self._state.usable(tokens, {}, prompt) == len(prompt) for tokens in kept)

    def keep(self) -> None:
        """What is in the model now."""
        self._heads.keep(self._state.save())

    def _better_than_present(self, prompt: Tokens) -> SavedState | Path | None:
        """It may be another owner's: calls to one agent open alike."""
        state = self._state
        least = state.usable(state.tokens, state.checkpoints, prompt) + WORTH_RESTORING_TOKENS
        usable: dict[SavedState | Path, int] = {
            each: state.usable(each.tokens, each.checkpoints, prompt)
            for each in self._saved.values()
        }
        for path, tokens in self._heads.tokens.items():
            usable[path] = state.usable(tokens, {}, prompt)
        best = max(usable, key=usable.__getitem__, default=None)
        return best if best and usable[best] >= least else None

    def _set_aside(self) -> None:
        if not len(self._state.tokens) or self.is_kept(self._state.tokens):
            return
        state = self._state.save()
        room = self._max_bytes - state.size
        if room < 0:
            return
        while len(self._saved) >= MAX_SAVED or sum(s.size for s in self._saved.values()) > room:
            # The oldest goes, unless one is nearly the same as this and so costs little to lose.
            alike = (
                owner
                for owner, saved in self._saved.items()
                if len(saved.tokens) - shared_length(saved.tokens, state.tokens)
                <= NEARLY_SAME_TOKENS
            )
            del self._saved[next(alike, next(iter(self._saved)))]
        self._saved[self._owner] = state

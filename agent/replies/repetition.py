"""Ends a reply where a small model would only make it worse by going on."""

from __future__ import annotations

import re

from agent.deciding.context import Context
from agent.deciding.history import CharacterTurn
from agent.deciding.plan import Plan, Style

REPEATED_WORDS = 5  # fewer in a row may well be meant
TINY_SENTENCES = 2


class RepetitionFilter:
    def __init__(self, context: Context, plan: Plan, style: Style) -> None:
        self.said: list[str] = []
        self._earlier: set[tuple[str, ...]] = set()
        self._limit = None
        if style is Style.TINY:
            # After an action, more words could only contradict it.
            self._limit = 1 if plan.must_act else TINY_SENTENCES
            answers = [
                entry.speech for entry in context.history if isinstance(entry, CharacterTurn)
            ]
            self._earlier = set().union(*map(_runs, answers[-4:]))

    @property
    def has_enough(self) -> bool:
        return self._limit is not None and self._sentences >= self._limit

    def admits(self, clause: str) -> bool:
        """A model that has begun to loop never recovers."""
        is_whole_so_far = self._sentences and _ends_sentence(self.said[-1])
        own = _runs(" ".join(self.said))
        runs = _runs(clause)
        if runs and (runs <= own or (is_whole_so_far and runs & self._earlier)):
            return False
        self.said.append(clause)
        return True

    @property
    def _sentences(self) -> int:
        """ "Yes!" and "One." are too short to count."""
        sentences = re.findall(r"[^.!?]+[.!?]", " ".join(self.said))
        return sum(len(sentence.split()) > 2 for sentence in sentences)


def _ends_sentence(clause: str) -> bool:
    return clause.endswith((".", "!", "?"))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

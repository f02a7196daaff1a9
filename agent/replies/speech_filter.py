"""Passes the model's clauses on, and ends them at an objection or where they start to loop."""

from __future__ import annotations

import re

from agent.deciding.context import Context
from agent.deciding.history import CharacterTurn
from agent.deciding.plan import Plan
from agent.replies.objections import Checks, Objection
from agent.text.clauses import ends_sentence

REPEATED_WORDS = 5  # fewer in a row may well be meant


class SpeechFilter:
    def __init__(self, checks: Checks | None, context: Context, plan: Plan) -> None:
        self.said: list[str] = []
        self.is_over = False
        self.objection: Objection | None = None
        self.dropped = ""  # what the objection is to
        self._checks, self._plan = checks, plan
        self._held: list[str] = []
        answers = [entry.speech for entry in context.history if isinstance(entry, CharacterTurn)]
        self._earlier = set().union(*map(_runs, answers))

    async def feed(self, clause: str, *, is_last: bool = False) -> list[str]:
        """What may be spoken now. Only a first sentence that looks safe goes clause by clause."""
        runs, has_spoken = _runs(clause), any(map(ends_sentence, self.said))
        # A model that has begun to loop never recovers.
        if runs and (runs <= _runs(" ".join(self.said)) or (has_spoken and runs <= self._earlier)):
            self.is_over = True
        if self.is_over:
            return []
        self._held += filter(None, [clause])
        if (checks := self._checks) and self._held:
            self.objection = await checks.of_clause(clause) if clause else None
            is_whole = is_last or ends_sentence(clause)
            waits = has_spoken or (not self.said and checks.may_fail(" ".join(self._held)))
            if is_whole and not self.objection:
                self.objection = await checks.of_sentence(self._held, is_first=not self.said)
            elif waits and not self.objection:
                return []
        if self.objection:
            self.dropped, self._held = " ".join(self._held), []
        clauses, self._held = self._held, []
        self.said += clauses
        # After an action, more words could only contradict it.
        is_enough = (
            self._plan.actions and ends_sentence(clause) and len(" ".join(self.said).split()) > 2
        )
        self.is_over = bool(self.objection or is_enough)
        return clauses


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

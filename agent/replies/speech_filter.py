"""Passes the model's clauses on, and ends them at an objection or where they start to loop."""

from __future__ import annotations

import re

from agent.deciding.context import Context
from agent.deciding.history import CharacterTurn
from agent.deciding.plan import Plan
from agent.replies.objections import Checks, Objection
from agent.text.clauses import ends_sentence

REPEATED_WORDS = 5  # fewer in a row may well be meant
OPENING_WORDS = 2  # "Of course," suits whatever follows


class SpeechFilter:
    def __init__(self, checks: Checks | None, context: Context, plan: Plan) -> None:
        self.said: list[str] = []
        self.has_sentence = False  # a whole one has been said
        self.is_over = False
        self.objection: Objection | None = None
        self.dropped = ""  # the sentence that the objection is to
        self._checks, self._plan = checks, plan
        self._sentence: list[str] = []
        self._held: list[str] = []  # of that sentence
        self._unfinished = ""  # of a clause that was cut short
        answers = [entry.speech for entry in context.history if isinstance(entry, CharacterTurn)]
        self._earlier = set().union(*map(_runs, answers))

    async def feed(self, clause: str, *, is_last: bool = False, is_due: bool = False) -> list[str]:
        """What may be spoken now. A later sentence waits for its end, unless sound `is_due`."""
        whole = f"{self._unfinished} {clause}".strip()
        self._unfinished = whole if whole[-1:].isalnum() else ""
        runs, looped = _runs(clause), _runs(" ".join(self.said))
        # A model that has begun to loop never recovers.
        if runs and (runs <= looped or (self.has_sentence and runs <= self._earlier)):
            self.is_over = True
        if self.is_over:
            return []
        self._held += filter(None, [clause])
        self._sentence += filter(None, [clause])
        is_whole = is_last or ends_sentence(clause)
        if (checks := self._checks) and self._sentence:
            self.objection = await checks.of_clause(whole) if clause else None
            if is_whole and not self.objection:
                is_first = not self.has_sentence
                self.objection = await checks.of_sentence(self._sentence, is_first=is_first)
            elif not self.objection and self._waits(checks, is_due):
                return []
        if self.objection:
            self.dropped, self._held = " ".join(self._sentence), []
        elif is_whole:
            self.has_sentence |= bool(self._sentence)
            self._sentence = []
        clauses, self._held = self._held, []
        self.said += clauses
        # After an action, more words could only contradict it.
        is_enough = self._plan.actions and is_whole and len(" ".join(self.said).split()) > 2
        self.is_over = bool(self.objection or is_enough)
        return clauses

    def _waits(self, checks: Checks, is_due: bool) -> bool:
        if checks.is_risky or self.has_sentence:
            return checks.is_risky or not is_due
        so_far = " ".join(self._sentence)
        is_opening = len(so_far.split()) <= OPENING_WORDS and not self._unfinished
        if is_opening:
            return checks.is_about_itself  # "Yes," may go on with "I am an AI"
        return bool(checks.repeated(so_far, is_whole=False))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

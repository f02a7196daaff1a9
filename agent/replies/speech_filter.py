"""Holds the model's words to what is true, and ends them where it starts to repeat itself."""

from __future__ import annotations

import re

from agent.characters.rules import Moves
from agent.characters.scripted import Line, Script
from agent.characters.state import as_text
from agent.deciding.choosing.interpreter import Interpreter
from agent.deciding.choosing.speech_acts import Act, CharacterAct
from agent.deciding.context import Context
from agent.deciding.history import CharacterTurn, Input
from agent.deciding.plan import Plan
from agent.deciding.values.numbers import read_numbers
from agent.runtime.workers import Ticket
from agent.text.clauses import ends_sentence

REPEATED_WORDS = 5  # fewer in a row may well be meant
LEAST_CLAIM = 0.5
LEAST_CLAIM_IN_AN_ANSWER = 0.85  # "the door is closed" may be either


class SpeechFilter:
    def __init__(
        self,
        interpreter: Interpreter | None,
        context: Context,
        moves: Moves,
        plan: Plan,
        ticket: Ticket,
    ) -> None:
        self.said: list[str] = []
        self.is_over = False
        self.objection: str | None = None  # why a sentence was dropped
        self._interpreter = interpreter if context.trigger.from_caller else None
        self._context, self._moves, self._plan, self._ticket = context, moves, plan, ticket
        self._held: list[str] = []
        answers = [entry.speech for entry in context.history if isinstance(entry, CharacterTurn)]
        self._earlier = set().union(*map(_runs, answers[-4:]))

    async def feed(self, clause: str, *, is_last: bool = False) -> list[str]:
        """What may be spoken now. Where a falsehood is likely, a sentence waits until whole."""
        runs, has_spoken = _runs(clause), bool(self.said) and ends_sentence(self.said[-1])
        # A model that has begun to loop never recovers.
        if runs and (runs <= _runs(" ".join(self.said)) or (has_spoken and runs <= self._earlier)):
            self.is_over = True
        if self.is_over:
            return []
        self._held += filter(None, [clause])
        if self._interpreter and self._held and (self._plan.is_on_topic or self._plan.notes):
            if not (is_last or ends_sentence(clause)):
                return []
            self.objection = await self._objection(self._interpreter, " ".join(self._held))
        clauses, self._held = [] if self.objection else self._held, []
        self.said += clauses
        # After an action, more words could only contradict it.
        is_enough = (
            self._plan.actions and ends_sentence(clause) and len(" ".join(self.said).split()) > 2
        )
        self.is_over = bool(self.objection or is_enough)
        return clauses

    def instead(self, script: Script) -> Line | None:
        """What to say when nothing of the model's could be."""
        if self.said or not self.objection:
            return None
        if self.objection == "agrees":
            return self._plan.refusal
        if self._plan.notes and self._plan.is_question:
            return Line(" ".join(f"{note[0].upper()}{note[1:]}." for note in self._plan.notes))
        return script.default("not_done")

    async def _objection(self, interpreter: Interpreter, sentence: str) -> str | None:
        if self._plan.notes and self._numbers(sentence) - self._known_numbers():
            return "number"
        if self._plan.refusal and not self.said:
            opening = await interpreter.parts(self._held[0], self._moves, self._ticket)
            if opening and opening[0].act is Act.YES:
                return "agrees"
        if self._moves.all:
            acts = await interpreter.character_acts(sentence, self._ticket)
            least = LEAST_CLAIM_IN_AN_ANSWER if self._plan.is_question else LEAST_CLAIM
            if acts[CharacterAct.CLAIM] >= least:
                return "claim"
        return None

    def _known_numbers(self) -> set[float]:
        context = self._context
        told = [entry.text for entry in context.history[-8:] if isinstance(entry, Input)]
        state = as_text(context.character.visible(context.state))
        return {1} | self._numbers(
            "\n".join([context.character.instructions, state, *told, context.trigger.text])
        )

    def _numbers(self, text: str) -> set[float]:
        return {
            number.value for number in read_numbers(text, self._context.language, join_digits=False)
        }


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

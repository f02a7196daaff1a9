"""Ends the model's words where they loop, echo, read like a script, or invent a number."""

from __future__ import annotations

from agent.conversation.history import ActionResult, CharacterTurn
from agent.deciding.values.numbers import read_numbers
from agent.replies.prompt import Brief, messages
from agent.text.clauses import ends_sentence
from agent.text.turn_phrases import words_in

REPEATED_WORDS = 5  # fewer in a row may well be meant
FIGURES_OF_SPEECH = {0, 1, 2}  # "no one", "a day or two", and the minutes of "18:00"
INVENTED_NUMBER = "It has a number that the character was not given."
ECHO = "It only repeats what they said."
SCRIPT = "It begins with a name, like a script. Say only your own words."


class SpeechFilter:
    def __init__(self, brief: Brief) -> None:
        """Slow for a long prompt, so not on the event loop."""
        self.said: list[str] = []
        self.has_sentence = False  # a whole one has been said
        self.is_over = False
        self.objection: str | None = None
        self.dropped = ""  # the clause that the objection is to
        context = self._context = brief.context
        answers = [entry.speech for entry in context.history if isinstance(entry, CharacterTurn)]
        self._earlier = set().union(*map(_runs, answers))
        self._heard = [] if brief.is_only_cues else words_in(context.trigger.text)
        names = (*context.company, *context.character.names)
        self._labels = tuple(f"{name}:".lower() for name in names)
        self._given: set[float] | None = None
        state = context.character.visible(context.state)
        # With no facts of its own, a character is free to use what the model knows.
        if state or context.character.knowledge or isinstance(context.trigger.entry, ActionResult):
            prompt = [each.content for each in messages(brief, plain=True)]
            prompt = prompt[-1:] if brief.is_only_cues else prompt  # not the worked examples
            given = self._numbers("\n".join(prompt).replace("-", " ")) | self._numbers(prompt[-1])
            counts = self._numbers(context.trigger.text)
            totals = {count * price for count in counts for price in given}
            lengths = {len(each) for each in state.values() if isinstance(each, list)}
            hours = {hour - 12 for hour in given if 12 < hour <= 24}
            self._given = given | totals | lengths | hours | FIGURES_OF_SPEECH

    def admits(self, clause: str) -> bool:
        runs, looped = _runs(clause), _runs(" ".join(self.said))
        # A model that has begun to loop never recovers.
        if runs and (runs <= looped or (self.has_sentence and runs <= self._earlier)):
            self.is_over = True
        elif self._is_echo(words_in(" ".join([*self.said, clause]))):
            self.is_over, self.objection, self.dropped = True, ECHO, clause
        elif clause.lstrip("*\"' ").lower().startswith(self._labels):
            self.is_over, self.objection, self.dropped = True, SCRIPT, clause
        elif self._given is not None and self._numbers(clause) - self._given:
            self.is_over, self.objection, self.dropped = True, INVENTED_NUMBER, clause
        else:
            self.said.append(clause)
            self.has_sentence |= ends_sentence(clause) and len(" ".join(self.said).split()) > 2
        return not self.is_over

    def _is_echo(self, words: list[str]) -> bool:
        return len(words) >= REPEATED_WORDS and words == self._heard[: len(words)]

    def _numbers(self, text: str) -> set[float]:
        numbers = read_numbers(text, self._context.language, join_digits=False)
        return {abs(number.value) for number in numbers if not number.ordinal}


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_in(text)
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

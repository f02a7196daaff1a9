"""Ends the model's words where they loop, copy, read like a script, or invent a number."""

from __future__ import annotations

from collections.abc import Iterator

from agent.characters.state.values import as_text
from agent.conversation.history import ActionResult, CharacterTurn
from agent.deciding.values.numbers import read_numbers
from agent.replies.brief import Brief
from agent.replies.prompt import CANNOT, NOTES, UNKNOWN, messages
from agent.text.clauses import ends_sentence, sentences_of
from agent.text.turn_phrases import words_in

REPEATED_WORDS = 5  # fewer in a row may well be meant
LEAST_COPIED_WORDS = 3  # of a whole sentence that is in somebody else's person
PERSONS = {"i", "my", "me"}
FIGURES_OF_SPEECH = {0, 1, 2}  # "no one", "a day or two", and the minutes of "18:00"
INVENTED_NUMBER = "It has a number that the character was not given."
ECHO = "It only repeats what they said."
READ_OUT = "It reads a note out. Do what the note says, in your own words."
SCRIPT = "It begins with a name, like a script. Say only your own words."

MARKS = {UNKNOWN: "no_answer", CANNOT: "cannot"}

Words = tuple[str, ...]


class SpeechFilter:
    def __init__(self, brief: Brief) -> None:
        """Slow for a long prompt, so not on the event loop."""
        self.said: list[str] = []
        self.held: list[str] = []  # they may be the start of something that must not be said
        self.has_sentence = False  # a whole one has been said
        self.is_over = False
        self.mark: str | None = None  # the key of the line that is to be said instead
        self.objection: str | None = None
        self.dropped = ""  # the words that the objection is to
        context = self._context = brief.context
        answers = [entry.speech for entry in context.history if isinstance(entry, CharacterTurn)]
        self._earlier = set().union(*map(_runs, answers))
        self._barred = dict(_not_its_own(brief))
        names = (*context.company, *context.character.names)
        self._labels = tuple(f"{name}:".lower() for name in names)
        self._given: set[float] | None = None
        self._terms: set[float] = set()  # of a sum or a difference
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
            self._terms = given | totals if counts else given & self._numbers(as_text(state))

    def admitted(self, clause: str) -> list[str]:
        """What may be spoken now."""
        clauses, self.held = [*self.held, clause], []
        text = " ".join(clauses)
        words, runs = tuple(words_in(text)), _runs(text)
        if not self.said and (mark := MARKS.get(text.strip(' "*').partition(".")[0] + ".")):
            self.is_over, self.mark = True, mark
        # A model that has begun to loop never recovers.
        elif runs and (
            runs <= _runs(" ".join(self.said)) or (self.has_sentence and runs <= self._earlier)
        ):
            self.is_over = True
        elif objection := self._objection(text, words):
            self.is_over, self.objection, self.dropped = True, objection, text
        elif not ends_sentence(text) and any(_leads_to(words, each) for each in self._barred):
            self.held = clauses
        else:
            self.said += clauses
            self.has_sentence |= ends_sentence(text) and len(" ".join(self.said).split()) > 2
            return clauses
        return []

    def _objection(self, text: str, words: Words) -> str | None:
        if text.lstrip("*\"' ").lower().startswith(self._labels):
            return SCRIPT
        if self._given is not None and not all(
            map(self._follows, self._numbers(text) - self._given)
        ):
            return INVENTED_NUMBER
        starts, barred = range(len(words)), self._barred.items()
        return next(
            (why for w, why in barred for at in starts if words[at : at + len(w)] == w), None
        )

    def _follows(self, number: float) -> bool:
        terms = {round(each, 6) for each in self._terms}
        return any(round(abs(number - each), 6) in terms for each in terms)

    def _numbers(self, text: str) -> set[float]:
        numbers = read_numbers(text, self._context.language, join_digits=False)
        return {abs(number.value) for number in numbers if not number.ordinal}


def _not_its_own(brief: Brief) -> Iterator[tuple[Words, str]]:
    """How each sentence opens that the character must not say, with the reason."""
    trigger = brief.context.trigger
    for sentence in (
        sentences_of(brief.context.last_asked) if trigger.from_caller or trigger.is_result else ()
    ):
        words = tuple(words_in(sentence))
        is_personal = PERSONS.intersection(words[:REPEATED_WORDS])
        is_long = len(words) >= REPEATED_WORDS and not brief.is_only_cues
        if is_long or (is_personal and len(words) >= LEAST_COPIED_WORDS):
            yield words[:REPEATED_WORDS], ECHO
    yield from ((tuple(words_in(each)[:REPEATED_WORDS]), READ_OUT) for each in NOTES)
    # A result that speaks to the character is a note. Any other may have only one wording.
    detail = trigger.entry.detail or "" if isinstance(trigger.entry, ActionResult) else ""
    sentences = [tuple(words_in(each)) for each in sentences_of(detail.strip('"'))]
    if any(each[:1] == ("you",) for each in sentences):
        yield from (
            (w[:REPEATED_WORDS], READ_OUT) for w in sentences if len(w) >= LEAST_COPIED_WORDS
        )


def _leads_to(words: Words, barred: Words) -> bool:
    return any(words[at:] == barred[: len(words) - at] for at in range(max(1, len(words) - 1)))


def _runs(text: str) -> set[Words]:
    words = words_in(text)
    return {tuple(words[i : i + REPEATED_WORDS]) for i in range(len(words) - REPEATED_WORDS + 1)}

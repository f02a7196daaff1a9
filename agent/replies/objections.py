"""Why a sentence of the model's may not be spoken: it is untrue, or out of character."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice, pairwise

from agent.characters.rules import Moves
from agent.deciding.arguments.slots import slots_of
from agent.deciding.choosing.interpreter import Interpreter
from agent.deciding.choosing.speech_acts import Act, CharacterAct
from agent.deciding.choosing.topics import Persona, Topic
from agent.deciding.context import Context
from agent.deciding.history import CallerTurn, CharacterTurn
from agent.deciding.plan import Plan
from agent.deciding.values.mentions import find, folded_words
from agent.deciding.values.numbers import read_numbers
from agent.recall.query import content_words, found_in
from agent.recall.recaller import Recalled, background
from agent.replies.prompt import GUIDES
from agent.runtime.scheduler import Ticket
from agent.text.clauses import sentences_of
from agent.text.names import names_within

LEAST_CLAIM = 0.5
LEAST_CLAIM_IN_AN_ANSWER = 0.85  # "the door is closed" may be either
LEAST_OFFER = LEAST_PERSONA = 0.7
RECITED_WORDS = (3, 5)  # the fewest that count, and as many as are compared
LEAST_REPEATED_WORDS = 4
LEAST_TELLING_LETTERS = 6  # a shorter plain word is in any passage
RECENT_EXCHANGES = 8

_AFTER_COMMA = re.compile(r"(?<=,) ")
_JSON_KEY = re.compile(r'"\w[\w ]*"\s*:')


class Objection(StrEnum):
    NUMBER = "It has a number that the character was not given."
    NAME = "It has a name that the character was not given."
    UNFOUNDED = "Its answer is not in the passages or memories."
    AGREES = "It says yes to a thing that is ruled out."
    CLAIM = "It claims a deed that was not sent."
    OFFER = "It offers a thing that the character does not have."
    MACHINE = "It speaks as a model."
    RECITES = "It recites the prompt."
    PARROTS = "It only says the caller's words back."
    REPEATS = "It repeats the answer to something else."


class Checks:
    """For one reply to a caller."""

    def __init__(
        self,
        interpreter: Interpreter,
        context: Context,
        moves: Moves,
        plan: Plan,
        recalled: Recalled,
        ticket: Ticket,
    ) -> None:
        self._interpreter, self._context, self._moves = interpreter, context, moves
        self._plan, self._recalled, self._ticket = plan, recalled, ticket
        found = [f"{each.title} {each.text}" for each in recalled.passages]
        self._found = "\n".join([*found, *(each.text for each in recalled.memories)])
        names = [recalled.name or "", context.trigger.caller or ""]
        self._given = "\n".join([background(context), self._found, *names, context.trigger.text])
        self._is_factual = bool(self._found) and recalled.asks_for_fact and not plan.notes
        has_stock = bool(moves.all and context.state)
        is_about_stock = has_stock and recalled.topic in (Topic.ASKS_STOCK, Topic.ASKS_MAY)
        self._knows_numbers = bool(plan.notes or self._is_factual or is_about_stock)

    @property
    def is_risky(self) -> bool:
        """Whether a sentence must be whole before any of it is spoken."""
        return self._plan.is_on_topic or self._knows_numbers

    @property
    def is_about_itself(self) -> bool:
        return self._recalled.topic is Topic.ASKS_YOU

    async def of_clause(self, clause: str) -> Objection | None:
        if _JSON_KEY.search(clause) or await self._recites(clause):
            return Objection.RECITES
        if self._context.character.knowledge and self._has_new_name(clause):
            return Objection.NAME
        pieces = list(dict.fromkeys([clause, *_AFTER_COMMA.split(clause)]))
        personas = await self._interpreter.personas(pieces, self._ticket)
        for piece, chances in zip(pieces, personas, strict=True):
            if chances[Persona.MACHINE] >= LEAST_PERSONA:
                # A ship's computer may say what its author says that it is.
                words = content_words(piece, self._interpreter.plain_words)
                if not words or words - found_in(words, self._context.character.instructions):
                    return Objection.MACHINE
        return None

    async def of_sentence(self, clauses: list[str], *, is_first: bool) -> Objection | None:
        interpreter, plan, sentence = self._interpreter, self._plan, " ".join(clauses)
        if self._knows_numbers and self._numbers(sentence) - {1} - self._numbers(self._given):
            return Objection.NUMBER
        if is_first and self._is_factual and self._is_unfounded(sentence):
            return Objection.UNFOUNDED
        if is_first and self._takes_own_name_for_theirs(sentence):
            return Objection.UNFOUNDED
        if is_first and self.repeated(sentence, is_whole=True):
            return Objection.REPEATS
        is_said_back = folded_words(sentence) == folded_words(self._context.trigger.text)
        if is_said_back and plan.is_on_topic and not plan.actions:  # a greeting may be
            return Objection.PARROTS
        if is_first and plan.refusal and plan.is_question:
            opening = await interpreter.parts(clauses[0], self._moves, self._ticket)
            if opening and opening[0].act is Act.YES:
                return Objection.AGREES
        if self._moves.all and not (plan.actions or self._is_factual):
            acts = await interpreter.character_acts(sentence, self._ticket)
            is_likely = (plan.is_on_topic or plan.notes) and not plan.is_question
            least = LEAST_CLAIM if is_likely else LEAST_CLAIM_IN_AN_ANSWER
            if (plan.is_on_topic or plan.notes) and acts[CharacterAct.CLAIM] >= least:
                return Objection.CLAIM
            if acts[CharacterAct.OFFER] >= LEAST_OFFER and await self._is_not_stocked(sentence):
                return Objection.OFFER
        return None

    def repeated(self, text: str, *, is_whole: bool) -> tuple[CallerTurn, CharacterTurn] | None:
        """The exchange whose answer opened with these words. A fact may well be asked for twice."""
        is_wanted = self._recalled.topic in (
            Topic.ASKS_AGAIN,
            Topic.ASKS_NAME,
            Topic.ASKS_YOUR_NAME,
        )
        words = folded_words(text)
        if is_wanted or self._plan.actions or self._knows_numbers or self._found or not words:
            return None
        for asked, answer in list(self._exchanges())[-RECENT_EXCHANGES:]:
            first = folded_words((sentences_of(answer.speech) or [""])[0])
            if (
                len(first) >= LEAST_REPEATED_WORDS
                and words == (first if is_whole else first[: len(words)])
                and folded_words(asked.text) != folded_words(self._context.trigger.text)
            ):
                return asked, answer
        return None

    def _exchanges(self) -> Iterator[tuple[CallerTurn, CharacterTurn]]:
        for asked, answer in pairwise(self._context.history):
            if isinstance(asked, CallerTurn) and isinstance(answer, CharacterTurn):
                yield asked, answer

    async def _recites(self, clause: str) -> bool:
        """Instructions may also hold facts and lines that are meant to be said."""
        words = folded_words(clause)[: RECITED_WORDS[1]]
        if len(words) < RECITED_WORDS[0]:
            return False
        prompt = "\n".join([self._context.character.instructions, *GUIDES])
        sentences = (each for line in prompt.splitlines() for each in sentences_of(line))
        alike = [each for each in sentences if folded_words(each)[: len(words)] == words]
        personas = await self._interpreter.personas(alike, self._ticket)
        return any(chances[Persona.IN_CHARACTER] < 0.5 for chances in personas)

    def _has_new_name(self, clause: str) -> bool:
        known = self._moves.known
        names = [name for name in names_within(clause) if not any(name in s.text for s in known)]
        words = content_words(" ".join(names), self._interpreter.plain_words)
        said = [text for asked, answer in self._exchanges() for text in (asked.text, answer.speech)]
        # German gives every noun a capital, and a translation changes names.
        is_comparable = self._context.language == "en"
        return is_comparable and bool(words - found_in(words, "\n".join([self._given, *said])))

    def _is_unfounded(self, sentence: str) -> bool:
        """It adds to the question, and none of what it adds was found."""
        plain, question = self._interpreter.plain_words, self._context.trigger.text
        if not found_in(content_words(question, plain), self._found):
            return False  # they may be in different languages
        words = content_words(sentence, plain)
        added = words - found_in(words, question)
        long = {word for word in folded_words(sentence) if len(word) >= LEAST_TELLING_LETTERS}
        is_quoted = found_in(long - found_in(long, question), self._found)
        return bool(added) and not (is_quoted or found_in(added, self._given))

    def _takes_own_name_for_theirs(self, sentence: str) -> bool:
        character, recalled = self._context.character, self._recalled
        is_asked = character.memory and recalled.topic is Topic.ASKS_NAME and not recalled.name
        return is_asked and bool(character.own_name) and character.own_name in sentence

    async def _is_not_stocked(self, offer: str) -> bool:
        sellers = await self._interpreter.sellers(self._moves, self._ticket)
        if not sellers:
            return False
        words = content_words(offer, self._interpreter.plain_words)
        if find(offer, wares(self._moves, sellers)):
            return False
        return bool(words) and not found_in(words, self._given)

    def _numbers(self, text: str) -> set[float]:
        numbers = read_numbers(text, self._context.language, join_digits=False)
        return {number.value for number in numbers}


def wares(moves: Moves, sellers: list[str]) -> list[str]:
    """What those actions can hand over now."""
    slots = (islice(slots_of(moves.legal[name]), 1) for name in sellers if name in moves.legal)
    values = (value for first in slots for slot in first for value in slot.values)
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))

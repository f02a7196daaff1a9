"""What an agent's descriptions and examples say about how each action is asked for."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent.characters.rules import Move, Moves
from agent.deciding.arguments import Slot, slots_of
from agent.deciding.clauses import Form
from agent.deciding.mentions import Lexicon
from agent.deciding.reading import Reading, readings_of
from agent.deciding.words import Word, stems, words_of
from agent.text import english

# Descriptions speak of the caller in these words, which say nothing of the action.
_BYSTANDERS = frozenset({"player", "guest", "customer", "user", "caller", "item"})
_SYNONYMS = [stems(group) for group in english.SYNONYMS]


@dataclass(frozen=True, eq=False)
class Profile:
    move: Move
    slots: list[Slot]
    phrasings: list[tuple[Form, str]]  # each with its values blanked out
    wordings: list[str]  # the same, whole
    keywords: frozenset[str]  # stems
    shown: frozenset[str]  # those of the examples, which are in the caller's own words
    terms: frozenset[str]  # the keywords as whole words

    @property
    def texts(self) -> list[str]:
        return [*(text for _, text in self.phrasings), *self.wordings, *self.terms]


class Profiles:
    def __init__(self, moves: Moves) -> None:
        slots = {name: slots_of(move.conceivable) for name, move in moves.all.items()}
        values = [v for own in slots.values() for slot in own for v in slot.options or ()]
        self.lexicon = Lexicon(values)
        self.all = [self._profile(move, slots[name]) for name, move in moves.all.items()]
        self.keywords = frozenset().union(*(profile.keywords for profile in self.all))
        self.known = with_synonyms(self.keywords)

    def _profile(self, move: Move, slots: list[Slot]) -> Profile:
        own = Lexicon(value for slot in slots for value in slot.options or ())
        examples = [r for text in move.definition.examples for r in readings_of(text, own)[:1]]
        about = [
            Reading(words, tuple(m for m in own.find(words) if not m.partial), form)
            for text in _as_the_caller_sees_it(move.name, move.definition.description)
            for words in [words_of(text)]
            for form in [_form_of_description(text, own)]
        ]
        shown = [word for reading in examples for word in key_words(reading.free)]
        every = shown + [word for reading in about for word in key_words(reading.free)]
        named = [word for slot in slots for word in key_words(list(words_of(slot.name)))]
        return Profile(
            move,
            slots,
            [(reading.form, blanked(reading, _named(reading))) for reading in (*examples, *about)],
            [" ".join(word.plain for word in reading.words) for reading in (*examples, *about)],
            frozenset(word.stem for word in every + named),
            frozenset(word.stem for word in shown),
            frozenset(word.plain for word in every),
        )


def _as_the_caller_sees_it(name: str, description: str) -> list[str]:
    """When the keeper is to "sell the guest an ale", the guest will ask to buy one."""
    texts = [text for text in (name.replace("_", " "), description) if text]
    words = [word.stem for word in words_of(description)]
    if words[:1] not in (["sell"], ["buy"]) or not stems(_BYSTANDERS - {"item"}) & set(words):
        return texts
    other = {"sell": "buy", "buy": "sell"}
    return [re.sub(r"(?i)\b(sell|buy)s?\b", lambda m: other[m[1].lower()], text) for text in texts]


def with_synonyms(keywords: frozenset[str]) -> frozenset[str]:
    return keywords.union(*(group for group in _SYNONYMS if group & keywords))


def key_words(words: list[Word]) -> list[Word]:
    return [word for word in words if word.is_content and word.plain not in _BYSTANDERS]


def blanked(reading: Reading, values: set[int]) -> str:
    """Without the values, "buy an ale" and "buy a rope" are the same request."""
    parts: list[str] = []
    for index, word in enumerate(reading.words):
        if index not in values:
            parts += [] if word.is_punctuation or word.plain == "please" else [word.plain]
        elif parts[-1:] != ["it"]:
            if parts and parts[-1] in english.DETERMINERS:
                parts.pop()
            parts.append("it")
    return " ".join(parts)


def _named(reading: Reading) -> set[int]:
    numbers = {index for index, word in enumerate(reading.words) if word.number is not None}
    return numbers | {i for m in reading.mentions if not m.partial for i in range(m.start, m.end)}


def _form_of_description(text: str, lexicon: Lexicon) -> Form:
    """ "Stop following" is asked for in a refusal's words, and "Tell the time" by a question."""
    first = words_of(text)[:1]
    if first and first[0].plain in ("tell", "report", "check", "list", "show"):
        return Form.QUESTION
    refuses = any(reading.form is Form.REFUSAL for reading in readings_of(text, lexicon)[:1])
    return Form.REFUSAL if refuses and first[0].plain == "stop" else Form.REQUEST

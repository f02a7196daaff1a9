"""What a text says that could be an argument, found without a model."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

import regex
from rapidfuzz import fuzz

from agent.characters.rules import Move
from agent.deciding.arguments.slots import Slot, slots_of
from agent.deciding.values.dates import Reading, read_dates, unit_of
from agent.deciding.values.mentions import Word, find, same_word, words_of
from agent.deciding.values.numbers import Number, read_numbers

MAX_TEXT = 3000
MAX_COMPARED_WORDS = 40  # each is encoded
MAX_FOUND = 20  # names, and numbers
COPIED = 88  # least `partial_ratio` of a model's copy of the caller's words

_DATED = ("date", "time", "date-time")


class Evidence:
    def __init__(self, move: Move, text: str, language: str, today: date) -> None:
        self.text = text = text[:MAX_TEXT]
        self.words = words_of(text)
        self.slots = list(slots_of(move.conceivable))
        mentions = find(text, (value for slot in self.slots for value in slot.values))
        starts = sorted({mention.start for mention in mentions})[:MAX_FOUND]
        self.mentions = [mention for mention in mentions if mention.start <= starts[-1]]
        self.units = {slot: unit for slot in self.slots if (unit := _time_unit(slot))}
        dated = any(slot.kind in _DATED or _lists_times(slot) for slot in self.slots)
        readings = read_dates(text, language, today) if dated or self.units else []
        self.durations = [r for r in readings if isinstance(r.value, timedelta)]
        self.days = [r for r in readings if dated and isinstance(r.value, date)]
        self.times = [r for r in readings if dated and isinstance(r.value, time)]
        self._taken: set[int] = set()  # offsets of the characters that a value accounts for
        self._stops = [match.start() for match in regex.finditer(r"(?V1)[\p{Po}--['%]]", text)]
        for mention in self.mentions:
            self.take(mention.start, mention.end)
        for reading in (*self.days, *self.times):
            self.take(reading.start, reading.end)
        rest = "".join("\0" if self.is_taken(at) else char for at, char in enumerate(text))
        self.numbers = read_numbers(rest, language)[:MAX_FOUND]
        self.all_numbers = self.numbers + read_numbers(text, language, join_digits=False)
        # An action's own words say what to do, and so are not what to do it with.
        described = [move.name, move.definition.description, *(slot.name for slot in self.slots)]
        self.action_words = {word.text for word in words_of(" ".join(described))}
        self._example_words = {word.text for word in words_of(" ".join(move.definition.examples))}

    def take(self, start: int, end: int) -> None:
        self._taken.update(range(start, end))

    def is_taken(self, at: int) -> bool:
        return at in self._taken

    def said(self, found: Word | Number | Reading) -> str:
        return self.text[found.start : found.end]

    def is_spare(self, word: Word) -> bool:
        """Whether no value and no word of the action accounts for it."""
        return not self.is_taken(word.start) and not _is_among(word, self.action_words)

    def spare_words(self, *, beyond_examples: bool = True) -> list[Word]:
        shown = self._example_words if beyond_examples else set()
        spare = (word for word in self.words if self.is_spare(word) and not _is_among(word, shown))
        return list(islice(spare, MAX_COMPARED_WORDS))

    def phrases(self, longest: int, *, with_values: bool = False) -> list[str]:
        """Runs of words. The values that were found are left out of them, unless asked for."""
        hidden = set() if with_values else self._taken
        words = [word for word in self.words if word.start not in hidden][:MAX_COMPARED_WORDS]
        runs = (words[at : at + size] for size in range(1, longest + 1) for at in range(len(words)))
        spans = (range(run[0].start, run[-1].end) for run in runs)
        texts = ("".join(self.text[at] for at in span if at not in hidden) for span in spans)
        return list(dict.fromkeys(" ".join(text.split()) for text in texts))

    def neighbours(self, start: int, end: int) -> tuple[list[Word], list[Word]]:
        """The words before and after a span within its clause, the nearest first."""
        first = max((stop for stop in self._stops if stop < start), default=0)
        last = min((stop for stop in self._stops if stop >= end), default=len(self.text))
        return (
            [word for word in reversed(self.words) if first <= word.start < start],
            [word for word in self.words if end <= word.start < last],
        )

    def locate(self, copy: str) -> tuple[int, int] | None:
        """Where the caller said this, give or take case and a slip in copying."""
        copy = copy.strip()
        if exact := regex.search(rf"(?i)(?<!\p{{Latin}}){regex.escape(copy)}", self.text):
            start, end = exact.span()
        elif near := fuzz.partial_ratio_alignment(
            copy.lower(), self.text.lower(), score_cutoff=COPIED
        ):
            start, end = near.dest_start, near.dest_end
        else:
            return None
        inside = [word for word in self.words if word.start < end and start < word.end]
        if not inside:
            return None
        if exact:
            return min(start, inside[0].start), max(
                len(self.text[:end].rstrip(".,")), inside[-1].end
            )
        return inside[0].start, inside[-1].end


def arguments_in(move: Move, text: str, language: str, today: date) -> set[str]:
    """The arguments for which the text holds a possible value. Text and booleans never count."""
    evidence = Evidence(move, text, language, today)
    named = [mention.value for mention in evidence.mentions]
    numbers = [number.value for number in evidence.numbers]
    found: dict[str, Iterable[Any]] = {
        "number": numbers,
        "date": evidence.days,
        "time": evidence.times or [number for number in numbers if number in range(25)],
        "date-time": evidence.days + evidence.times,
    }
    return {
        slot.path[0]
        for slot in evidence.slots
        if found.get(slot.kind) or any(value in slot.values for value in (*named, *numbers))
    }


def _is_among(word: Word, known: set[str]) -> bool:
    return any(same_word(word.text, own) for own in known if own[:1] == word.text[:1])


def _time_unit(slot: Slot) -> timedelta | None:
    words = words_of(slot.name) if slot.kind == "number" else []
    return next(filter(None, (unit_of(word.text) for word in words)), None)


def _lists_times(slot: Slot) -> bool:
    return any(regex.fullmatch(r"\d\d:\d\d|\d{4}-\d\d-\d\d", str(v)) for v in slot.values[:1])

"""Text as people write it, to text as they say it, and the way back for captions and timing."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import regex

from agent.text.languages import UNSPACED
from agent.text.lipsync import Span
from agent.text.spoken import amounts, calendar, names
from agent.text.spoken.locale import Locale, Rule

RULES = (*calendar.RULES, *amounts.RULES, *names.RULES)  # an earlier one wins


@dataclass(frozen=True)
class Spoken:
    written: str
    edits: tuple[tuple[int, int, str], ...] = ()  # in order: from, to, and what is said instead

    @property
    def text(self) -> str:
        text = self.written
        for start, end, said in reversed(self.edits):
            text = text[:start] + said + text[end:]
        return text

    def as_written(self, words: Iterable[Span]) -> tuple[Span, ...]:
        """The times of `text`'s words, given to the written words that they stand for."""
        text, at = self.text, 0
        merged: list[tuple[int, int, float, float]] = []
        for word in words:
            found = max(at, text.find(word.text, at))
            at = found + len(word.text)
            start, end, began = self._origin(found)[0], self._origin(at - 1)[1], word.start
            if merged and start < merged[-1][1]:
                start, _, began, _ = merged.pop()
            merged.append((start, end, began, word.end))
        return tuple(Span(self.written[start:end], *times) for start, end, *times in merged)

    def _origin(self, at: int) -> tuple[int, int]:
        """What one character of `text` was written as."""
        for start, end, said in self.edits:
            if at < start:
                break
            if at < start + len(said):
                return start, end
            at -= len(said) - (end - start)
        return at, at + 1


def as_spoken(
    text: str, language: str, pronunciations: Mapping[str, str] = MappingProxyType({})
) -> Spoken:
    edits: list[tuple[int, int, str]] = []
    rules = (*_respellings(tuple(pronunciations.items())), *RULES)
    for start, end, said in _matches(text, rules, Locale.of(language)):
        if all(end <= other or start >= other_end for other, other_end, _ in edits):
            edits.append((start, end, said))
    return Spoken(text, tuple(sorted(edits)))


def _matches(text: str, rules: Iterable[Rule], locale: Locale) -> Iterator[tuple[int, int, str]]:
    for pattern, say in rules:
        for match in regex.finditer(locale.filled(pattern), text):
            if said := say(match, locale):
                yield match.start(), match.end(), said


@functools.lru_cache(64)
def _respellings(pairs: tuple[tuple[str, str], ...]) -> tuple[Rule, ...]:
    if not pairs:
        return ()
    said = {written.casefold().replace("’", "'"): respelling for written, respelling in pairs}
    words = "|".join(map(regex.escape, sorted(dict(pairs), key=len, reverse=True)))
    words, letter = regex.sub("['’]", "['’]", words), rf"[^\W{UNSPACED}]"
    pattern = rf"(?i)(?<!{letter})(?:{words})(?!{letter})"
    return ((pattern, lambda match, _: said.get(match[0].casefold().replace("’", "'"))),)

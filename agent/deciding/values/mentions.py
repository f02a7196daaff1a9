"""Finds enum values in a text: in full, inflected, misheard, or by a part of the name."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jellyfish
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.deciding.values.numbers import respellings
from agent.text.languages import UNSPACED
from agent.text.words import Word, folded_words, same_word, words_of

MAX_NAME_WORDS = 12
MISHEARD_NAME = 0.8  # least similarity of spelling, over the whole name
MISHEARD_WORD = 0.65  # and over the words that differ: "south tower" is not "north tower"


@dataclass(frozen=True)
class Mention:
    value: Any
    start: int
    end: int
    exact: bool  # the whole name, neither inflected nor misheard
    partial: bool = False  # other words may make it another thing: "sword" in "silver sword"


def find(text: str, values: Iterable[Any]) -> list[Mention]:
    """In order of speaking. Mentions overlap only where the same words fit several values."""
    names = tuple(dict.fromkeys(value for value in values if isinstance(value, str)))
    return _index(names).find(words_of(text)) if names else []


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def sounding_like(text: str, names: Sequence[str]) -> list[str]:
    """The names that a few words in a row sound like: a recogniser spells an invented one so."""
    words = folded_words(text)
    heard = {consonants(words[at : at + n]) for at in range(len(words)) for n in (1, 2, 3)}
    return [
        name for name in names if len(own := consonants(folded_words(name))) >= 3 and own in heard
    ]


def consonants(words: Sequence[str]) -> str:
    """As they sound. A recogniser gets more of them right than of the vowels."""
    code = jellyfish.metaphone("".join(words))
    return str(regex.sub(r"(.)\1+", r"\1", regex.sub("[AEIOUYHW]", "", code)))


class _Match(NamedTuple):
    weight: float  # about the number of letters that agree
    start: int  # in words
    values: Sequence[str]
    exact: bool = False
    partial: bool = False


class _Index:
    def __init__(self, values: Sequence[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)  # by letters, without spaces
        self._parts: dict[str, list[str]] = defaultdict(list)
        self._words: dict[str, tuple[str, ...]] = {}
        self._by_opening: dict[str, set[str]] = defaultdict(set)
        names = [
            (value, words)
            for value in values
            for spelling in (value, *respellings(value.replace("_", " ")))
            if 0 < len(words := tuple(word.text for word in words_of(spelling))) <= MAX_NAME_WORDS
        ]
        endings = Counter(words[1:] for words in {words for _, words in names})
        for value, words in names:
            self._whole["".join(words)].append(value)
            self._words["".join(words)] = words
            for part in _parts_of(words, has_siblings=endings[words[1:]] > 1):
                self._parts[part].append(value)
            for word in words:
                self._by_opening[word[:3]].add(word)
        self._spellings = [letters for letters in self._whole if len(letters) >= 5]
        self._longest = max((len(words) for _, words in names), default=0) + 1

    def find(self, words: Sequence[Word]) -> list[Mention]:
        """The matches that explain the most letters without overlapping."""
        heard = [word.text for word in words]
        plain = [self._uninflected(word) for word in heard]
        best: list[tuple[float, tuple[Mention, ...]]] = [(0, ())]
        for end in range(1, len(words) + 1):
            best.append(best[-1])
            for match in self._ending_at(heard, plain, end):
                weight, earlier = best[match.start]
                if weight + match.weight > best[end][0]:
                    span = words[match.start].start, words[end - 1].end
                    found = (
                        Mention(value, *span, match.exact, match.partial)
                        for value in dict.fromkeys(match.values)
                    )
                    best[end] = (weight + match.weight, (*earlier, *found))
        return list(best[-1][1])

    def _uninflected(self, word: str) -> str:
        alike = (known for known in self._by_opening.get(word[:3], ()) if same_word(word, known))
        return min(alike, key=lambda known: (OSA.distance(word, known), known), default=word)

    def _ending_at(self, heard: list[str], plain: list[str], end: int) -> Iterator[_Match]:
        # Each match costs a little, so that a long name wins over two short ones inside it.
        for start in range(max(0, end - self._longest), end):
            letters, stems = "".join(heard[start:end]), "".join(plain[start:end])
            if letters in self._whole:
                yield _Match(len(letters) - 0.3, start, self._whole[letters], exact=True)
            elif stems in self._whole:
                yield _Match(len(stems) - 0.4, start, self._whole[stems])
            elif stems in self._parts:
                yield _Match(len(stems) * 0.6 - 0.3, start, self._parts[stems], partial=True)
            elif 4 <= len(letters) <= 40:
                yield from self._misheard(plain[start:end], start)

    def _misheard(self, heard: list[str], start: int) -> Iterator[_Match]:
        letters = "".join(heard)
        for spelling, similarity, _ in process.extract(
            letters,
            self._spellings,
            scorer=OSA.normalized_similarity,
            score_cutoff=MISHEARD_NAME - 0.01,
            limit=3,
        ):
            name = self._words[spelling]
            extra = "".join(word for word in heard if word not in name)
            missing = "".join(word for word in name if word not in heard)
            # Short words have many neighbours that differ at one end: bread, break, dread.
            ends_agree = (letters[0], letters[-1]) == (spelling[0], spelling[-1])
            if (
                (len(spelling) > 6 or ends_agree)
                and OSA.normalized_similarity(extra, missing) >= MISHEARD_WORD
                and not any(map(str.isdigit, extra + missing))
            ):
                yield _Match(
                    len(spelling) * (1.5 * similarity - 0.5) - 0.5, start, self._whole[spelling]
                )


def _parts_of(words: tuple[str, ...], *, has_siblings: bool) -> Iterator[str]:
    """Short words are mostly articles and prepositions, so a part does not start or end with one.

    The exceptions are the last word ("brass key"), and a first word that tells names apart ("red
    potion" beside "blue potion").
    """
    last = len(words) - 1
    edges = [
        at
        for at, word in enumerate(words)
        if len(word) >= (3 if at == last or (at == 0 and has_siblings) else 4)
        or regex.match(f"[{UNSPACED}]", word)
    ]
    for start in edges:
        for end in edges:
            part = "".join(words[start : end + 1])
            if len(part) > 1 and end - start < last and not part.isdigit():
                yield part
    if len(edges) == 2:  # "potion of healing" is also a "healing potion"
        yield words[edges[1]] + words[edges[0]]


@functools.lru_cache(64)
def _index(values: tuple[str, ...]) -> _Index:
    return _Index(values)

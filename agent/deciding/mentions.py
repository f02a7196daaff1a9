"""Finds an agent's values in what was heard: exactly, inflected, misheard, or by part of a name."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import jellyfish
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from agent.deciding.words import Word, words_of
from agent.text import english

MAX_NAME_WORDS = 8
NEAR = 0.8  # similarity of spelling that is enough alone
NEAR_IF_SAME_SOUND = 0.55
SHORTEST_NEAR_MISS = 4


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    values: tuple[Any, ...]  # several when the words fit them equally
    weight: float  # about the number of letters that agree
    partial: bool = False


@dataclass(frozen=True)
class _Name:
    value: Any
    stems: tuple[str, ...]
    letters: str


class Lexicon:
    def __init__(self, values: Iterable[Any]) -> None:
        self._by_stems: dict[str, list[Any]] = {}
        self._by_letters: dict[str, list[_Name]] = {}
        self._by_part: dict[str, list[Any]] = {}
        for value in dict.fromkeys(value for value in values if isinstance(value, str)):
            words = [word for word in words_of(value) if not word.is_punctuation]
            if len(words) > 1 and words[0].plain == "the":
                words = words[1:]
            if not 0 < len(words) <= MAX_NAME_WORDS:
                continue
            name = _Name(value, tuple(w.stem for w in words), "".join(w.plain for w in words))
            self._by_stems.setdefault(" ".join(name.stems), []).append(value)
            self._by_letters.setdefault(name.letters, []).append(name)
            content = [word.stem for word in words if word.is_content]
            if len(content) == 2:  # "potion of healing" is also a "healing potion"
                self._by_part.setdefault(f"{content[1]} {content[0]}", []).append(value)
            for part in {*content, *map(" ".join, pairwise(content))}:
                self._by_part.setdefault(part, []).append(value)
        self._spellings = list(self._by_letters)

    def find(self, words: Sequence[Word], known: frozenset[str] = frozenset()) -> list[Mention]:
        """The mentions that explain the most without overlapping.

        `known` stems mean something else to this agent, so they are not taken for near-misses.
        """
        best: list[tuple[float, list[Mention]]] = [(0, [])]
        for end in range(1, len(words) + 1):
            best.append(best[-1])
            for mention in self._ending_at(words, end, known):
                weight, earlier = best[mention.start]
                if weight + mention.weight > best[end][0]:
                    best[end] = (weight + mention.weight, [*earlier, mention])
        return best[-1][1]

    def _ending_at(
        self, words: Sequence[Word], end: int, known: frozenset[str]
    ) -> Iterator[Mention]:
        if words[end - 1].is_punctuation:
            return
        for start in range(end - 1, max(-1, end - MAX_NAME_WORDS - 2), -1):
            if words[start].is_punctuation:
                continue
            span = [word for word in words[start:end] if not word.is_punctuation]
            key, letters = " ".join(w.stem for w in span), "".join(w.plain for w in span)
            if same := self._by_letters.get(letters):
                # Longer names win over their own parts.
                yield Mention(start, end, tuple(n.value for n in same), len(letters) * 1.1 - 0.5)
            elif key in self._by_stems and (len(span) > 1 or span[0].plain not in english.FILLER):
                yield Mention(start, end, tuple(self._by_stems[key]), len(letters) * 1.1 - 0.6)
            elif key in self._by_part and all(word.is_content for word in span):
                yield Mention(start, end, tuple(self._by_part[key]), len(letters) / 2, partial=True)
            elif any(word.is_content and word.stem not in known for word in span):
                yield from self._near_misses(span, letters, start, end)

    def _near_misses(
        self, span: list[Word], letters: str, start: int, end: int
    ) -> Iterator[Mention]:
        candidates = process.extract(
            letters,
            self._spellings,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=NEAR_IF_SAME_SOUND,
            limit=3,
        )
        for spelling, similarity, _ in candidates:
            name = self._by_letters[spelling][0]
            if min(len(letters), len(spelling)) < SHORTEST_NEAR_MISS or _differs(span, name):
                continue
            close = similarity >= NEAR and len(spelling) > 5
            if close or _sound(letters) == _sound(spelling):
                weight = len(spelling) - 1.5 * Levenshtein.distance(letters, spelling)
                yield Mention(start, end, (name.value,), max(weight, 1))


def _differs(span: list[Word], name: _Name) -> bool:
    """Whether a long name agrees overall, but one of its words is plainly another word."""
    heard = [word.stem for word in span]
    if [s for s in heard if s.isdigit()] != [s for s in name.stems if s.isdigit()]:
        return True
    extra = "".join(s for s in heard if s not in name.stems)
    missing = "".join(s for s in name.stems if s not in heard)
    return Levenshtein.normalized_similarity(extra, missing) < 0.5 and _sound(extra) != _sound(
        missing
    )


@functools.lru_cache(20_000)
def _sound(letters: str) -> str:
    return jellyfish.metaphone(letters.removesuffix("s"))

"""A text as something to look up."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from agent.audio.pcm import Samples
from agent.deciding.values.mentions import folded_words, same_word

PLAIN_WEIGHT = 0.35


@dataclass(frozen=True)
class Query:
    text: str
    words: dict[str, float]
    vector: Samples | None  # None without an encoder

    @classmethod
    def of(cls, text: str, plain: Collection[str], vector: Samples | None) -> Query:
        words = {word: PLAIN_WEIGHT if word in plain else 1 for word in folded_words(text)}
        return cls(text, words, vector)


def content_words(text: str, plain: Collection[str]) -> set[str]:
    return {word for word in folded_words(text) if word not in plain}


def found_in(words: Collection[str], text: str) -> set[str]:
    """Those of `words` that the text has, in some inflection."""
    known = set(folded_words(text))
    return {
        word
        for word in words
        if word in known or any(same_word(word, other) for other in known if other[0] == word[0])
    }

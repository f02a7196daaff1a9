"""A text's words, without their case and accents."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from agent.text.languages import UNSPACED

_WORD = regex.compile(
    rf"(?V1)[{UNSPACED}]\p{{M}}*|\d+|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+?(?:(?<=\p{{Ll}})(?=\p{{Lu}})"
    rf"|(?![[\p{{L}}\p{{M}}]--[{UNSPACED}]]))"
)


class Word(NamedTuple):
    text: str  # without case or accents
    start: int
    end: int


def words_of(text: str) -> list[Word]:
    """In a script without spaces, each character counts as a word."""
    return [Word(_fold(match[0]), *match.span()) for match in _WORD.finditer(text)]


def folded_words(text: str) -> list[str]:
    return [word.text for word in words_of(text)]


def same_word(one: str, other: str) -> bool:
    """Whether two folded words differ by no more than an ending."""
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or short.isdigit():
        return one == other
    shared = Prefix.similarity(short, long)
    if shared == len(short):
        return len(long) - shared <= min(3, shared // 2)
    return shared >= 4 and shared == len(short) - 1 and 2 <= len(long) - shared <= 3


def found_in(words: Iterable[str], text: str) -> set[str]:
    """Those of the folded `words` that the text has, in some inflection."""
    known = set(folded_words(text))
    return {
        word
        for word in words
        if word in known or any(same_word(word, other) for other in known if other[0] == word[0])
    }


def _fold(word: str) -> str:
    # Only the marks of alphabets are dropped: in other scripts they are vowels.
    letters = unicodedata.normalize("NFKD", word).casefold()
    return "".join(char for char in letters if not "\u0300" <= char <= "\u036f")

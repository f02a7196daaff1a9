"""Text as a list of words that compare alike however they were spelled, spoken or inflected."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import snowballstemmer
from text_to_num import alpha2digit

from agent.text import english

MAX_CACHED_CHARS = 60

_TOKEN = re.compile(r"(?<!\w)-?\d+(?:[.:]\d+)?|\d+|[^\W\d_]+(?:'[a-z]+)?|[%&]|[.,;:!?—]")
_NOT_A_COUNT = re.compile(r"\b((?:the|that|this|which|another|no|every)\s+(?:\w+\s+)?)one\b", re.I)
_ONE = "onepronoun"


@dataclass(frozen=True)
class Word:
    text: str  # as written
    plain: str  # lower case, without accents

    @functools.cached_property
    def stem(self) -> str:
        return stem(self.plain)

    @property
    def is_punctuation(self) -> bool:
        return self.plain in ".,;:!?—"

    @property
    def number(self) -> int | float | None:
        if not re.fullmatch(r"-?\d{1,15}(\.\d+)?", self.plain):
            return None
        return float(self.plain) if "." in self.plain else int(self.plain)

    @property
    def is_content(self) -> bool:
        return self.plain.isalpha() and self.plain not in english.FILLER


@functools.lru_cache(20_000)
def stem(plain: str) -> str:
    singular = english.IRREGULAR_PLURALS.get(plain, plain)
    return str(snowballstemmer.stemmer("english").stemWord(singular))


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


def words_of(text: str) -> tuple[Word, ...]:
    """Names come back on every turn, so they are cached. Longer texts are not kept."""
    return _cached_words(text) if len(text) <= MAX_CACHED_CHARS else _words(text)


def _words(text: str) -> tuple[Word, ...]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<=\w)-", " ", text.replace("’", "'"))
    text = alpha2digit(_NOT_A_COUNT.sub(rf"\1{_ONE}", text), "en", 0).replace(_ONE, "one")
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\d),(?=\d{3})", "", text)
    text = re.sub(r"\b(minus|negative) (?=\d)", "-", text)
    text = re.sub(r"\bhalf a dozen\b", "6", text, flags=re.I)
    text = re.sub(r"\b(\d{1,3}) dozen\b", lambda match: str(12 * int(match[1])), text)
    # Trade is put in the speaker's own terms.
    text = re.sub(r"\bsell (?:me|us)\b", "buy", text, flags=re.I)
    text = re.sub(
        r"\b(?:(?<=you )(?:want to |like to )?buy|buy(?= my))\b", "sell", text, flags=re.I
    )
    return tuple(word for token in _TOKEN.findall(text) for word in _spelled_out(token))


_cached_words = functools.lru_cache(10_000)(_words)


def _spelled_out(token: str) -> Iterator[Word]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", token) if not unicodedata.combining(c))
    plain = plain.casefold()
    plain = english.CONTRACTIONS.get(plain) or english.NUMBER_WORDS.get(plain, plain)
    for ending, word in english.ENDINGS.items():
        if plain.endswith(ending):
            plain = f"{plain.removesuffix(ending)} {word}"
    if plain.endswith("'s"):
        plain = plain[:-2] + (" is" if plain[:-2] in english.TAKES_IS else "")
    first, *rest = plain.replace("'", "").split() or [token]
    yield Word(token, first)
    yield from (Word("", word) for word in rest)

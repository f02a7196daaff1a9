"""The names in a turn, even if misheard. Each is called, or only mentioned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic

import regex
from rapidfuzz.distance import JaroWinkler

from agent.deciding.values.mentions import consonants
from agent.scenes.floor import Who
from agent.text.words import Word, folded_words, words_of

MISHEARD = 0.8  # least likeness of spelling to a name
_SET_OFF = regex.compile(r"^\s*(?:[,.!?:;…—]|$)")
_AFTER_A_MARK = regex.compile(r"(?:^|[,.!?:;…—])\s*$|,\s*\p{Lu}\w+\.? $")  # perhaps with a title


@dataclass(frozen=True)
class Naming(Generic[Who]):
    who: Who
    heard: str
    is_plain: bool  # the exact name opens the turn, set off by a mark
    is_called: bool | None  # None: only the reader can tell


def namings(text: str, names: Mapping[Who, Sequence[str]]) -> list[Naming[Who]]:
    """In order of speaking. A name that several share is nobody's."""
    words, found, at = words_of(text), [], 0
    spelt = {who: [folded_words(name) for name in own] for who, own in names.items()}
    while at < len(words):
        fits = {
            who: max(_fits(text, words[at:], own), default=(0, 0)) for who, own in spelt.items()
        }
        score, length = best = max(fits.values())
        owners = [who for who in fits if fits[who] == best]
        if score and len(owners) == 1:
            start, end = words[at].start, words[at + length - 1].end
            is_plain = score == 1 and at == 0 and bool(_SET_OFF.match(text[end:]))
            found.append(
                Naming(owners[0], text[start:end], is_plain, _is_called(text[:start], text[end:]))
            )
        at += max(1, length)
    return found


def _is_called(before: str, after: str) -> bool | None:
    """Marks set off a name that is called. People leave them out only at either end of a turn."""
    is_early = len(words_of(before)) <= 1  # as after "Hey"
    if (_AFTER_A_MARK.search(before) and _SET_OFF.match(after)) or (is_early and after[:1] == ","):
        return True
    is_at_an_end = is_early or not words_of(after) or after[:1] == ","
    return None if is_at_an_end and not after.startswith(("'", "’")) else False


def _fits(text: str, words: list[Word], names: list[list[str]]) -> Iterator[tuple[float, int]]:
    """The likeness and the length of each. A recogniser gives a misheard name a capital."""
    is_name = text[words[0].start].isupper()
    for name in filter(None, names):
        for length in range(1, min(len(words), len(name) + 1) + 1):
            heard, own = "".join(word.text for word in words[:length]), "".join(name)
            sounds_alike = len(sound := consonants([own])) > 1 and sound == consonants([heard])
            score = max(JaroWinkler.similarity(heard, own), MISHEARD * sounds_alike)
            is_near = is_name and score >= MISHEARD and abs(len(heard) - len(own)) <= 2
            yield from [(score, length)] if heard == own or is_near else []

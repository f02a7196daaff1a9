"""Proper names, by their capitals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import regex

MAX_NAME_CHARS = 40

# A capital says nothing at the start of a sentence, a line or a quotation.
_NAME = regex.compile(
    r"(?<=[\p{L}\d,;][*_]{0,2} [*_]{0,2})\p{Lu}\p{Ll}+(?:[ -]\p{Lu}\p{Ll}+){0,3}\b"
)
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+\b")
_LOWER_CASE = regex.compile(r"\b\p{Ll}+\b")
_OWN_NAME = regex.compile(
    r"(?<=(?i:\byou(?: are|['’]re| play)|\b(?:named|called|name is|bist|eres|es|sei|és)) )"
    r"(?:\p{Lu}[\p{L}'’-]+\.? ){0,2}\p{Lu}[\p{L}'’-]+"
)
_ROLE = regex.compile(
    r"\b(?:an?|the) (?:[\w'’-]+ ){0,3}?(\p{Ll}+)(?=[.,;]|$| (?:who|of|in|at|on|from|with|for)\b)"
)


def introduction(instructions: str) -> tuple[str, str]:
    """The name and the role in "You are Tobin, an old ferryman who...". Either may be empty."""
    opening = regex.split(r"(?<=\w{4})[.!\n]", instructions[:300].strip(), maxsplit=1)[0]
    named = _OWN_NAME.search(opening)
    role = _ROLE.search(opening.partition(" who ")[0])
    return named[0] if named else "", role[1] if role else ""


def without_calling(text: str, names: Sequence[str]) -> str:
    """Without a name that a comma sets off at either end: it is called, and is not the topic."""
    called = r"(?i)^\L<names>,\s*|,\s*\L<names>(?=[.!?]*$)"
    return str(regex.sub(called, "", text, names=names)) if names else text


def names_within(sentence: str) -> list[str]:
    return list(_NAME.findall(sentence))


def names_in(text: str) -> list[str]:
    """Of a long text, the most frequent first. A word that is also in lower case is no name."""
    plain, counts = set(_LOWER_CASE.findall(text)), Counter(_CAPITALISED.findall(text))
    names = [
        name
        for name in dict.fromkeys(names_within(text))
        if len(name) <= MAX_NAME_CHARS and not plain.issuperset(_LOWER_CASE.findall(name.lower()))
    ]
    return sorted(names, key=lambda name: -min(map(counts.__getitem__, _CAPITALISED.findall(name))))

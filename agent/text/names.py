"""Proper names, by their capitals."""

from __future__ import annotations

from collections import Counter

import regex

MAX_NAME_CHARS = 40

# A capital says nothing at the start of a sentence, a line or a quotation.
_NAME = regex.compile(
    r"(?<=[\p{L}\d,;][*_]{0,2} [*_]{0,2})\p{Lu}\p{Ll}+(?:[ -]\p{Lu}\p{Ll}+){0,3}\b"
)
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+\b")
_LOWER_CASE = regex.compile(r"\b\p{Ll}+\b")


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

"""Abbreviations, and Roman numerals after a name."""

from __future__ import annotations

from typing import Any

import regex

from agent.text.spoken.locale import Locale, Rule

_ROMAN = {"I": 1, "V": 5, "X": 10}
# What is counted, where a person is numbered.
_COUNTED = (
    "Act|Book|Chapter|Class|Episode|Level|Mark|Part|Phase|Rank|Scene|Stage|Tier|Type|Volume|War"
    "|Kapitel|Teil|Capítulo|Parte"
)
_RULERS = "King|Queen|Pope|Emperor|Empress|Prince|Duke|Tsar|König|Rey|Roi"


def _abbreviation(match: Any, locale: Locale) -> str:
    is_last = match.end() == len(match.string) and match[0].endswith(".")
    return f"{locale.words['abbreviations'][match[0]]}{'.' * is_last}"


def _saint_or_street(match: Any, locale: Locale) -> str | None:
    if locale.language != "en":
        return None
    before, after = match.string[: match.start()], match.string[match.end() :]
    has_name = regex.search(r"\S \p{Lu}\w* $|\d\w* $", before)
    return "Saint" if regex.match(r" \p{Lu}", after) and not has_name else "Street"


def _numeral(match: Any, locale: Locale) -> str | None:
    values = [_ROMAN[letter] for letter in match[0]]
    nexts = [*values[1:], 0]
    number = sum(-v if v < after else v for v, after in zip(values, nexts, strict=True))
    before, regnal = match.string[: match.start()], locale.words.get("regnal")
    if regex.search(rf"\b(?:{_COUNTED}) $", before):
        is_pronoun = match[0] == "I" and regex.match(r"['’]| \p{Ll}", match.string[match.end() :])
        return None if is_pronoun and not before.endswith("War ") else locale.say(number)
    if len(values) == 1 and not regex.search(rf"\b(?:{_RULERS}) \w+ $", before):
        return None  # a pronoun, or an initial
    return regnal.format(ordinal=locale.say(number, "ordinal")) if regnal else locale.say(number)


RULES: tuple[Rule, ...] = (
    (r"(?<![\w.])@abbreviation(?!\w)", _abbreviation),
    (r"\bSt\.", _saint_or_street),
    (r"(?<=\b\p{Lu}\p{Ll}+ )(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})\b(?<=[IVX])", _numeral),
)

"""One language's words for numbers, units and months, from num2words, CLDR and words.yaml."""

from __future__ import annotations

import functools
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import babel
import regex
import yaml
from num2words import num2words

WORDS: dict[str, dict[str, Any]] = yaml.safe_load(
    Path(__file__).with_name("words.yaml").read_text(encoding="utf-8")
)
# Both 1,234.5 and 1.234,5: a mark before exactly three digits groups them.
NUMBER = r"(?:[1-9]\d{0,2}(?:[,.]\d{3}){1,4}(?!\d)|\d{1,12})(?:[.,]\d{1,6})?(?!\d)"


class Locale:
    def __init__(self, language: str) -> None:
        self.language = language
        self.cldr = babel.Locale(language if babel.localedata.exists(language) else "en")
        self.words = WORDS.get(language, {})
        self.months = {
            name.rstrip("."): number
            for width in ("abbreviated", "wide")
            for number, name in self.cldr.months["format"][width].items()
        }
        self._parts = {
            "@number": NUMBER,
            "@month": _any_of(self.months),
            "@abbreviation": _any_of(self.words.get("abbreviations", ())),
        }

    @classmethod
    @functools.lru_cache(32)
    def of(cls, language: str) -> Locale:
        return cls(language)

    def filled(self, pattern: str) -> str:
        for name, part in self._parts.items():
            pattern = pattern.replace(name, part)
        return pattern

    def value(self, written: str) -> Decimal:
        point = self.cldr.number_symbols["latn"]["decimal"]
        *groups, last = regex.split("[.,]", written)
        is_fraction = groups and (len(last) != 3 or written[-4] == point or groups == ["0"])
        return Decimal("".join(groups) + "." * bool(is_fraction) + last)

    def say(self, number: Decimal | int, form: str = "cardinal") -> str:
        try:
            return str(num2words(number, lang=self.language, to=form)).replace(",", "")
        except (NotImplementedError, OverflowError, TypeError):  # the synthesiser reads digits
            return str(number)

    def count(self, number: Decimal | int) -> str:
        """Before a noun."""
        return str(self.words["one"]) if number == 1 and "one" in self.words else self.say(number)


Rule = tuple[str, Callable[[Any, Locale], str | None]]  # a pattern, and what is said for a match


def _any_of(words: Any) -> str:
    return f"(?:{'|'.join(map(regex.escape, sorted(words, key=len, reverse=True))) or '(?!)'})"

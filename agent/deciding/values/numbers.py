"""Reads the numbers in a text, in digits or in words."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex
from num2words import num2words
from text_to_num import Token, alpha2digit, find_numbers

from agent.text.languages import UNSPACED

PARSED_LANGUAGES = ("en", "da", "de", "es", "fr", "it", "nl", "pt")  # those that text2num reads

# Digits after a letter belong to a code, such as "mp3".
_DIGITS = regex.compile(r"(?<![\p{Latin}\d])(?:(?<!\w)[-−])?\d{1,30}(?:[.,]\d{1,20}){0,6}(?!\d)")
_TOKEN = regex.compile(r"\w+(?:-\w+)*|[^\w\s]")


@dataclass(frozen=True)
class Number:
    value: int | float
    start: int
    end: int
    digits: str = ""  # of one that was said digit by digit, with its leading zeros
    ordinal: bool = False


def read_numbers(text: str, language: str, *, join_digits: bool = True) -> list[Number]:
    """In order of speaking. With `join_digits`, "four eight two one" is one number."""
    language = language.partition("-")[0].lower()
    found = sorted([*_in_digits(text, language), *_in_words(text, language)], key=lambda n: n.start)
    if minus := _spelled(-1, language).removesuffix(_spelled(1, language)).strip():
        found = [
            replace(n, value=-n.value) if text[: n.start].lower().endswith(f"{minus} ") else n
            for n in found
        ]
    return list(_joined(found, text)) if join_digits else found


def respellings(name: str) -> set[str]:
    """A name with its number words as digits, and its digits as words, in any language."""
    spellings = {alpha2digit(name, language, 0) for language in PARSED_LANGUAGES}
    if len(numbers := regex.findall(r"[0-9]+", name)) == 1 and len(numbers[0]) <= 3:
        spellings |= {
            name.replace(numbers[0], f" {_spelled(int(numbers[0]), language)} ")
            for language in PARSED_LANGUAGES
        }
    return spellings - {name}


def whole(value: float) -> int | float:
    return int(value) if value == int(value) else value


def _in_digits(text: str, language: str) -> Iterator[Number]:
    thousands = "[.,]" if language in PARSED_LANGUAGES[1:] else ","
    for match in _DIGITS.finditer(text):
        written = match[0].replace("−", "-")
        if grouped := regex.fullmatch(
            rf"-?[1-9]\d{{0,2}}({thousands})\d{{3}}(?:\1\d{{3}})*(?:(?!\1)[.,]\d+)?", written
        ):
            written = written.replace(grouped[1], "")
        written = written.replace(",", ".")
        if written.count(".") <= 1:
            yield Number(whole(float(written)) if "." in written else int(written), *match.span())


class _Token(Token):  # type: ignore[misc]
    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


def _in_words(text: str, language: str) -> Iterator[Number]:
    if language not in PARSED_LANGUAGES:
        table, pattern = _number_words(language)
        for match in pattern.finditer(text):
            if match[0].lower() in table:
                yield Number(table[match[0].lower()], *match.span())
        return
    tokens = list(_TOKEN.finditer(text))
    for found in find_numbers([_Token(token[0]) for token in tokens], language, 0):
        span = tokens[found.start].start(), tokens[found.end - 1].end()
        digits = found.text if regex.fullmatch(r"0\d+", found.text) else ""
        if not regex.search(r"\d", text[slice(*span)]):
            yield Number(whole(found.value), *span, digits, found.is_ordinal)


@functools.lru_cache(32)
def _number_words(language: str) -> tuple[dict[str, int], regex.Pattern[str]]:
    """For a language that num2words can write but text2num cannot read."""
    table = {word: value for value in range(1001) if (word := _spelled(value, language))}
    pattern = rf"\b\L<words>\b|(?=[{UNSPACED}])\L<words>" if table else "(?!)"
    return table, regex.compile(pattern, regex.IGNORECASE, ignore_unused=True, words=list(table))


def _spelled(value: int, language: str) -> str:
    try:
        return str(num2words(value, lang=language)).lower()
    except (NotImplementedError, LookupError, TypeError, ValueError):
        return ""


def _joined(numbers: list[Number], text: str) -> Iterator[Number]:
    def is_digit(number: Number) -> bool:
        return bool(number.digits) or (number.value in range(10) and not number.ordinal)

    runs: list[list[Number]] = []
    for number in numbers:
        last = runs[-1][-1] if runs else None
        adjacent = last and not text[last.end : number.start].strip(" ,-")
        if last and adjacent and is_digit(last) and is_digit(number):
            runs[-1].append(number)
        else:
            runs.append([number])
    for run in runs:
        start, end = run[0].start, run[-1].end
        # "Two, three ales" is a guess or a correction.
        if len(run) > 2 or (len(run) == 2 and "," not in text[start:end]):
            digits = "".join(number.digits or str(number.value) for number in run)
            yield Number(int(digits), start, end, digits)
        else:
            yield from run

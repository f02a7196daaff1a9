"""Reads the days, times of day and durations in a text."""

from __future__ import annotations

import functools
from datetime import date, datetime, time, timedelta
from typing import Any

import regex
from dateparser.date import DateDataParser
from text_to_num import alpha2digit

from agent.deciding.values.numbers import read_numbers
from agent.text.languages import UNSPACED

MAX_WORDS = 80  # each costs a few parses of about a millisecond
MAX_SPAN_WORDS = 4
# An offset from now keeps these microseconds, and a clock time or a calendar date does not.
_NOW = time(microsecond=17)
_LATER = timedelta(days=100)
_WORD = regex.compile(rf"(?V1)[{UNSPACED}]|[\w--[{UNSPACED}]]+(?:[.:/'’-][\w--[{UNSPACED}]]+)*")
# dateparser reads clock times and decimals, but not these.
_FRACTIONS = (
    (r"\bhalf past (\d+)", r"\1:30"),
    (r"\b(?:a )?quarter past (\d+)", r"\1:15"),
    (r"\b(?:a )?quarter to (\d+)", lambda m: f"{int(m[1]) - 1 or 12}:45"),
    (r"\ban? (\w+) and a half", r"1.5 \1"),
    (r"(\d+) (\p{L}+ )?and a half", r"\1.5 \2"),
    (r"\b(?:a )?half(?: of)? an? ", "0.5 "),
    (r"\b(?:a|(\d)) quarters? of an hour", lambda m: f"{15 * int(m[1] or 1)} minutes"),
)
_LATE = regex.compile(r"(?i)(?<!good )\b(?:afternoon|evening|tonight)\b")
_EARLY = regex.compile(r"(?i)\bmorning\b|\d ?a\.?m\b")

Value = date | time | timedelta


def read_dates(text: str, language: str, today: date) -> list[Value]:
    """In order of speaking. A day without a year is the next one, unless another gives the year.

    dateparser's own search joins neighbouring numbers ("for 2 on December 30th" is in 2030), so
    each short span is parsed alone, and those that waste the fewest words are kept.
    """
    language = language.partition("-")[0].lower()
    for spoken, written in _FRACTIONS if language == "en" else ():
        if "half" in text.lower() or "quarter" in text.lower():
            text = regex.sub(spoken, written, alpha2digit(text, "en", 0), flags=regex.IGNORECASE)
    words = _words(text, language)[:MAX_WORDS]

    def spelled(start: int, end: int) -> str:
        joined = " ".join(word for word, _, _ in words[start:end])
        return str(regex.sub(rf" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ", "", joined))

    def meaning(span: str, *, bare: bool = False) -> tuple[Value | None, Value | None]:
        # In December, "the 30th" differs from "December 30th" only when read on another day.
        value = _parse(span, language, today, bare=bare)
        is_day = isinstance(value, date)
        return value, _parse(span, language, today + _LATER, bare=bare) if is_day else None

    def is_count(start: int, end: int) -> bool:
        """Whether a number was taken for a day of the month: "at 7", "2 on Friday"."""
        counts = [at for at in range(start, end) if regex.fullmatch(r"\d\d?\.?", words[at][0])]
        rest = " ".join(words[at][0] for at in range(start, end) if at not in counts)
        digits = " ".join(words[at][0] for at in counts)
        now, later = meaning(spelled(start, end))
        # In "morning at 9" it is the month, and the day is whichever today's is.
        no_day = (
            isinstance(now, date)
            and isinstance(later, date)
            and now.day != later.day
            and later != now + _LATER
        )
        return bool(counts) and (
            no_day
            or not regex.search(rf"\w{{3}}|[{UNSPACED}]", rest)
            or isinstance(meaning(rest)[0], date)
            or meaning(digits, bare=True) == meaning(spelled(start, end))
        )

    spans: list[tuple[int, int, Value]] = []
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + MAX_SPAN_WORDS) + 1):
            value, _ = whole = meaning(spelled(start, end))
            shorter = meaning(spelled(start + 1, end)), meaning(spelled(start, end - 1))
            if value is None or whole in shorter:
                continue
            if not (isinstance(value, date) and is_count(start, end)):
                spans.append((start, end, value))

    def merit(span: tuple[int, int, Value]) -> float:
        start, end, _ = span
        whole = meaning(spelled(start, end))
        without = (f"{spelled(start, at)} {spelled(at + 1, end)}" for at in range(start, end))
        wasted = sum(meaning(rest) == whole for rest in without)
        return end - start - 1.5 * wasted + 0.6 * bool(regex.search(r"\d", spelled(start, end)))

    kept: list[tuple[int, int, Value]] = []
    for span in sorted(spans, key=merit, reverse=True):
        # "Demain à 20 heures" parses as one offset, but its day still counts.
        is_word = isinstance(span[2], date) and spelled(span[0], span[1]).isalpha()
        rivals = [other for other in kept if not (is_word and not isinstance(other[2], date))]
        if all(span[1] <= start or end <= span[0] for start, end, _ in rivals):
            kept.append(span)
    years = {
        year for start, end, _ in kept for year in regex.findall(r"\d{4}", spelled(start, end))
    }
    moments = []
    for start, end, value in sorted(kept, key=lambda span: span[0]):
        if len(years) == 1 and isinstance(value, date) and regex.search(r"\d", spelled(start, end)):
            dated = _parse(f"{spelled(start, end)} {min(years)}", language, today)
            if isinstance(dated, date) and (dated.month, dated.day) == (value.month, value.day):
                value = dated
        is_late = _LATE.search(text) and not _EARLY.search(text)
        if isinstance(value, time) and is_late and 0 < value.hour < 12:
            value = value.replace(hour=value.hour + 12)
        moments.append(value)
    return moments


def duration_in(text: str, language: str, today: date) -> timedelta | None:
    """All of a text's lengths of time together, as in "two minutes and ten seconds"."""
    values = read_dates(text, language, today)
    return sum((each for each in values if isinstance(each, timedelta)), timedelta()) or None


def unit_of(word: str) -> timedelta | None:
    """The length of time that a word of an argument's name stands for, such as `minutes`."""
    value = _parse(f"1 {word}", "en", date(2000, 1, 1)) if len(word) > 3 else None
    return value if isinstance(value, timedelta) else None


def _words(text: str, language: str) -> list[tuple[str, int, int]]:
    """With number words as digits, since dateparser reads few of them."""
    spoken = [
        (f"{number.value}{'.' if number.ordinal else ''}", number.start, number.end)
        for number in read_numbers(text, language, join_digits=False)
        if text[number.start].isalpha() and (number.value != 1 or number.ordinal)
    ]
    others = [
        (match[0], *match.span())
        for match in _WORD.finditer(text)
        if not any(start < match.end() and match.start() < end for _, start, end in spoken)
    ]
    return sorted(spoken + others, key=lambda word: word[1])


@functools.lru_cache(20_000)
def _parse(words: str, language: str, today: date, *, bare: bool = False) -> Value | None:
    words = regex.sub(r"\b(\d\d?)[ .]([0-5]\d)\b(?= ?[ap]\.?m\b)", r"\1:\2", words.strip())
    if not words or (regex.fullmatch(r"[\d ]+|\d+[.,]\d*", words) and not bare):
        return None
    try:
        found = _parser(language, today).get_date_data(words)
    except (ValueError, OverflowError):  # an unknown language, or a year out of range
        return None
    moment: datetime | None = found.date_obj
    if moment is None or moment.tzinfo:
        return None
    offset = moment - datetime.combine(today, _NOW)
    if moment.microsecond == _NOW.microsecond:
        # "In 2 days" is a date. "2 days" is a duration, which points whichever way is preferred.
        past = _parser(language, today, "past").get_date_data(words).date_obj
        if offset.seconds or past != moment:
            return abs(offset)
        return moment.date() if found.period in ("day", "week") else None
    if found.period == "time":
        return moment.time()
    # Short names of days are also common words: "sat", "die", "mar".
    named = regex.search(rf"\d|\w{{4}}|[{UNSPACED}]", words)
    plausible = abs(offset.days) <= 366 or regex.search(r"\d{4}|\d[./-]\d+[./-]\d", words)
    return moment.date() if found.period in ("day", "part_of_day") and named and plausible else None


@functools.lru_cache(32)
def _parser(language: str, today: date, prefer: str = "future") -> Any:
    settings: Any = {
        "RELATIVE_BASE": datetime.combine(today, _NOW),
        "PREFER_DATES_FROM": prefer,
        "RETURN_TIME_AS_PERIOD": True,
    }
    return DateDataParser(languages=[language], settings=settings)

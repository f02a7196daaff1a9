"""Times, dates and years."""

from __future__ import annotations

from datetime import date
from typing import Any

import regex
from babel.dates import format_date

from agent.text.spoken.locale import Locale, Rule

_HALF = r"(?i:(?P<half>[ap])(?:m\b|\.m\.(?! \p{Lu}|$)|\.m\b))"
_CLOCK = r"(?P<hour>[01]?\d|2[0-4])"
_YEAR = r"(?P<year>1[1-9]\d\d|20\d\d)"
_DAY = r"(?P<day>[12]\d|3[01]|0?[1-9])"
_NO_COUNT = r"(?!\w|[.,:]\d)"


def _time(match: Any, locale: Locale) -> str | None:
    if not (forms := locale.words.get("time")):
        return None
    parts = match.groupdict()
    hour, minute, half = int(parts["hour"]), int(parts.get("minute") or 0), parts.get("half")
    if locale.language != "en":
        return str(forms[minute > 0].format(hour=locale.count(hour), minute=locale.say(minute)))
    if not half and not 0 < hour <= 12:
        hour, half = hour % 12 or 12, "p" if 12 < hour < 24 else "a"
    minutes = f"{'oh ' * (minute < 10)}{locale.say(minute)}" if minute else ""
    ending = f"{half.upper()}-M" if half else "" if minute else "o'clock"
    return " ".join(filter(None, [locale.say(hour), minutes, ending]))


def _date(match: Any, locale: Locale) -> str | None:
    parts = match.groupdict()
    day, year = int(parts["day"]), parts["year"] and int(parts["year"])
    month = locale.months.get(parts["month"]) or int(parts["month"])
    if "/" in match[0] and locale.language == "en" and day <= 12:
        day, month = month, day
    try:
        written = format_date(date(year or 2000, month, day), "long", locale.cldr)
    except ValueError:
        return None
    name, nth = locale.cldr.months["format"]["wide"][month], locale.say(day, "ordinal")
    if locale.language == "en":
        is_day_first = match[0][0].isdigit() and parts["month"].isalpha()
        has_article = match.string[: match.start()].lower().endswith("the ")
        said = f"{'the ' * (not has_article)}{nth} of {name}" if is_day_first else f"{name} {nth}"
    elif locale.language == "de":
        is_dative = regex.search(r"(?i)\b(?:[a-z]*m|den) $", match.string[: match.start()])
        said = f"{nth}{'n' if is_dative else 'r'} {name}"
    else:
        return None if parts["month"].isalpha() else written
    return f"{said}, {locale.say(year, 'year')}" if year else said


def _year(match: Any, locale: Locale) -> str | None:
    if locale.language not in ("en", "de"):
        return None
    return locale.say(int(match["year"]), "year")


def _decade(match: Any, locale: Locale) -> str | None:
    said = locale.say(int(match[1]), "year")
    return regex.sub("y$", "ie", said) + "s" if locale.language == "en" else None


def _to(match: Any, locale: Locale) -> str | None:
    return f" {locale.words['to']} " if "to" in locale.words else None


RULES: tuple[Rule, ...] = (
    (rf"\b{_YEAR}-(?P<month>\d\d)-{_DAY}\b", _date),
    (rf"\b{_DAY}(?P<mark>[./])(?P<month>\d\d?)(?P=mark){_YEAR}\b", _date),
    (rf"\b(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}\b", _date),
    (rf"\b{_DAY}(?:st|nd|rd|th|\.)? (?:of )?(?P<month>@month)\b(?:,? {_YEAR}\b)?", _date),
    (rf"\b(?P<month>@month)\.? {_DAY}(?:st|nd|rd|th)?(?:, {_YEAR})?{_NO_COUNT}", _date),
    (rf"(?<![\w:.]){_CLOCK}(?:[:.](?P<minute>[0-5]\d))? ?{_HALF}", _time),
    (rf"(?<![\w:]){_CLOCK}[:h](?P<minute>[0-5]\d)(?: Uhr| uur| o'clock)?(?!\w|:\d)", _time),
    (r"(?<=\d:\d\d|\d ?[ap]m) ?[-–] ?(?=\d)|(?<=\d) ?[-–] ?(?=\d\d?(?::\d\d| ?[ap]m))", _to),
    (rf"(?<=\b(?i:in|since|until|year|circa|seit|jahre?|@month) ){_YEAR}{_NO_COUNT}", _year),
    (r"\b(1[1-9]\d0|20\d0|[2-9]0)'?s\b", _decade),
)

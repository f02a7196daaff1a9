"""Money, units, ranges, fractions and ordinals."""

from __future__ import annotations

import unicodedata
from decimal import Decimal
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Any

import regex
from babel.numbers import get_currency_name
from babel.units import format_unit

from agent.text.spoken.locale import Locale, Rule

# With another currency of the same name. What the two names share has no country in it.
CURRENCIES = {
    "$": ("USD", "CAD"), "£": ("GBP", "EGP"), "€": ("EUR", "EUR"), "¥": ("JPY", "JPY"),
    "₹": ("INR", "PKR"), "₩": ("KRW", "KPW"), "USD": ("USD", "CAD"), "EUR": ("EUR", "EUR"),
    "GBP": ("GBP", "EGP"),
}  # fmt: skip
SMALL_CHANGE = {"$": ("cent", "cents"), "€": ("cent", "cents"), "£": ("penny", "pence")}
UNITS = {
    "km/h": "kilometer-per-hour", "kph": "kilometer-per-hour", "mph": "mile-per-hour",
    "m/s": "meter-per-second", "km": "length-kilometer", "cm": "length-centimeter",
    "mm": "length-millimeter", "m": "length-meter", "m²": "square-meter", "mi": "length-mile",
    "ft": "length-foot", "yd": "length-yard", "kg": "kilogram", "mg": "mass-milligram",
    "g": "mass-gram", "lb": "mass-pound", "lbs": "mass-pound", "oz": "mass-ounce",
    "ml": "milliliter", "mL": "milliliter", "l": "volume-liter", "L": "volume-liter",
    "h": "duration-hour", "hr": "duration-hour", "hrs": "duration-hour", "min": "duration-minute",
    "mins": "duration-minute", "sec": "duration-second", "ms": "millisecond", "°C": "celsius",
    "°F": "fahrenheit", "°": "angle-degree", "%": "concentr-percent", "kB": "kilobyte",
    "MB": "megabyte", "GB": "gigabyte", "kW": "power-kilowatt", "kWh": "energy-kilowatt-hour",
}  # fmt: skip
_ALONE = r"(?<![\w.,:/-])"
_AMOUNT = r"(?P<low>@number)(?: ?[-–] ?[$£€]?(?P<high>@number))?"
_SIGN = f"(?P<sign>{'|'.join(map(regex.escape, CURRENCIES))})"
_SCALE = r"(?:(?P<scale>[kKmMbB]|bn)\b| (?P<word>thousand|million|billion|trillion)\b)?"
_UNIT = f"(?P<unit>{'|'.join(map(regex.escape, sorted(UNITS, key=len, reverse=True)))})"


def _values(match: Any, locale: Locale) -> list[Decimal]:
    return [locale.value(match[name]) for name in ("low", "high") if match[name]]


def _between(words: list[str], locale: Locale) -> str:
    return f" {locale.words.get('to', '–')} ".join(words)


def _currency(sign: str, count: Decimal | int, locale: Locale) -> str:
    own, other = (get_currency_name(code, count, locale.cldr) for code in CURRENCIES[sign])
    words, others = (regex.split("[ -]", name) for name in (own, other))
    shared = SequenceMatcher(None, words, others).find_longest_match()
    return " ".join(words[shared.a : shared.a + shared.size] or words).removeprefix("Japanese ")


def _money(match: Any, locale: Locale) -> str:
    values, sign = _values(match, locale), match["sign"]
    short = (match["scale"] or "").lower()
    scale = match["word"] or locale.words.get("scales", {}).get(short, short)
    whole, cents = divmod(values[-1] * 100, 100)
    if scale or len(values) > 1 or cents % 1:
        amount = _between([locale.say(value) for value in values], locale)
        return " ".join(filter(None, [amount, scale, _currency(sign, 2, locale)]))
    if cents and not whole and locale.language == "en" and sign in SMALL_CHANGE:
        return f"{locale.say(int(cents))} {SMALL_CHANGE[sign][cents > 1]}"
    said = f"{locale.count(int(whole))} {_currency(sign, int(whole), locale)}"
    return f"{said} {locale.say(int(cents))}" if cents else said


def _measure(match: Any, locale: Locale) -> str | None:
    if match["unit"] == "g" and locale.language == "en" and match[0][-2] != " ":
        return None  # in a game it is as likely to be gold
    values = _values(match, locale)
    name = format_unit(values[-1], UNITS[match["unit"]], "long", locale=locale.cldr)
    amount = _between([locale.count(value) for value in values], locale)
    return str(regex.sub(r"\d[\d.,\s]*\d|\d", amount, name, count=1))


def _range(match: Any, locale: Locale) -> str | None:
    values = _values(match, locale)
    if len(values) < 2 or "to" not in locale.words or values[0] >= values[1]:
        return None
    return _between([locale.say(value) for value in values], locale)


def _digits(match: Any, locale: Locale) -> str:
    groups = regex.findall(r"\d+", match[0])
    return ", ".join(" ".join(locale.say(int(digit)) for digit in group) for group in groups)


def _fraction(match: Any, locale: Locale) -> str | None:
    if match["glyph"]:
        top, bottom = (
            Fraction(unicodedata.numeric(match["glyph"])).limit_denominator(10).as_integer_ratio()
        )
    else:
        top, bottom = int(match["top"]), int(match["bottom"])
    if locale.language != "en" or not 0 < top < bottom:
        return None
    part = {2: "half", 4: "quarter"}.get(bottom) or locale.say(bottom, "ordinal")
    count = "a" if top == 1 and match["whole"] and bottom != 8 else locale.say(top)
    said = f"{count} {part}{'s' * (top > 1)}"
    return f"{locale.say(int(match['whole']))} and {said}" if match["whole"] else said


def _with_word(key: str, template: str) -> Any:
    def say(match: Any, locale: Locale) -> str | None:
        word = locale.words.get(key)
        return word and template.format(word=word, number=locale.say(int(match[1])))

    return say


RULES: tuple[Rule, ...] = (
    (rf"(?<!\w){_SIGN} ?{_AMOUNT}{_SCALE}", _money),
    (rf"{_ALONE}{_AMOUNT}{_SCALE} ?{_SIGN}(?!\w)", _money),
    (rf"(?<![\w.,:/]){_AMOUNT} ?{_UNIT}(?![\w/'’])", _measure),
    (rf"{_ALONE}(?:\d{{3}}-)?\d{{3}}-(?!\d+00\b)\d{{4}}(?![\w-])", _digits),
    (rf"{_ALONE}{_AMOUNT}(?![\w-])", _range),
    (
        rf"{_ALONE}(?:(?P<whole>\d{{1,6}}) ?(?!\B\d))?"
        r"(?:(?P<glyph>[½⅓⅔¼¾⅛])|(?P<top>\d)/(?P<bottom>[2-8]))(?![\w/])",
        _fraction,
    ),
    (r"\b(\d{1,9})(?:st|nd|rd|th|er|e|\.?[ºª])(?!\w)", lambda m, to: to.say(int(m[1]), "ordinal")),
    (r"(?:(?<!\w)#|\bNo\. ?)(\d{1,9})\b", _with_word("number", "{word} {number}")),
    (r"\b(\d{1,9})[x×](?!\w)", _with_word("times", "{number} {word}")),
    (r"(?<!\w)[x×](\d{1,9})\b", _with_word("times", "{word} {number}")),
)

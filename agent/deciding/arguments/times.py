"""Fills the arguments that are dates and times of day."""

from __future__ import annotations

from datetime import date, datetime, time

import regex

from agent.deciding.arguments.request import Request
from agent.deciding.values.numbers import Number

# The encoder matches these by meaning, in any language.
FRACTIONS = ("half", "quarter")
FRACTION = 0.75
CLOCK = 0.65
COUNT = 0.75
MAX_OFFERED = 60


async def from_dates(request: Request, today: date) -> None:
    evidence = request.evidence
    days = list(dict.fromkeys(r.value for r in evidence.days if isinstance(r.value, date)))
    times = await _times(request) if request.slots("time", "date-time") else []
    moments = [datetime.combine(day, at) for day in days or [today] for at in times]
    options: dict[str, list[date | time]] = {
        "date": [*days],
        "time": [*times],
        "date-time": [*moments],
    }
    for kind, values in options.items():
        slots = request.slots(kind)
        if len(values) == 1:
            slots = list(filter(request.was_asked, slots)) or slots
        for slot in slots:
            if len(values) == len(slots) == 1:
                request.given[slot] = slot.written(values[0])
            elif values:
                request.offer(slot, {_shown(v): slot.written(v) for v in values[:MAX_OFFERED]})
    if len(days) > 1:
        request.notes.append(f"Today is {today}.")
        request.notes += [f'"{evidence.said(day)}" is {day.value}.' for day in evidence.days[:4]]


def _shown(value: date | time) -> str:
    """A small model tells "7:00 pm" from "7:00 am" better than 19:00 from 07:00."""
    if isinstance(value, datetime):
        return f"{value.date()} {_shown(value.time())}"
    if isinstance(value, time):
        return f"{value.hour % 12 or 12}:{value.minute:02} {'am' if value.hour < 12 else 'pm'}"
    return str(value)


async def _times(request: Request) -> list[time]:
    """The times that the words could mean. The numbers in them are no longer free for counts."""
    evidence = request.evidence
    times: list[time] = []
    for reading in evidence.times:
        if isinstance(at := reading.value, time):
            times.append(at)
            if regex.fullmatch(r"(?:[1-9]|1[01]):\d\d", evidence.said(reading)):
                times.append(at.replace(hour=at.hour + 12))
    if times:
        return list(dict.fromkeys(times))
    numbers = [n for n in evidence.numbers[:8] if n.value in range(60) and not n.ordinal]
    for hour in (number for number in numbers if number.value <= 24):
        minutes = [n for n in numbers if n.start == hour.end + 1 and n.value >= 10]
        before = evidence.neighbours(hour.start, hour.end)[0][:2]
        scores = await request.meanings.scores((word.text for word in before), FRACTIONS)
        in_quarters = [word for word in before if scores[word.text] >= FRACTION]
        if evidence.is_taken(hour.start):
            continue
        if minutes or in_quarters or await _is_hour(request, hour):
            # "Ten past seven", "a quarter to eight".
            lead = [n for n in numbers if 0 < hour.start - n.end < 8 and n.value in (5, 10, 20, 25)]
            sizes = [15, 30] if in_quarters else [int(n.value) for n in lead]
            offsets = [int(n.value) for n in minutes] or [*sizes, *(-size for size in sizes)] or [0]
            times = [] if lead else times
            for half in {int(hour.value), int(hour.value) + 12 * (hour.value < 12)}:
                times += [time(*divmod((half * 60 + offset) % 1440, 60)) for offset in offsets]
            for used in (hour, *minutes, *lead):
                evidence.take(used.start, used.end)
            for word in in_quarters:
                evidence.take(word.start, word.end)
    return sorted(set(times))


async def _is_hour(request: Request, number: Number) -> bool:
    """Tells "at seven" from "for seven" by the words on either side."""
    evidence = request.evidence
    before, after = evidence.neighbours(number.start, number.end)
    phrases = [evidence.text[word.start : number.end] for word in before[:1]]
    phrases += [evidence.text[number.start : word.end] for word in after[:2]]
    clock = await request.meanings.best(phrases, [f"at {number.value} o'clock"])
    count = await request.meanings.best(phrases, [f"for {number.value} of them"])
    if clock >= max(CLOCK, count - 0.05):
        return True
    if set(after[:1]) & set(await request.content_words()):
        return False  # "five guests"
    slots = request.slots("time", "date-time")
    is_sole = not request.slots("number") and any(
        request.is_wanted(slot) or request.is_known(slot) for slot in slots
    )
    return count < COUNT and (is_sole or any(map(request.was_asked, slots)))

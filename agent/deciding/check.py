"""The check of the reader's values. It may drop one, which is then asked for, and replaces none."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from dateutil.parser import parse

from agent.characters.lines.script import spoken
from agent.characters.rules.moves import Action, Move, Moves
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CharacterTurn
from agent.deciding.labels import COUNT, key
from agent.deciding.plan import Call, Request
from agent.deciding.slots import Slot, flat, missing, nested, slots_of
from agent.deciding.values.dates import read_dates
from agent.deciding.values.mentions import consonants, find, sounding_like
from agent.deciding.values.numbers import read_numbers, whole
from agent.text.names import MAX_NAME_CHARS
from agent.text.words import folded_words, found_in

# The probability at which a value stays though the turn does not name it: any, or one that was
# spoken of just before.
SURE, LIKELY = 0.85, 0.5
RECENT_ENTRIES = 30
MOMENTS = ("date", "time", "date-time")


class Check:
    """Of one turn. Slow on a long one, so not for the event loop."""

    def __init__(self, context: Context) -> None:
        self.remarks: list[str] = []  # for the trace
        self._context, self._text, self._language = context, context.trigger.text, context.language
        entries = [e for e in context.history[-RECENT_ENTRIES:] if not isinstance(e, ActionCall)]
        lines = [each.speech if isinstance(each, CharacterTurn) else each.text for each in entries]
        self._talk, self._before = "\n".join([self._text, *reversed(lines)]), "\n".join(lines[-4:])

    def request(self, call: Call, move: Move) -> Request:
        slots, pending = list(slots_of(move.conceivable)), self._context.pending
        values, asked, options, unknown = {}, None, {}, None
        if pending and pending.name == move.name:
            values = flat(pending.args, slots)
            asked = next((slot.name for slot in missing(move, pending.args)), None)
        for slot in slots:
            written = call.values.get(key(slot.name))
            if written in (None, values.get(slot.name)):
                continue
            probability = call.probabilities.get(key(slot.name))
            if slot.kind == "enum":
                fits = {
                    spoken(each): matching(each, slot, self._text) for each in _items(written, slot)
                }
                absent = (
                    w for w, fit in fits.items() if not fit and self._is_unknown(w, slot, move)
                )
                options[slot.name] = [each for fit in fits.values() if fit[1:] for each in fit]
                unknown = next(absent, "")[:MAX_NAME_CHARS] or unknown
                matched = [fit[0] for fit in fits.values() if len(fit) == 1]
                kept = [each for each in matched if self._is_meant(each, slot, probability or 1)]
                value = (kept if slot.is_list else kept[0]) if kept else None
            else:
                # With no probability, a text that nobody said is believed only as an answer.
                is_believed = slot.kind != "text" or slot.name == asked
                is_sure = is_believed if probability is None else probability >= SURE
                value = _typed(written, slot, self._context.zone)
                value = value if value is None or is_sure or self._is_said(written, slot) else None
            if value is None:
                self.remarks.append(f"Dropped {slot.name}={as_text(written)} from {move.name}.")
                values.pop(slot.name, None)
            else:
                values[slot.name] = value
        has_count = any(slot.is_count and slot.name in values for slot in slots)
        belief = 0 if has_count else self._belief_in_count(call)
        times = call.times if belief >= LIKELY else None
        action, is_sure = Action(move.name, nested(values, slots)), not times or belief >= SURE
        return Request(action, times or 1, bool(times), is_sure, unknown=unknown, options=options)

    def is_named(self, call: Call, moves: Moves) -> bool:
        return call.name in moves.all and bool(find(self._text, call.values.values()))

    def _belief_in_count(self, call: Call) -> float:
        probability = call.probabilities.get(COUNT)
        if call.times in self._numbers(self._talk if self._context.pending else self._text):
            return (
                LIKELY if (probability or 1) < LIKELY else 1
            )  # the number may be of another thing
        return 0 if call.times == 1 else probability or 0

    def _is_unknown(self, written: Any, slot: Slot, move: Move) -> bool:
        """The caller named a thing that is not listed, and not only its sort, as in "a drink"."""
        words = set(folded_words(spoken(written)))
        is_sort = words == found_in(words, f"{slot.name} {move.definition.description}")
        return slot.required and not is_sort and words == found_in(words, self._text)

    def _is_meant(self, value: Any, slot: Slot, probability: float) -> bool:
        is_at_hand = probability >= LIKELY and self._names(self._before, value, slot)
        return probability >= SURE or is_at_hand or self._names(self._text, value, slot)

    def _names(self, text: str, value: Any, slot: Slot) -> bool:
        """And not by words that fit another value as well."""
        if not isinstance(value, str):
            return value in self._numbers(text)
        found = find(text, slot.values)
        places = [each.start for each in found]
        is_clear = any(each.value == value and places.count(each.start) == 1 for each in found)
        return is_clear or bool(not found and sounding_like(text, [value]))

    def _is_said(self, written: Any, slot: Slot) -> bool:
        talk = self._talk if slot.required else self._text
        if slot.kind in MOMENTS:
            return self._is_moment_said(written, slot, talk)
        numbers = self._numbers(talk)
        if slot.kind == "number":
            lengths = read_dates(talk, self._language, self._context.today) if slot.unit else []
            units = [n / slot.unit for n in lengths if isinstance(n, timedelta) and slot.unit]
            # "Ten more" counts from a number that the character knows.
            state = as_text(self._context.character.visible(self._context.state))
            levels, steps = self._numbers(f"{state} {self._before}"), self._numbers(self._text)
            is_step = any(
                abs(_typed(written, slot, self._context.zone) - level) in steps for level in levels
            )
            return is_step or written in (*numbers, *units, sum(units) or None)
        words = set(folded_words(slot.name if slot.kind == "boolean" else spoken(written)))
        return 2 * len(found_in(words, f"{talk} {' '.join(map(str, numbers))}")) >= len(words) > 0

    def _is_moment_said(self, written: Any, slot: Slot, talk: str) -> bool:
        named, moment = (
            read_dates(talk, self._language, self._context.today),
            parse(str(written), default=datetime.combine(self._context.today, time())),
        )
        hours = {*self._numbers(talk), *(each.hour for each in named if isinstance(each, time))}
        has_hour = slot.kind == "date" or moment.hour % 12 in {hour % 12 for hour in hours}
        days = [each for each in named if isinstance(each, date)]
        days = days or ([self._context.today] if slot.kind == "date-time" else [])
        return has_hour and (slot.kind == "time" or moment.date() in days)

    def _numbers(self, text: str) -> set[float]:
        readings = (read_numbers(text, self._language, join_digits=each) for each in (True, False))
        return {number.value for numbers in readings for number in numbers}


def matching(written: Any, slot: Slot, heard: str = "") -> list[Any]:
    """The listed values that this is a spelling of, or a part of."""
    text = spoken(written)
    if same := [each for each in slot.values if folded_words(str(each)) == folded_words(text)]:
        return [written] if written in same else same
    # A "silver sword" is no "iron sword", though a "sword" may be.
    found = [m for m in find(text, slot.values) if not m.partial or m.end - m.start == len(text)]
    names = [each for each in slot.values if isinstance(each, str)]
    # A recogniser may make several words of a name, of which the reader copies one.
    sound = consonants(folded_words(text))
    wider = (
        n for n in sounding_like(heard, names) if sound and sound in consonants(folded_words(n))
    )
    return (
        list(dict.fromkeys(each.value for each in found))
        or sounding_like(text, names)
        or list(wider)
    )


def _items(written: Any, slot: Slot) -> list[Any]:
    return written if slot.is_list and isinstance(written, list) else [written]


def _typed(written: Any, slot: Slot, zone: tzinfo | None) -> Any:
    """The same value in the slot's own form, or None if it has no such form."""
    try:
        if slot.kind in MOMENTS:
            midnight = datetime.combine(datetime.now(zone).date(), time())
            moment = parse(str(written), default=midnight, ignoretz=True)
            forms: dict[str, date | time] = {"date": moment.date(), "time": moment.time()}
            return slot.written(forms.get(slot.kind, moment), zone)
        if slot.kind == "number":
            return whole(float(written) if isinstance(written, str) else written)
    except (ValueError, OverflowError, TypeError):
        return None
    if slot.kind == "text":
        return str(written).strip() or None
    return _items(written, slot) if slot.is_list else written

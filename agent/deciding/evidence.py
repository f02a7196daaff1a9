"""Keeps a value of the reader's only if the words, the conversation or the state bear it out."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from dateutil.parser import parse

from agent.characters.rules import Action, Move
from agent.characters.scripted import spoken
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn, Entry
from agent.deciding import reader_prompt
from agent.deciding.plan import Call, Request
from agent.deciding.slots import Slot, flat, nested, slots_of
from agent.deciding.values.dates import duration_in, read_dates
from agent.deciding.values.meanings import Meanings
from agent.deciding.values.mentions import (
    Mention,
    blanked,
    find,
    folded_words,
    found_in,
    sounding_like,
)
from agent.deciding.values.numbers import read_numbers, whole
from agent.text.clauses import sentences_of
from agent.text.names import MAX_NAME_CHARS

SYNONYM = 0.6  # the likeness of a word to a value that it stands for, as "beer" does for "ale"
BRIEF_WORDS = 6  # a turn this short may lean on the last one: "and the goats too"


def is_brief(context: Context) -> bool:
    return len(folded_words(context.trigger.text)) <= BRIEF_WORDS


class Evidence:
    """Of one turn. Its readers are slow on a long one, so they run off the event loop."""

    def __init__(self, context: Context, order: str | None, meanings: Meanings | None) -> None:
        """`order` is the reader's restatement of the turn, if it made one."""
        self._context, self._order, self._meanings = context, order or "", meanings
        self._text, self._language = context.trigger.text, context.language
        history = reader_prompt.recent(context)
        lines = [_words_of(entry) for entry in history]
        turns = [at for at, entry in enumerate(history) if isinstance(entry, CallerTurn)] or [0]
        self._earlier, self._just_said = "\n".join(lines), "\n".join(lines[turns[-1] :])
        self._told = "\n".join(e.text for e in history if isinstance(e, CallerTurn))
        self._last = {e.action.name: e.action for e in history if isinstance(e, ActionCall)}

    async def request(self, call: Call, move: Move, others: list[Call]) -> Request:
        """`others` are the turn's other calls."""
        slots, pending = list(slots_of(move.conceivable)), self._context.pending
        known = flat(pending.args, slots) if pending and pending.name == move.name else {}
        values: dict[str, Any] = {}
        options: dict[str, list[Any]] = {}
        unknown, times = None, None
        listed = [value for slot in slots for value in slot.values]
        named = await asyncio.to_thread(find, self._text, listed)
        for slot in slots:
            written = call.values.get(slot.name)
            if slot.takes_digits and isinstance(written, int | float):
                written = str(written)
            if slot.kind == "enum":
                taken = [o.values.get(slot.name) for o in others if o.name == call.name]
                wanted = written if isinstance(written, list) else [written]
                fits = [await self._listed(each, slot, move, named, taken) for each in wanted]
                sure = [fit[0] for fit in fits if fit and len(fit) == 1]
                options[slot.name] = [value for fit in fits for value in fit or ()]
                if None in fits and slot.required and slot.name not in known:
                    unknown = spoken(wanted[fits.index(None)])[:MAX_NAME_CHARS]
                written = (sure if slot.is_list else sure[0]) if sure else None
            elif written is not None and written != known.get(slot.name):
                written = await self._free(written, slot, move, slots)
            values[slot.name] = known.get(slot.name) if written is None else written
        values = {name: value for name, value in values.items() if value is not None}
        if all(slot.kind == "enum" for slot in slots):
            times = self._count(named, values)
        action = Action(move.name, nested(values, slots))
        return Request(action, times or 1, bool(times), unknown=unknown, options=options)

    async def is_bare(self, action: Action) -> bool:
        """The words only name its values, as "eleven ales" does, so they are like no example."""
        named = find(text := self._text, [v for v in action.args.values() if isinstance(v, str)])
        numbers = read_numbers(text, self._language)
        spans = [(m.start, m.end) for m in named] + [(n.start, n.end) for n in numbers]
        return bool(named) and not await self._content(blanked(text, spans))

    async def _listed(
        self, written: Any, slot: Slot, move: Move, named: list[Mention], taken: list[Any]
    ) -> list[Any] | None:
        """The values that may be meant. None if the caller named a thing that is not listed."""
        named = [each for each in named if each.value in slot.values]
        if not isinstance(written, str):
            is_said = written in slot.values and written in self._numbers(self._text)
            return (
                [written]
                if is_said
                else [m.value for m in named if slot.required and m.value not in taken]
            )
        meant = [v for v in slot.values if folded_words(str(v)) == folded_words(written)]
        if not meant:  # the reader wrote the caller's own words
            found = find(written, slot.values)
            rest = written[: found[0].start] if found and found[0].partial else ""
            is_other = bool(await self._content(rest))  # a "silver sword" is no "iron sword"
            meant = [each.value for each in found if not is_other]
            meant = meant or ([] if is_other else await self._alike(written, slot.values))
            meant = meant or (
                [] if named else sounding_like(self._text, list(map(str, slot.values)))
            )
            if not meant:
                said = found_in(await self._content(written), self._text)
                is_generic = found_in(said, f"{slot.name} {move.definition.description}")
                return None if said and not is_generic else []
        legal = next((s.values for s in slots_of(move.legal or {}) if s.name == slot.name), [])
        if own := [each for each in named if each.value in meant]:
            fit = min(([m.value for m in named if m.start == each.start] for each in own), key=len)
            if len(fit) > 1 and not set(fit) <= {*meant, *taken}:  # "the crate", of two
                recent = [m.value for m in find(self._earlier, fit) if not m.partial]
                is_clear = len(meant) == 1 and (meant[0] in recent or move.name in self._last)
                return meant if is_clear else [each for each in fit if each in legal] or fit
            return list(dict.fromkeys(each.value for each in own))
        alike = [await self._alike(text, slot.values) for text in (self._text, self._order) if text]
        if all(set(meant) & set(each) for each in alike):
            return meant
        if not slot.required:
            return []
        if spare := [each.value for each in named if each.value not in taken and not each.partial]:
            # The words may name another value only to rule it out, so the order has to agree.
            return list(dict.fromkeys(each.value for each in find(self._order, spare)))
        return self._referred_to(meant, slot, move) or (meant if legal == meant else [])

    def _referred_to(self, meant: list[Any], slot: Slot, move: Move) -> list[Any]:
        """For "it" or "the other one". A model is apt to write the first value of the list."""
        earlier, at_hand, ordered = (
            list(dict.fromkeys(m.value for m in find(text, slot.values) if not m.partial))
            for text in (self._earlier, self._just_said, self._order)
        )
        ordered = [value for value in ordered if value in (at_hand or earlier)]
        if set(meant) <= set(ordered):
            return meant
        words = set(folded_words(str(meant[0])))
        # "The other one" is of the same sort as the one at hand, or the only other there is.
        is_alike = any(words & set(folded_words(v)) or len(slot.values) == 2 for v in at_hand)
        if is_alike and move.name in self._last and not set(meant) & set(at_hand):
            return meant
        # An order with no pronoun describes something else: "Suggest a cheaper sword."
        words = set(folded_words(self._order or "it"))
        refers = is_brief(self._context) or words & {"it", "them"}
        agreed = meant if meant == earlier[-1:] else []
        return ordered or ((at_hand or agreed) if refers else [])

    async def _alike(self, text: str, values: list[Any]) -> list[Any]:
        """The value that some of the words sound like or mean, if one does."""
        names = {str(value): value for value in values}
        if heard := await asyncio.to_thread(sounding_like, text, list(names)):
            return [names[each] for each in heard]
        if self._meanings is None:
            return []
        scores = await self._meanings.scores(names, await self._content(text))
        return [names[name] for name, score in list(scores.items())[:1] if score >= SYNONYM]

    async def _free(self, written: Any, slot: Slot, move: Move, slots: list[Slot]) -> Any:
        """The value as it is to be sent, or None."""
        if slot.kind == "number":
            return await self._number(written, slot, move, slots)
        if slot.kind in ("date", "time", "date-time"):
            moment = await asyncio.to_thread(self._moment, written, slot, slots)
            return moment and slot.written(moment)
        if slot.kind == "boolean":
            is_said = found_in(await self._content(slot.name), self._text)
            return written if slot.required or is_said else None
        if slot.kind == "other":
            return (
                written
                if slot.required or found_in(folded_words(spoken(written)), self._text)
                else None
            )
        first, *rest = sentences_of(written) or [""]
        if not (first and await self._is_said(first, slot, move)):
            return None
        # A model goes on with a message in its own words.
        said = set(folded_words(f"{self._told} {self._text}"))
        kept = [each for each in rest if said.issuperset(folded_words(each))]
        return written if kept == rest else " ".join([first, *kept])

    async def _is_said(self, written: str, slot: Slot, move: Move) -> bool:
        content = set(await self._content(written))  # a rare name may count as none
        words, earlier = (
            content or set(folded_words(written)),
            self._earlier if content else self._told,
        )
        source = f"{earlier}\n{self._text}" if slot.required else self._text
        numbers = " ".join(map(str, self._numbers(source)))
        said = found_in(words, f"{source} {numbers}")
        # "A hotel" is no hotel's name, and "Trip location" no place.
        about = " ".join([slot.name, *slot.description.split()[:3]])
        is_generic = said <= found_in(words, f"{move.name} {slot.name}") or found_in(
            words - said, about
        )
        return 2 * len(said) >= len(words) and not is_generic

    async def _number(self, written: float, slot: Slot, move: Move, slots: list[Slot]) -> Any:
        said = self._numbers(self._text)
        if slot.unit and sum(bool(each.unit) for each in slots) == 1:
            length = await asyncio.to_thread(duration_in, self._text, self._language, date.today())
            said = {whole(length / slot.unit)} if length else said
            written = written if not length else min(said)
        last = flat(self._last[move.name].args, slots) if move.name in self._last else {}
        levels = [*reader_prompt.levels(self._context, [move]).values()]
        levels += [last[slot.name]] if slot.name in last and not slot.is_count else []
        if written in said or any(not said or abs(written - level) in said for level in levels):
            return written
        is_told = slot.required and written in self._numbers(self._earlier)
        if is_told or (slot.is_count and written == 1):
            return written
        bounds = [key for key in ("minimum", "maximum") if slot.schema.get(key) == written]
        return written if await self._alike(self._text, [written, *bounds]) else None

    def _moment(self, written: str | None, slot: Slot, slots: list[Slot]) -> date | time | None:
        """The model tells which of the days is meant, and whether seven is in the evening."""
        guess = None
        with suppress(ValueError, OverflowError):
            guess = parse(written or "", ignoretz=True)
        day, clock = None, None
        for text in (self._text, self._told):
            found = read_dates(text, self._language, date.today())
            days = [each for each in found if isinstance(each, date)]
            clocks = [each for each in found if isinstance(each, time)]
            if sum(each.kind == slot.kind for each in slots) == 1:
                day = day or (days[0] if len(set(days)) == 1 else None)
                clock = clock or next(reversed(clocks), None)
            day = day or (guess.date() if guess and guess.date() in days else None)
            if days and not day and slot.kind != "time":  # one of several is asked for
                return None
            hours = {each % 12 for each in (*self._numbers(text), *(c.hour for c in clocks))}
            clock = clock or (guess.time() if guess and guess.hour % 12 in hours else None)
        if clock and guess and guess.hour == clock.hour + 12:
            clock = clock.replace(hour=guess.hour)
        if slot.kind == "date-time":
            return clock and datetime.combine(day or date.today(), clock)
        return day if slot.kind == "date" else clock

    def _count(self, named: list[Mention], values: dict[str, Any]) -> int | None:
        """Of "three ales" or "make it three", for an action with no argument that counts."""
        numbers = [each for each in read_numbers(self._text, self._language) if not each.ordinal]
        own = [each for each in named if each.value in values.values()]
        counts = [n.value for n in numbers if any(m.start == n.end + 1 for m in own)]
        is_again = not named and any(last.args == values for last in self._last.values())
        counts = counts or [n.value for n in numbers if is_again and values and n.value > 1]
        return max(1, int(counts[0])) if counts else None

    def _numbers(self, text: str) -> set[float]:
        readings = (read_numbers(text, self._language, join_digits=each) for each in (True, False))
        return {number.value for numbers in readings for number in numbers}

    async def _content(self, text: str) -> list[str]:
        words = [word.strip('.,;:!?¿¡"') for word in text.replace("_", " ").split()][:60]
        kept = await self._meanings.with_content(words) if self._meanings else words
        return folded_words(" ".join(kept))


def _words_of(entry: Entry) -> str:
    if isinstance(entry, ActionCall):
        return spoken(entry.action.args)
    return entry.speech if isinstance(entry, CharacterTurn) else entry.text

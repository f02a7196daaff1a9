"""Takes a turn that is nothing but plain requests, with no model. It means the same after any talk.

A part is plain if, without its values and courtesies, it has just the words of one of an action's
examples, of its name or of its description. Anything else leaves words over, for the reader.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import regex

from agent.characters.rules.moves import Move
from agent.conversation.context import Context
from agent.deciding.labels import key
from agent.deciding.plan import Call
from agent.deciding.slots import Slot, slots_of
from agent.deciding.values.dates import duration_in
from agent.deciding.values.mentions import Mention, blanked, find
from agent.deciding.values.numbers import read_numbers, whole
from agent.text.names import without_calling
from agent.text.words import folded_words

MAX_CHARS = 300  # a longer turn is never plain
LOOSE_WORDS = 3  # at the end of a partial transcript: "with a little bit"

_ASKING = r"(?:can|could|may|would|will) (?:you|i|we)"
_WANTING = (
    r"(?:i|we)(?: ll| d| will| would)? (?:like|want|need|have|take|get)(?! to)"
    r"|(?:give|bring|get|make|pour|serve) (?:me|us)"
)
_COURTESY = regex.compile(
    rf"\b(?:{_ASKING}(?! (?:have|get)\b)|(?:i|we)(?: d| would)? (?:like|want|need) (?:you )?to"
    r"|good (?:morning|afternoon|evening)"
    r"|hello|hi|hey|thanks|thank you|now|uh|um|a|an|the|some|of|with|and)\b"
)
_WISH = regex.compile(rf"\b(?:{_ASKING} (?:have|get)(?: me| us)?|{_WANTING})\b")
# "I have an ale" is no wish, and only a polite frame makes a question a request.
_STATEMENT = regex.compile(r"(?<!(?:can|could|may) )\b(?:i|we) (?:have|like|get)\b")
_POLITE = regex.compile(rf"(?:\w+ )?{_ASKING}\b")
JOINT = regex.compile(r"(?i)(?:\s*(?:[,;!]|\.(?!\d)|\b(?:and|then|also)\b))+")
# An action with no examples takes "I'd like an X" if its name begins with one of these.
_SERVING = {"order", "sell", "serve"}
WISH, NUMBER = "<wish>", "<number>"

Wording = frozenset[str]


@dataclass(frozen=True)
class _Part:
    wording: Wording
    values: dict[str, Any]
    times: int
    is_clear: bool  # the words fit the arguments in only one way


def begun_call(context: Context, moves: Sequence[Move]) -> Call | None:
    """What an unfinished turn seems to be a plain request for. Its last words may be cut short."""
    words = _without_address(context).split()
    for end in range(len(words), max(0, len(words) - LOOSE_WORDS - 1), -1):
        text = " ".join(words[:end])[:MAX_CHARS]
        if call := _call(text, moves, context.language, None, is_begun=True):
            return call
    return None


def plain_calls(context: Context, moves: Sequence[Move]) -> tuple[Call, ...]:
    """Empty unless every part is plain. Not for the event loop."""
    text, language = _without_address(context), context.language
    if not context.trigger.from_caller or context.pending:  # any words may answer a question
        return ()
    words = " ".join(folded_words(text))
    is_question = "?" in text and not _POLITE.match(words)
    if len(text) > MAX_CHARS or is_question or _STATEMENT.search(words) or JOINT.match(text):
        return ()
    calls = list(filter(None, [_call(text, moves, language, None)]))
    for part in () if calls else JOINT.split(text):
        if _wording(part) - {WISH}:
            part += " please" if "please" in words.split() else ""
            if not (call := _call(part, moves, language, calls[-1] if calls else None)):
                return ()
            calls.append(call)
    # The same words twice may be emphasis.
    return () if any(calls.count(each) > 1 for each in calls) else tuple(calls)


def is_wish(text: str) -> bool:
    return bool(_WISH.match(" ".join(folded_words(text))))


def _without_address(context: Context) -> str:
    names = [name for _, rules in context.everyone for name in rules.character.names]
    return without_calling(context.trigger.text, names)


def named_values(text: str, move: Move, language: str) -> dict[str, Any]:
    """The required ones first."""
    slots = list(slots_of(move.conceivable))
    values = _read(text[:MAX_CHARS], slots, language).values
    return {s.name: values[s.name] for s in slots if s.required and s.name in values} | values


def values_in(example: str, move: Move, language: str) -> dict[str, Any] | None:
    """None unless it names every required value outright."""
    slots = list(slots_of(move.conceivable))
    part = _read(example, slots, language)
    is_whole = part.is_clear and all(slot.name in part.values for slot in slots if slot.required)
    return named_values(example, move, language) if is_whole and part.times == 1 else None


def _call(
    text: str, moves: Sequence[Move], language: str, before: Call | None, *, is_begun: bool = False
) -> Call | None:
    found, parts = [], {m: _read(text, list(slots_of(m.conceivable)), language) for m in moves}
    # Values alone may go on with anything that was said, unless only one action could be meant.
    is_polite = is_begun or "please" in folded_words(text)
    is_order = not before and is_polite and sum(bool(p.values) for p in parts.values()) == 1
    for move, part in parts.items():
        goes_on = before and not part.wording and before.name == move.name
        wording = part.wording or frozenset([WISH] if is_order else [])
        if goes_on or wording in _wordings(move, language):
            is_served = goes_on or wording == {WISH}
            if not part.is_clear:
                return None
            needed = (slot.name for slot in slots_of(move.conceivable) if slot.required)
            is_whole = is_begun or all(name in part.values for name in needed)
            if is_whole and (part.values if is_served else part.times == 1):
                values = {key(name): value for name, value in part.values.items()}
                times = part.times if part.times > 1 else None
                found.append(Call(move.name, values, times))
            elif not is_served:
                return None
    return found[0] if found and all(each == found[0] for each in found) else None


@functools.lru_cache(256)  # a state keeps its moves, so this lasts as long as it does
def _wordings(move: Move, language: str) -> set[Wording]:
    definition, slots = move.definition, list(slots_of(move.conceivable))
    own = [move.name, definition.description[:MAX_CHARS]]
    wordings = {_wording(text) for text in own}
    wordings |= {
        _read(text, slots, language).wording or frozenset([WISH]) for text in definition.examples
    }
    if not (definition.examples or definition.lookup) and _SERVING & {*folded_words(move.name)[:1]}:
        wordings.add(frozenset([WISH]))
    return wordings - {frozenset()}


def _read(text: str, slots: list[Slot], language: str) -> _Part:
    given: dict[Slot, list[Any]] = defaultdict(list)
    named: list[Mention] = []
    for mention, slot in _mentions(text, slots):
        given[slot].append(mention.value)
        named.append(mention)
    is_clear = len({each.start for each in named}) == len(named)
    spans, times = [(each.start, each.end) for each in named], 1
    numeric, marks = [slot for slot in slots if slot.kind == "number"], set()
    for number in read_numbers(text, language):
        if number.ordinal or any(start <= number.start < end for start, end in spans):
            continue
        spans.append((number.start, number.end))
        counts = any(each.start == number.end + 1 for each in named)
        fitting = [slot for slot in numeric if slot.is_count == counts]
        if counts and not numeric and isinstance(number.value, int) and number.value > 0:
            is_clear, times = is_clear and times == 1, number.value
        elif len(fitting) == 1:
            unit = fitting[0].unit
            length = duration_in(text, language, date.today()) if unit else None
            given[fitting[0]].append(whole(length / unit) if length and unit else number.value)
        else:
            is_clear = False
        marks |= set() if counts else {NUMBER}
    is_clear &= all(len(values) == 1 or slot.is_list for slot, values in given.items())
    values = {slot.name: found if slot.is_list else found[0] for slot, found in given.items()}
    return _Part(_wording(blanked(text, spans)) | marks, values, times, is_clear)


def _mentions(text: str, slots: list[Slot]) -> Iterator[tuple[Mention, Slot]]:
    for mention in find(text, (value for slot in slots for value in slot.values)):
        if not mention.partial:
            yield from ((mention, slot) for slot in slots if mention.value in slot.values)


def _wording(text: str) -> Wording:
    words = " ".join(word for word in folded_words(text) if word != "please")
    words = _COURTESY.sub(" ", _WISH.sub(WISH, words))
    return frozenset(words.split())

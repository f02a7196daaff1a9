"""Takes a turn that is nothing but plain requests, with no model.

A part is plain if, without its values and courtesies, it has just the words of one of an action's
examples, of its name or of its description. Anything else leaves words over, for the reader.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import regex

from agent.characters.rules import Action, Move, Moves
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn
from agent.deciding.plan import Request
from agent.deciding.slots import Slot, nested, slots_of
from agent.deciding.values.dates import duration_in
from agent.deciding.values.mentions import Mention, blanked, find, folded_words
from agent.deciding.values.numbers import read_numbers, whole
from agent.text.names import without_calling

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
# An action with no examples takes "I'd like an X" if its name or description has one of these.
_SERVING = {"order", "sell", "serve"}
WISH, NUMBER = "<wish>", "<number>"

Wording = frozenset[str]


@dataclass(frozen=True)
class _Part:
    wording: Wording
    values: dict[str, Any] | None  # None: the words fit the arguments in more than one way
    times: int


def begun_request(context: Context, moves: Moves) -> Action | None:
    """What an unfinished turn seems to be a plain request for. Its last words may be cut short."""
    words = _without_address(context).split()
    for end in range(len(words), max(0, len(words) - LOOSE_WORDS - 1), -1):
        text, bare = " ".join(words[:end])[:MAX_CHARS], frozenset([WISH])
        if request := _request(text, moves, context.language, None, bare, is_begun=True):
            return request.action
    return None


def plain_requests(context: Context, moves: Moves) -> list[Request]:
    """Empty unless every part is plain. Not for the event loop."""
    text, language = _without_address(context), context.language
    if not context.trigger.from_caller:
        return []
    words = " ".join(folded_words(text))
    is_question = "?" in text and not _POLITE.match(words)
    if len(text) > MAX_CHARS or is_question or _STATEMENT.search(words) or JOINT.match(text):
        return []
    # After talk, a bare value may answer or go on with what was said.
    turns = [each for each in context.history if isinstance(each, CallerTurn | ActionCall)]
    is_after_talk = turns and isinstance(turns[-1], CallerTurn) and "please" not in words.split()
    bare = frozenset([] if is_after_talk else [WISH])
    requests = list(filter(None, [_request(text, moves, language, None, bare)]))
    for part in () if requests else JOINT.split(text):
        if _wording(part) - {WISH}:
            before = requests[-1] if requests else None
            if not (request := _request(part, moves, language, before, bare)):
                return []
            requests.append(request)
    if context.pending and any(each.action.name == context.pending.name for each in requests):
        return []
    # The same words twice may be emphasis.
    return [] if any(requests.count(each) > 1 for each in requests) else requests


def is_wish(text: str) -> bool:
    return bool(_WISH.match(" ".join(folded_words(text))))


def _without_address(context: Context) -> str:
    return without_calling(context.trigger.text, context.character.names)


def values_in(example: str, move: Move, language: str) -> dict[str, Any] | None:
    """None unless it names every required value outright."""
    slots = sorted(slots_of(move.conceivable), key=lambda slot: not slot.required)
    part = _read(example, slots, language)
    if part.values is None or any(s.required and s.name not in part.values for s in slots):
        return None
    return {slot.name: part.values[slot.name] for slot in slots if slot.name in part.values}


def _request(
    text: str,
    moves: Moves,
    language: str,
    before: Request | None,
    bare: Wording,
    *,
    is_begun: bool = False,
) -> Request | None:
    found = []
    for move in moves.all.values():
        slots = list(slots_of(move.conceivable))
        part = _read(text, slots, language)
        # Bare values go on with the request before them, or else ask to be served.
        goes_on = before and not part.wording and before.action.name == move.name
        wording = part.wording or (frozenset() if before else bare)
        if goes_on or wording in _wordings(move, language):
            is_served = goes_on or wording == {WISH}
            if part.values is None:
                return None
            is_whole = is_begun or all(slot.name in part.values for slot in slots if slot.required)
            if is_whole and (part.values if is_served else part.times == 1):
                found.append(Request(Action(move.name, nested(part.values, slots)), part.times))
            elif not is_served:
                return None
    return found[0] if len(found) == 1 else None


@functools.lru_cache(256)  # a state keeps its moves, so this lasts as long as it does
def _wordings(move: Move, language: str) -> set[Wording]:
    definition, slots = move.definition, list(slots_of(move.conceivable))
    own = [move.name, definition.description[:MAX_CHARS]]
    wordings = {_wording(text) for text in own}
    wordings |= {
        _read(text, slots, language).wording or frozenset([WISH]) for text in definition.examples
    }
    if not definition.examples and _SERVING & set(folded_words(" ".join(own))):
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
    return _Part(_wording(blanked(text, spans)) | marks, values if is_clear else None, times)


def _mentions(text: str, slots: list[Slot]) -> Iterator[tuple[Mention, Slot]]:
    for mention in find(text, (value for slot in slots for value in slot.values)):
        if not mention.partial:
            yield from ((mention, slot) for slot in slots if mention.value in slot.values)


def _wording(text: str) -> Wording:
    words = " ".join(word for word in folded_words(text) if word != "please")
    words = _COURTESY.sub(" ", _WISH.sub(WISH, words))
    return frozenset(words.split())

"""How often an action is asked for, when no argument of its own counts things."""

from __future__ import annotations

from datetime import date

from agent.characters.definition import MAX_ACTIONS
from agent.characters.rules import Move
from agent.deciding.arguments.evidence import Evidence

MAX_WORDS_BETWEEN = 2  # "two pints of ale"


def times_asked(move: Move, text: str, language: str, *, alone: bool) -> int:
    """The number before a thing. With `alone`, any number: "make that two"."""
    evidence = Evidence(move, text, language, date.today())
    if any(slot.kind != "enum" or slot.is_list for slot in evidence.slots):
        return 1
    values = {value for slot in evidence.slots for value in slot.values}
    starts = {mention.start for mention in evidence.mentions}
    for number in evidence.numbers:
        _, after = evidence.neighbours(number.start, number.end)
        counts = alone or any(word.start in starts for word in after[: MAX_WORDS_BETWEEN + 1])
        is_count = isinstance(number.value, int) and number.value > 1 and not number.ordinal
        if counts and is_count and number.value not in values:
            return min(int(number.value), MAX_ACTIONS + 1)
    return 1

"""Reads a turn that is an opening and then only values, such as "Grill me a large burger".

Only its first words need the reader, so that can be asked while the caller is still speaking.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import regex

from agent.characters.rules import Moves
from agent.conversation.context import Context
from agent.conversation.history import CallerTurn
from agent.deciding.fast_path import JOINT
from agent.deciding.slots import slots_of
from agent.deciding.values.mentions import find
from agent.text.names import without_calling

_OPENING = regex.compile(r"(?i)((?:[\p{L}'’]+ ){1,4}?)((?:an?|some) )")


@dataclass(frozen=True)
class Order:
    start: str  # to the end of its first value: "Grill me a large"
    wish: str  # "grill me one"
    as_plain: Context  # with "I'd like" for its opening


def order_in(context: Context, moves: Moves) -> Order | None:
    """None unless just one action takes its first value. Not for the event loop."""
    text = without_calling(context.trigger.text, context.character.names)
    if not (opening := _OPENING.match(text)) or JOINT.search(opening[1]):
        return None
    ends = {
        name: mention.end
        for name, move in moves.all.items()
        for mention in find(text, (v for slot in slots_of(move.conceivable) for v in slot.values))
        if mention.start == opening.end()
    }
    if len(ends) != 1:
        return None
    trigger = replace(context.trigger, entry=CallerTurn(f"I'd like {text[opening.start(2) :]}"))
    start = f"{text[0].upper()}{text[1 : max(ends.values())]}."
    return Order(start, f"{opening[1].lower()}one", replace(context, trigger=trigger))

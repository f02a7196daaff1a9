"""Whether an action may be corrected or undone, and the state if it were."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from agent.characters.rules.moves import Action, Obstacle, Rules
from agent.characters.state.effects import reverted
from agent.conversation.records import Record, Records


def obstacle_to_reversing(
    action: Action, records: Records, rules: Rules, state: dict[str, Any]
) -> Obstacle | None:
    """None too for an action that reverses nothing. Not for the event loop."""
    if not action.reverses:
        return None
    earlier = records.get(action.reverses)
    if not (earlier and earlier.stands):
        return Obstacle(check="the earlier action stands", is_final=True)
    if earlier.is_final:
        return Obstacle(check="the earlier action can still be reversed", is_final=True)
    return rules.obstacle_to_reversing(action, state)


def refunded(state: dict[str, Any], reversed_ones: Iterable[Record | None]) -> dict[str, Any]:
    """As far as it can be foreseen: the game's part is taken to be what it did, backwards."""
    for record in reversed([*filter(None, reversed_ones)]):
        state = reverted(state, record.changes + record.observed)
    return state

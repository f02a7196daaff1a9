"""Why a reply came out as it did, for the agent's author."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from agent.characters.rules.moves import Move, Moves
from agent.deciding.plan import Plan
from agent.engines.base import Message
from agent.recall.recaller import Recalled


@dataclass
class Trace:
    """Filled in as the reply is made, so one that was cut short has a part of it."""

    moves: Moves | None = None
    recalled: Recalled = field(default_factory=Recalled)
    prompt: Sequence[Message] = ()  # empty if the model did not write
    dropped: list[dict[str, str]] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # why, by action, as it was to be sent

    def fields(self, plan: Plan) -> dict[str, Any]:
        moves = self.moves.all.values() if self.moves else ()
        chosen = {action.name for action in plan.actions}
        scores = plan.scores
        reasons = {k: v for k, v in plan.reasons.items() if k not in chosen} | self.refused
        return {
            "candidates": [
                {
                    "name": move.name,
                    "score": round(max(0, scores.get(move.name, 0.0)), 3),
                    "ruled_out": self.refused.get(move.name)
                    or (None if move.name in chosen else _barred(move) or reasons.get(move.name)),
                }
                for move in sorted(moves, key=lambda move: -scores.get(move.name, 0))
            ],
            "topic": plan.kind,
            "steps": plan.steps,
            "knowledge": [asdict(passage) for passage in self.recalled.passages],
            "memories": [asdict(memory) for memory in self.recalled.memories],
            "prompt": [{"role": each.role, "content": each.content} for each in self.prompt],
            "dropped": self.dropped,
        }


def _barred(move: Move) -> str | None:
    if move.legal is not None:
        return None
    when = move.definition.when
    if when and not move.definition.parameters.get("required"):
        return f"Its test does not hold: {when}"
    test = f", or its test does not hold: {when}" if when else "."
    return f"A required argument has no possible value{test}"

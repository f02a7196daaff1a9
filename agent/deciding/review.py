"""From requests to a plan: each is done, refused, or asked about."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from agent.characters.rules import Action, Move, Moves, Obstacle, ruled_out
from agent.characters.scripted import Line, Script
from agent.deciding.arguments.slots import Slot, slots_of, with_nulls
from agent.deciding.context import Context
from agent.deciding.plan import Plan
from agent.deciding.values.mentions import folded_words


@dataclass(frozen=True)
class Request:
    """One thing that the caller asked for, as far as they said it."""

    action: Action
    times: int = 1
    is_confirmed: bool = False
    names_unknown: bool = False  # a thing that the agent does not have
    ambiguous: dict[str, list[Any]] = field(default_factory=dict)


def missing(move: Move, args: dict[str, Any]) -> list[Slot]:
    def is_given(slot: Slot) -> bool:
        value: Any = args
        for key in slot.path:
            if not isinstance(value, dict) or key not in value:
                return False
            value = value[key]
        return True

    return [slot for slot in slots_of(move.conceivable) if slot.required and not is_given(slot)]


def review(requests: list[Request], context: Context, moves: Moves, script: Script) -> Plan:
    """Runs JSONPaths and rules, so not on the event loop."""
    actions: list[Action] = []
    refusals: list[Line] = []
    asked: Plan | None = None
    is_cut_short = False
    reasons: dict[str, str] = {}
    for request in requests:
        move = moves.all[request.action.name]
        action = _with_required_defaults(request.action, move)
        if len(actions) == context.character.max_actions:
            is_cut_short = True
            reasons[move.name] = "The reply already has max_actions actions."
        # An earlier action may change the state, so a later one is checked only as it is sent.
        elif not (actions or request.action.rival) and (
            obstacle := _obstacle(action, move, context)
        ):
            refusals.append(script.refusal(move.definition, action.args, obstacle))
            reasons[move.name] = obstacle.reason
        elif question := _question(replace(request, action=action), moves, script):
            is_cut_short |= asked is not None or request.times > 1
            asked = asked or Plan(lines=question, unfinished=action)
            reasons[move.name] = f"It waits for an answer to: {question[-1].text}"
        else:
            room = context.character.max_actions - len(actions)
            actions += [action, *[replace(action, amends=None)] * (request.times - 1)][:room]
            is_cut_short |= request.times > room
    rest = [script.default("rest")] if is_cut_short else []
    asked = asked or Plan()
    lines = (*dict.fromkeys(refusals), *rest, *asked.lines)
    return Plan(tuple(actions), lines, asked.unfinished, reasons=reasons)


def _with_required_defaults(action: Action, move: Move) -> Action:
    defaults = {
        slot.name: slot.schema["default"]
        for slot in missing(move, action.args)
        if "default" in slot.schema and len(slot.path) == 1
    }
    return replace(action, args=with_nulls(action.args | defaults, move.conceivable))


def _obstacle(action: Action, move: Move, context: Context) -> Obstacle | None:
    if move.legal is not None and missing(move, action.args):
        return ruled_out(action.args, move.legal)
    return context.rules.obstacle(action, context.state)


def _question(request: Request, moves: Moves, script: Script) -> tuple[Line, ...]:
    move, args = moves.all[request.action.name], request.action.args
    if request.action.rival:
        return (script.default("either", [_in_words(move.name), _in_words(request.action.rival)]),)
    if slots := missing(move, args):
        legal = {slot.name: slot.values for slot in slots_of(move.legal or {})}.get(
            slots[0].name, []
        )
        fitting = request.ambiguous.get(slots[0].name, [])
        options = [value for value in fitting if value in legal or not legal] or legal
        question = script.question(move.definition, args, _in_words(slots[0].name), options)
        return (script.default("unknown"), question) if request.names_unknown else (question,)
    if move.definition.confirm and not request.is_confirmed:
        return (script.authored(move.definition.confirm, move.definition, args),)
    return ()


def _in_words(name: str) -> str:
    return " ".join(folded_words(name))

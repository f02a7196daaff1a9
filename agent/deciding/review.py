"""From requests to a plan: each is done, refused, or asked about."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

from agent.characters.lines.script import Cue, Line, Script, cue, spoken, spoken_action
from agent.characters.rules.moves import Action, Move, Moves, Obstacle, Rules, ruled_out
from agent.conversation.context import Context
from agent.conversation.reversals import obstacle_to_reversing, refunded
from agent.deciding.plan import Plan, Request
from agent.deciding.slots import missing, slots_of, with_nulls


def review(requests: list[Request], context: Context, moves: Moves, script: Script) -> Plan:
    """Runs JSONPaths and rules, so not on the event loop."""
    parts = _Review(context, moves, script)
    reversed_ones = [context.records.get(r.action.reverses) for r in requests if r.is_correction]
    for request in requests:
        parts.take(request, refunded(context.state, reversed_ones))
    # A correction is one wish, so nothing is taken back unless all that replaces it can be had.
    is_whole = not (parts.refused or parts.question or parts.doubted) or not any(reversed_ones)
    return parts.plan(is_whole)


class _Review:
    def __init__(self, context: Context, moves: Moves, script: Script) -> None:
        self.refused: list[Action] = []
        self.doubted: list[Action] = []
        self.question: Line | Cue | None = None
        self._actions: list[Action] = []
        self._lines: list[Line | Cue] = []
        self._unfinished: Request | None = None
        self._reasons: dict[str, str] = {}
        self._context, self._moves, self._script = context, moves, script

    def take(self, request: Request, after_refunds: dict[str, Any]) -> None:
        context, move, action = self._context, self._moves.all[request.action.name], request.action
        action = action if action.undoes else _with_defaults(action, move)
        obstacle = obstacle_to_reversing(action, context.records, context.rules, context.state)
        # An earlier action may change the state, so a later one is checked only as it is sent.
        is_first = all(request.is_correction and each.undoes for each in self._actions)
        if is_first and not (obstacle or action.undoes or request.unknown):
            obstacle = _obstacle(action, context.rules, after_refunds)
        if obstacle:
            line = self._script.refusal(action, move.definition, obstacle)
            self._refuse(action, line, obstacle.reason)
        elif action.undoes:
            (self._actions if request.is_sure else self.doubted).append(action)
        elif request.unknown:
            line = cue("unknown", value=request.unknown)
            self._refuse(action, line, f"It has no value {request.unknown!r}.")
        else:
            self._take_allowed(replace(request, action=action), move)

    def plan(self, is_whole: bool) -> Plan:
        question, unfinished, doubted = self.question, self._unfinished, self.doubted
        reasons = {each.name: "The reader is not sure that it was asked for." for each in doubted}
        if doubted and not question:
            question, unfinished = _whether(doubted, self._script), Request(doubted[0])
        return Plan(
            tuple(self._actions) if is_whole else (),
            (*dict.fromkeys(self._lines), *filter(None, [question])),
            unfinished.action if unfinished else None,
            unfinished.times if unfinished else 1,
            tuple(self.refused),
            reasons=self._reasons | reasons,
        )

    def _take_allowed(self, request: Request, move: Move) -> None:
        action, most, reasons = request.action, self._context.character.max_actions, self._reasons
        room = most - sum(not each.undoes for each in self._actions)
        is_after_lookup = any(_is_awaited(each, self._moves) for each in self._actions)
        if request.times > most:  # as likely misheard as meant, and costly to do in part
            self.question = self.question or cue("too_many", times=request.times, most=most)
            self.refused.append(action)
            reasons[move.name] = "It was asked for more than max_actions times."
        elif is_after_lookup and missing(move, action.args):
            reasons[move.name] = "It lacks a value, which the result before it may give."
        elif asked := _question(request, self._moves, self._script):
            if self.question is None:
                self.question, self._unfinished = asked, request
            elif not (self._unfinished and self._unfinished.action == action):
                self._lines.append(cue("rest", deed=spoken_action(action)))
            reasons[move.name] = f"It waits for an answer to: {asked.text}"
        elif not request.is_sure:
            self.doubted += [action] * request.times
        else:
            self._actions += [action, *[replace(action, amends=None)] * (request.times - 1)][:room]
            if request.times > room:
                self._lines.append(cue("rest", deed=spoken_action(action)))
                reasons[move.name] = "The reply already has max_actions actions."

    def _refuse(self, action: Action, line: Line | Cue, reason: str) -> None:
        self._lines.append(line)
        self.refused.append(action)
        self._reasons[action.name] = reason


def _is_awaited(action: Action, moves: Moves) -> bool:
    definition = moves.all[action.name].definition
    return definition.lookup or definition.needs_result


def _whether(actions: list[Action], script: Script) -> Line | Cue:
    """Asked to word a question about taking a thing back, a model offers the thing."""
    deeds = Counter(spoken_action(each) for each in actions if not each.undoes)
    if not deeds:
        things = dict.fromkeys(spoken([*each.args.values()] or each.name) for each in actions)
        return script.default("unsure_undo", things=", ".join(things))
    counted = [deed if times == 1 else f"{deed}, {times} times" for deed, times in deeds.items()]
    return cue("unsure", deed="; ".join(counted))


def _with_defaults(action: Action, move: Move) -> Action:
    """The game gets what the rules checked and the line spoke."""
    args = move.definition.with_defaults(action.args)
    said = {k: v for k, v in args.items() if v is not None or k in action.args}
    return replace(action, args=with_nulls(said, move.conceivable))


def _obstacle(action: Action, rules: Rules, state: dict[str, Any]) -> Obstacle | None:
    move = rules.moves(state).all[action.name]
    if move.legal is not None and missing(move, action.args):
        return ruled_out(action.args, move.legal)
    return rules.obstacle(action, state)


def _question(request: Request, moves: Moves, script: Script) -> Line | Cue | None:
    action, move = request.action, moves.all[request.action.name]
    if slots := missing(move, action.args):
        slot = slots[0]
        legal = next((s.values for s in slots_of(move.legal or {}) if s.name == slot.name), [])
        fitting = [each for each in request.options.get(slot.name, []) if each in legal]
        about = ". ".join(filter(None, [spoken(slot.name), slot.description]))
        return script.question(action, move.definition, about, fitting or legal)
    if move.definition.confirm and not request.is_confirmed:
        return script.authored(move.definition.confirm, move.definition, action.args)
    return None

"""From requests to a plan: each is done, refused, or asked about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from agent.characters.rules import Action, Move, Moves, Obstacle, ruled_out
from agent.characters.scripted import Cue, Line, Script, cue, spoken, spoken_action
from agent.conversation.context import Context
from agent.conversation.history import standing
from agent.deciding.plan import Plan, Request
from agent.deciding.slots import missing, slots_of, with_nulls


def review(requests: list[Request], context: Context, moves: Moves, script: Script) -> Plan:
    """Runs JSONPaths and rules, so not on the event loop."""
    actions: list[Action] = []
    refused: list[Action] = []
    doubted: list[Action] = []
    lines: list[Line | Cue] = []
    question: Line | Cue | None = None
    unfinished: Action | None = None
    reasons: dict[str, str] = {}
    most = context.character.max_actions
    for request in _refunding_first(requests, context, moves):
        move, action = moves.all[request.action.name], request.action
        action = action if action.undoes else _with_defaults(action, move)
        room = most - sum(not each.undoes for each in actions)
        if action.undoes and move.definition.undo:
            (actions if request.is_sure else doubted).append(action)
        elif action.undoes:
            lines.append(cue("final", deed=spoken_action(action)))
            reasons[move.name] = "It has no undo line."
        elif request.unknown:
            lines.append(cue("unknown", value=request.unknown))
            refused.append(action)
            reasons[move.name] = f"It has no value {request.unknown!r}."
        # An earlier action may change the state, so a later one is checked only as it is sent.
        elif not actions and (obstacle := _obstacle(action, move, context)):
            lines.append(script.refusal(action, move.definition, obstacle))
            refused.append(action)
            reasons[move.name] = obstacle.reason
        elif request.times > most:  # as likely misheard as meant, and costly to do in part
            question = question or cue("too_many", times=request.times, most=most)
            refused.append(action)
            reasons[move.name] = "It was asked for more than max_actions times."
        elif missing(move, action.args) and any(_is_awaited(each, moves) for each in actions):
            reasons[move.name] = "It lacks a value, which the result before it may give."
        elif asked := _question(replace(request, action=action), moves, script):
            if question is None:
                question, unfinished = asked, action
            else:
                lines.append(cue("rest", deed=spoken_action(action)))
            reasons[move.name] = f"It waits for an answer to: {asked.text}"
        elif not request.is_sure:
            doubted += [action] * request.times
        else:
            actions += [action, *[replace(action, amends=None)] * (request.times - 1)][:room]
            if request.times > room:
                lines.append(cue("rest", deed=spoken_action(action)))
                reasons[move.name] = "The reply already has max_actions actions."
    reasons |= {each.name: "The reader is not sure that it was asked for." for each in doubted}
    if doubted and not question:
        question, unfinished = _whether(doubted, script), doubted[0]
    said = (*dict.fromkeys(lines), *filter(None, [question]))
    return Plan(tuple(actions), said, unfinished, tuple(refused), reasons=reasons)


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


def _refunding_first(requests: list[Request], context: Context, moves: Moves) -> Iterator[Request]:
    """A correction that the state rules out may be possible once the first action is undone."""
    for request in requests:
        action, move = request.action, moves.all[request.action.name]
        earlier = [call for call in standing(context.history) if call.id == action.amends]
        is_whole = earlier and move.definition.undo and not missing(move, action.args)
        if is_whole and _obstacle(_with_defaults(action, move), move, context):
            refund = Action(action.name, earlier[0].action.args, undoes=action.amends)
            yield Request(refund, is_sure=request.is_sure)
            request = replace(request, action=replace(action, amends=None))
        yield request


def _with_defaults(action: Action, move: Move) -> Action:
    """The game gets what the rules checked and the line spoke."""
    args = move.definition.with_defaults(action.args)
    said = {k: v for k, v in args.items() if v is not None or k in action.args}
    return replace(action, args=with_nulls(said, move.conceivable))


def _obstacle(action: Action, move: Move, context: Context) -> Obstacle | None:
    if move.legal is not None and missing(move, action.args):
        return ruled_out(action.args, move.legal)
    return context.rules.obstacle(action, context.state)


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

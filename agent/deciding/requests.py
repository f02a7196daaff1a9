"""From a label to requests, by how sure the reader is and by what the character last asked."""

from __future__ import annotations

from dataclasses import replace

from agent.characters.rules.moves import Moves
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn, Entry, GameEvent
from agent.deciding import corrections
from agent.deciding.check import Check
from agent.deciding.labels import ACTING, COUNT, parse
from agent.deciding.plan import Call, Kind, Label, Request
from agent.deciding.slots import flat, lacks_values, slots_of
from agent.engines.base import Token

# Levels of the reader's confidence. Between them the character asks, and below them it only talks.
ACT, ASK = 0.55, 0.3
WANTING = (*ACTING, Kind.QUESTION, Kind.UNDO)


def asked_for(label: Label) -> tuple[Call, ...]:
    return tuple(call for call in label.calls if label.kind in WANTING and call.confidence >= ASK)


def requests_in(
    label: Label, context: Context, moves: Moves, check: Check
) -> tuple[list[Request], Label]:
    """And the label as it stays in the transcript, without what was dropped."""
    trigger, label = context.trigger, _agreeing(label, context)
    if label.kind is Kind.REFUSAL and (
        doubted := corrections.regretted(label.calls, context, moves)
    ):
        return doubted, replace(label, kind=Kind.UNDO)
    if label.kind in (Kind.REMARK, Kind.NOTHING):
        return [], replace(label, calls=())
    calls = label.calls if trigger.must_act else asked_for(label)
    if calls:  # beside another, a doubted call for what the caller named is not lost in silence
        calls = tuple(c for c in label.calls if c in calls or check.is_named(c, moves))
    if label.kind in WANTING and not calls and (label.calls or label.confidence < ASK):
        talk = Kind.QUESTION if label.kind is Kind.QUESTION else Kind.REMARK
        return [], Label(talk if trigger.from_caller else Kind.NOTHING, to=label.to)
    # A yes then answers for the whole turn.
    confidences = [label.confidence, *(c.confidence for c in calls if c.name in moves.all)]
    is_sure = trigger.must_act or min(confidences) >= ACT
    if label.kind is Kind.UNDO:
        undoing = corrections.undoing(calls, context, moves)
        return [replace(each, is_sure=is_sure) for each in undoing], label
    requests, left = [], []
    sent = [each.action for each in _last_turn(context) if isinstance(each, ActionCall)]
    for call in calls:
        if not _may_lead_to(label.kind, call, context, moves):
            left.append(call)
            continue
        if any(each.times and each == replace(call, times=each.times) for each in left):
            continue  # its count has been given
        request = check.request(call, moves.all[call.name])
        # After a result or an answer, a model may write again what has just been done.
        may_repeat = (context.pending and calls[1:]) or (trigger.is_result and not trigger.must_act)
        if may_repeat and request.action in sent:
            sent.remove(request.action)
            continue
        is_sure &= request.is_sure
        requests.append(request)
        left.append(_as_call(_going_on(request, context), moves))
    if not (is_sure or trigger.from_caller):  # there is nobody to ask
        return [], Label(Kind.NOTHING)
    requests = [_going_on(replace(each, is_sure=is_sure), context) for each in requests]
    if label.kind is Kind.CORRECTION and not lacks_values(context):
        requests = corrections.amending(requests, label.replaced, context, moves)
    return requests, replace(label, calls=tuple(left)) if calls else label


def _agreeing(label: Label, context: Context) -> Label:
    """A yes, or the same calls written again, stands for the label that was asked about."""
    if not ((pending := context.pending) and label.kind in ACTING and context.trigger.from_caller):
        return label
    inputs = [each for each in context.history if isinstance(each, CallerTurn | GameEvent)]
    asked = parse([Token("".join(each.label for each in inputs[-1:]))])
    if not (pending.undoes or any(call.name == pending.name for call in asked.calls)):
        asked = Label(Kind.REQUEST, (Call(pending.name, pending.args),))  # it has no label
    if label.kind is not Kind.CONSENT and asked.calls != label.calls:
        return label
    confidence = min((call.confidence for call in label.calls), default=label.confidence)
    if context.last_answer.is_cut_short and not lacks_values(context):  # so it is asked again
        confidence = min(confidence, ASK)
    calls = tuple(
        replace(call, confidence=confidence, probabilities=_agreed(call)) for call in asked.calls
    )
    return replace(asked, calls=calls, confidence=confidence)


def _agreed(call: Call) -> dict[str, float]:
    return dict.fromkeys((*call.values, COUNT), 1)


def _may_lead_to(kind: Kind, call: Call, context: Context, moves: Moves) -> bool:
    if (move := moves.all.get(call.name)) is None:
        return False
    if isinstance(context.trigger.entry, GameEvent) and not context.trigger.must_act:
        # Only a description can say that an event calls for it.
        return not (move.definition.lookup or move.definition.examples)
    return kind is not Kind.QUESTION or move.definition.lookup


def _going_on(request: Request, context: Context) -> Request:
    """With the request that the character asked about."""
    action, pending = request.action, context.pending
    if not (pending and pending.name == action.name and not pending.undoes):
        return request
    is_same = not lacks_values(context) and pending.args | action.args == pending.args
    asked = context.last_answer
    is_yes = request.is_sure and context.trigger.from_caller and not asked.is_cut_short
    if asked.times > 1 and not request.is_counted and (is_same or lacks_values(context)):
        request = replace(request, times=asked.times, is_counted=True)
    action = replace(action, amends=pending.amends)
    return replace(request, action=action, is_confirmed=is_same and is_yes)


def _as_call(request: Request, moves: Moves) -> Call:
    action = request.action
    slots = list(slots_of(moves.all[action.name].conceivable))
    values = dict.fromkeys(slot.name for slot in slots if slot.required) | flat(action.args, slots)
    return Call(action.name, values, request.times if request.is_counted else None)


def _last_turn(context: Context) -> tuple[Entry, ...]:
    turns = [at for at, entry in enumerate(context.history) if isinstance(entry, CallerTurn)]
    return context.history[max(turns, default=0) :]

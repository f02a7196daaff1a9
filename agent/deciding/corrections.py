"""Finds the earlier actions that the reader says a turn corrects or takes back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.characters.rules.moves import Action, Moves
from agent.conversation.context import Context
from agent.conversation.records import Record
from agent.deciding.check import matching
from agent.deciding.labels import key
from agent.deciding.plan import Call, Request
from agent.deciding.slots import flat, slots_of

MAX_TURNS_BACK = 5


def undoing(calls: Sequence[Call], context: Context, moves: Moves) -> list[Request]:
    """Of those that it names, or else the last turn's. A half-filled request is only dropped."""
    is_dropping = context.pending and not context.pending.undoes
    taken = _named(calls, context, moves) if calls else [] if is_dropping else _latest(context)
    return [_undo(each) for each in taken if each.action.name in moves.all]


def regretted(calls: Sequence[Call], context: Context, moves: Moves) -> list[Request]:
    """A no to what the last turn did may or may not take it back, so the character asks."""
    last = [] if context.pending else context.records_of_turns(1)
    named = [each for each in _named(calls, context, moves) if each in last]
    return [
        replace(_undo(e), is_sure=False) for e in named if moves.all[e.action.name].definition.undo
    ]


def amending(
    requests: list[Request], replaced: Sequence[Call], context: Context, moves: Moves
) -> list[Request]:
    """Each takes the place of an action of its name, as often as that one was done."""
    amended: list[Request] = []
    latest = _latest(context)
    done = _named(replaced, context, moves) if replaced else latest
    for request in requests:
        name, definition = request.action.name, moves.all[request.action.name].definition
        action = Action(name, definition.with_defaults(request.action.args))
        if same := [each for each in latest if each.action == action]:  # only the count changes
            amended += map(_undo, same[request.times :] if request.is_counted else [])
            more = request.times - len(same)
            amended += [replace(request, times=more)] if more > 0 else []
            done = [each for each in done if each not in same]
            continue
        own = [each for each in done if each.action.name == name]
        earlier = [each for each in own if each.action == own[-1].action]
        done = [each for each in done if each not in earlier]
        times = request.times if request.is_counted else max(1, len(earlier))
        amended += map(_undo, earlier[times:] if definition.undo else ())
        for each in earlier[:times]:
            amended.append(
                replace(request, action=replace(request.action, amends=each.id), times=1)
            )
        amended += [replace(request, times=times - len(earlier))] if times > len(earlier) else []
    return [replace(each, is_correction=True) for each in amended]


def _named(calls: Sequence[Call], context: Context, moves: Moves) -> list[Record]:
    """The latest that fit. Without a count, all those of one turn."""
    standing = [each for each in context.records_of_turns(MAX_TURNS_BACK) if each.stands]
    found: list[Record] = []
    for call in (each for each in calls if each.name in moves.all):
        fits = [e for e in standing if e not in found and _fits(call, e.action, moves)]
        found += fits[-call.times :] if call.times else [e for e in fits if e.turn == fits[-1].turn]
    return found


def _fits(call: Call, action: Action, moves: Moves) -> bool:
    slots = list(slots_of(moves.all[call.name].conceivable))
    sent = flat(action.args, slots)
    given = [(slot, call.values.get(key(slot.name))) for slot in slots]
    return action.name == call.name and all(
        written in (None, sent.get(slot.name)) or sent.get(slot.name) in matching(written, slot)
        for slot, written in given
    )


def _latest(context: Context) -> list[Record]:
    """What still stands of the last turn that asked for anything."""
    recent = context.records_of_turns(MAX_TURNS_BACK)
    return [each for each in recent if each.stands and each.turn == recent[-1].turn]


def _undo(record: Record) -> Request:
    return Request(Action(record.action.name, record.action.args, undoes=record.id))

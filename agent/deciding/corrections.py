"""Finds the earlier actions that the reader says a turn corrects or takes back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.characters.rules import Action, Moves
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn, Entry, standing
from agent.deciding.check import matching
from agent.deciding.labels import key
from agent.deciding.plan import Call, Request
from agent.deciding.slots import flat, slots_of

MAX_TURNS_BACK = 5


def undoing(calls: Sequence[Call], context: Context, moves: Moves) -> list[Request]:
    """Of those that it names, or else the last turn's. A half-filled request is only dropped."""
    is_dropping = context.pending and not context.pending.undoes
    latest = [] if is_dropping else _latest(_recent(context))
    taken = _named(calls, context, moves) if calls else latest
    return [_undo(each) for each in taken if each.action.name in moves.all]


def regretted(calls: Sequence[Call], context: Context, moves: Moves) -> list[Request]:
    """A no to what the last turn did may or may not take it back, so the character asks."""
    last = () if context.pending else standing(_recent(context, 1))
    named = [each for each in _named(calls, context, moves) if each in last]
    return [
        replace(_undo(e), is_sure=False) for e in named if moves.all[e.action.name].definition.undo
    ]


def amending(
    requests: list[Request], replaced: Sequence[Call], context: Context, moves: Moves
) -> list[Request]:
    """Each takes the place of an action of its name, as often as that one was done."""
    amended: list[Request] = []
    latest = _latest(_recent(context))
    done = _named(replaced, context, moves) if replaced else latest
    for request in requests:
        name, definition = request.action.name, moves.all[request.action.name].definition
        action = Action(name, definition.with_defaults(request.action.args))
        if same := [call for call in latest if call.action == action]:  # only the count changes
            amended += map(_undo, same[request.times :] if request.is_counted else [])
            more = request.times - len(same)
            amended += [replace(request, times=more)] if more > 0 else []
            done = [call for call in done if call not in same]
            continue
        own = [call for call in done if call.action.name == name]
        earlier = [call for call in own if call.action == own[-1].action]
        done = [call for call in done if call not in earlier]
        times = request.times if request.is_counted else max(1, len(earlier))
        amended += map(_undo, earlier[times:] if definition.undo else ())
        for call in earlier[:times]:
            amended.append(
                replace(request, action=replace(request.action, amends=call.id), times=1)
            )
        amended += [replace(request, times=times - len(earlier))] if times > len(earlier) else []
    return amended


def _named(calls: Sequence[Call], context: Context, moves: Moves) -> list[ActionCall]:
    """The latest that fit. Without a count, all those of one turn."""
    history, found = _recent(context), list[ActionCall]()
    for call in (each for each in calls if each.name in moves.all):
        taken = {each.id for each in found}
        fits = [e for e in standing(history) if e.id not in taken and _fits(call, e.action, moves)]
        ids = {each.id for each in fits}
        of_a_turn = [e for e in history if not isinstance(e, ActionCall) or e.id in ids]
        together = [each for each in _latest(tuple(of_a_turn), refusals=False) if each.id in ids]
        found += fits[-call.times :] if call.times else together
    return found


def _fits(call: Call, action: Action, moves: Moves) -> bool:
    slots = list(slots_of(moves.all[call.name].conceivable))
    sent = flat(action.args, slots)
    given = [(slot, call.values.get(key(slot.name))) for slot in slots]
    return action.name == call.name and all(
        written in (None, sent.get(slot.name)) or sent.get(slot.name) in matching(written, slot)
        for slot, written in given
    )


def _recent(context: Context, most: int = MAX_TURNS_BACK) -> tuple[Entry, ...]:
    turns = [at for at, entry in enumerate(context.history) if isinstance(entry, CallerTurn)]
    return context.history[turns[-most] if turns[most:] else 0 :]


def _latest(history: tuple[Entry, ...], *, refusals: bool = True) -> list[ActionCall]:
    """What still stands of the last turn that asked for anything."""
    begun = turn = 0
    for at, entry in enumerate(history):
        turn = at if isinstance(entry, CallerTurn) else turn
        is_refusal = refusals and isinstance(entry, CharacterTurn) and entry.refused
        begun = turn if isinstance(entry, ActionCall) or is_refusal else begun
    return standing(history[begun:])


def _undo(call: ActionCall) -> Request:
    return Request(Action(call.action.name, call.action.args, undoes=call.id))

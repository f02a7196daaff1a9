"""Which earlier actions a turn corrects or takes back."""

from __future__ import annotations

from dataclasses import replace

from agent.characters.rules import Action
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn, Entry, standing
from agent.deciding.plan import Request
from agent.deciding.reader_prompt import recent
from agent.deciding.values.mentions import find


def latest(history: tuple[Entry, ...]) -> list[ActionCall]:
    """What still stands of the last turn that asked for anything."""
    begun = turn = 0
    for at, entry in enumerate(history):
        turn = at if isinstance(entry, CallerTurn) else turn
        if isinstance(entry, ActionCall) or (isinstance(entry, CharacterTurn) and entry.refused):
            begun = turn
    return standing(history[begun:])


def undoing(context: Context) -> list[Request]:
    """The action that the words name, or else the last turn's. A half-filled one is dropped."""
    named = named_calls(context)
    calls = named[-1:] or ([] if context.pending else latest(recent(context)))
    return [
        Request(Action(call.action.name, call.action.args, undoes=call.id))
        for call in calls
        if call.action.name in context.character.actions
    ]


def amending(requests: list[Request], context: Context) -> list[Request]:
    """Each takes the place of an action of its name, as often as that one was done."""
    if context.pending:  # it is the half-filled request that is corrected
        return requests
    amended: list[Request] = []
    done, named = latest(recent(context)), named_calls(context)
    for request in requests:
        name, definition = request.action.name, context.character.actions[request.action.name]
        action = Action(name, definition.with_defaults(request.action.args))
        if same := [call for call in done if call.action == action]:  # only the count changes
            spare = same[request.times :] if request.is_counted else []
            amended += [Request(replace(action, undoes=call.id)) for call in spare]
            more = request.times - len(same)
            amended += [replace(request, times=more)] if more > 0 else []
            continue
        own = [call for call in (*done, *named) if call.action.name == name]
        earlier = [call for call in done if own and call.action == own[-1].action] or own[-1:]
        done, named = ([c for c in calls if c not in earlier] for calls in (done, named))
        times = request.times if request.is_counted else max(1, len(earlier))
        for call in earlier[times:] if definition.undo else ():
            amended.append(Request(replace(call.action, amends=None, undoes=call.id)))
        for call in earlier[:times]:
            amended.append(
                replace(request, action=replace(request.action, amends=call.id), times=1)
            )
        amended += [replace(request, times=times - len(earlier))] if times > len(earlier) else []
    return amended


def named_calls(context: Context) -> list[ActionCall]:
    calls = standing(recent(context))
    return [call for call in calls if find(context.trigger.text, call.action.args.values())]

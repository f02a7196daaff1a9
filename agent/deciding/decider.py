"""Takes a turn through the fast path or the reader, and then the check and the review."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.characters.lines.script import Script, cue
from agent.characters.rules.moves import Move, Moves
from agent.conversation.context import Context
from agent.conversation.history import GameEvent, Shown
from agent.deciding.check import Check
from agent.deciding.fast_path import named_values, plain_calls
from agent.deciding.labels import label_text
from agent.deciding.plan import Kind, Label, Plan, Reading, Request
from agent.deciding.reader import Reader
from agent.deciding.requests import ACT, requests_in
from agent.deciding.review import review
from agent.deciding.slots import lacks_values
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import ms_since, now


class Decider:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self.reader = Reader(llm, encoder)

    async def prepare(self, context: Context, ticket: Ticket) -> None:
        if moves := await asyncio.to_thread(_everyones_moves, context):
            await self.reader.prefill(context, moves, ticket)

    async def read(self, context: Context, ticket: Ticket, named: Sequence[str] = ()) -> Reading:
        """For all in the scene. Of the names that are `named`, the reader says which is called."""
        began, moves = now(), await asyncio.to_thread(_everyones_moves, context)
        calls = () if named else await asyncio.to_thread(plain_calls, context, moves)
        if calls:
            return Reading(Label(Kind.REQUEST, calls), Shown(context.state), is_plain=True)
        return replace(await self.reader.read(context, moves, named, ticket), ms=ms_since(began))

    async def plan(
        self,
        context: Context,
        moves: Moves,
        script: Script,
        ticket: Ticket,
        reading: Reading | None = None,
    ) -> Plan:
        """A scene has its `reading` already, since that says who answers."""
        trigger = context.trigger
        if rest := [Request(a, is_confirmed=True) for a in trigger.rest if a.name in moves.all]:
            return await asyncio.to_thread(review, rest, context, moves, script)
        if not (reading or (moves.all and (trigger.may_act or trigger.from_caller))):
            return Plan()
        reading = reading or await self.read(context, ticket)
        return await asyncio.to_thread(_planned, reading, context, moves, script)


def _everyones_moves(context: Context) -> list[Move]:
    return [m for _, rules in context.everyone for m in rules.moves(context.state).all.values()]


def _planned(reading: Reading, context: Context, moves: Moves, script: Script) -> Plan:
    if (label := reading.label) is None:
        return Plan(lines=(cue("too_long"),), steps={"reader": ["It was too long to write out."]})
    check = Check(context)
    requests, left = requests_in(label, context, moves, check)
    if not requests:
        plan = _without_request(left, context, moves, script)
    elif context.trigger.may_act:
        plan = review(requests, context, moves, script)
        # Whoever asks for two things must hear that one of them is not done.
        others = [c.name for c in left.calls if c.name not in moves.all and c.confidence >= ACT]
        plan = replace(plan, lines=(*(cue("refused", deed=name) for name in others), *plan.lines))
    else:
        plan = Plan(lines=(cue("busy"),))
    steps = {
        "fast_path" if reading.is_plain else "reader": [label_text(label)],
        "check": check.remarks,
        "review": [*map(str, plan.actions), *plan.reasons.values()],
    }
    return replace(
        plan,
        is_plain=bool(requests) and (reading.is_plain or _says_it_all(left, context, moves)),
        label=label_text(left),
        shown=reading.shown,
        kind=Kind.EVENT if isinstance(context.trigger.entry, GameEvent) else left.kind,
        steps={"fast_path": []} | steps,
        scores={call.name: call.confidence for call in label.calls},
    )


def _says_it_all(label: Label, context: Context, moves: Moves) -> bool:
    """One call, with several values that are just those which the turn names."""
    if not (label.kind is Kind.REQUEST and len(label.calls) == 1 and context.trigger.from_caller):
        return False
    (call,), text = label.calls, context.trigger.text
    return len(call.values) > 1 and call.values == named_values(
        text, moves.all[call.name], context.language
    )


def _without_request(label: Label, context: Context, moves: Moves, script: Script) -> Plan:
    kind, pending = label.kind, context.pending
    if kind is Kind.QUESTION and lacks_values(context):
        return Plan(
            unfinished=pending, times=context.last_answer.times
        )  # it outlasts a question on the side
    if kind in (Kind.REFUSAL, Kind.LATER):  # of no action, it is only talk, and wants an answer
        is_told = bool(pending) or any(call.name in moves.all for call in label.calls)
    else:
        is_told = kind in (Kind.REQUEST, Kind.CORRECTION, Kind.UNDO) and context.trigger.from_caller
    if not is_told:
        return Plan()
    return Plan(lines=(script.default("declined") if kind is Kind.REFUSAL else cue(kind),))

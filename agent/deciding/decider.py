"""Takes a turn through the fast path, or the reader and the second judge, and then the review."""

from __future__ import annotations

import asyncio
from collections import Counter
from dataclasses import replace

from agent.characters.rules import Moves
from agent.characters.scripted import CUES, Script, cue
from agent.conversation.context import Context
from agent.deciding.evidence import Evidence
from agent.deciding.fast_path import JOINT, plain_requests
from agent.deciding.judge import FAR, NEAR, Judge, named_values, needs_restating
from agent.deciding.plan import Kind, Plan, Request
from agent.deciding.ranking import rank, shortlist
from agent.deciding.reader import Reader
from agent.deciding.review import missing, review
from agent.deciding.values.meanings import Meanings
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket


class Decider:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self._llm, self._encoder = llm, encoder

    async def prepare(self, context: Context, moves: Moves, ticket: Ticket) -> None:
        """Warms the caches, with as much of the turn as has been heard."""
        scores = await rank(context.trigger.text, moves, self._encoder, ticket)
        await Reader(self._llm, context, ticket).prefill(shortlist(context, moves, scores))

    async def plan(self, context: Context, moves: Moves, script: Script, ticket: Ticket) -> Plan:
        trigger, kind = context.trigger, Kind.REQUEST
        if not (moves.all and (trigger.may_act or trigger.from_caller)):
            return Plan()
        requests = [Request(a, is_confirmed=True) for a in trigger.rest if a.name in moves.all]
        requests = requests or await asyncio.to_thread(plain_requests, context, moves)
        steps = {"fast_path": [str(each.action) for each in requests]}
        scores = {each.action.name: 1.0 for each in requests}
        if not requests:
            reader = Reader(self._llm, context, ticket)
            kind = (
                await self._kind(reader, context, moves, ticket)
                if trigger.from_caller
                else Kind.EVENT
            )
            order = await reader.restate() if needs_restating(kind, context, moves) else None
            scores = await rank(trigger.text, moves, self._encoder, ticket)
            if order:  # which may be a wrong guess, so the caller's own words count as much
                plain = await rank(order, moves, self._encoder, ticket)
                scores = dict(
                    Counter({k: (v + plain[k]) / 2 for k, v in scores.items()}).most_common()
                )
            meanings = Meanings(self._encoder, ticket) if self._encoder else None
            judge = Judge(reader, Evidence(context, order, meanings), context, moves, scores)
            requests = await judge.requests(kind)
            steps["reader"] = reader.written
            steps["judge"] = [*judge.remarks, *(str(each.action) for each in requests)]
        if not requests:
            plan = _without_request(kind, context, moves, max(scores.values()))
        elif trigger.may_act:
            plan = await asyncio.to_thread(review, requests, context, moves, script)
        else:
            plan = Plan(lines=(cue("busy"),))
        steps["review"] = [*map(str, plan.actions), *plan.reasons.values()]
        return replace(plan, kind=kind, steps=steps, scores=scores)

    async def _kind(self, reader: Reader, context: Context, moves: Moves, ticket: Ticket) -> Kind:
        text, pending = context.trigger.text, context.pending
        kind, (first, *others) = await reader.kind(text), JOINT.split(text)
        is_asked = pending and not missing(moves.all[pending.name], pending.args)
        if is_asked and kind is Kind.REQUEST and await reader.consent() == "no":
            return Kind.REFUSAL
        # A turn that calls off its own order does not take back the one before.
        if kind is not Kind.UNDO or not any(others):
            return kind
        nearest = max((await rank(first, moves, self._encoder, ticket)).values())
        is_order = nearest >= NEAR or named_values(first, moves.all.values())
        return Kind.RETRACTED if is_order and await reader.kind(first) is Kind.REQUEST else kind


def _without_request(kind: Kind, context: Context, moves: Moves, nearest: float) -> Plan:
    """A request that lacks a value outlasts a question on the side."""
    pending = context.pending
    if kind is Kind.QUESTION and pending and missing(moves.all[pending.name], pending.args):
        return Plan(unfinished=pending)
    told = cue(kind) if kind in CUES else None
    # Far from every action, a "no" or an "if" is only talk, and wants an answer.
    return Plan(lines=(told,) if told and (told.is_open or pending or nearest >= FAR) else ())

"""Takes a turn through the fast path, or the reader and the second judge, and then the review."""

from __future__ import annotations

import asyncio
from collections import Counter
from dataclasses import replace

from cachetools import TTLCache

from agent.characters.rules import Moves
from agent.characters.scripted import CUES, Script, cue
from agent.conversation.context import Context
from agent.deciding.evidence import Evidence
from agent.deciding.fast_path import JOINT, plain_requests
from agent.deciding.judge import FAR, NEAR, Judge, named_values, needs_restating
from agent.deciding.orders import Order, order_in
from agent.deciding.plan import Kind, Plan, Request
from agent.deciding.ranking import rank, shortlist
from agent.deciding.reader import Answers, Reader
from agent.deciding.review import missing, review
from agent.deciding.values.meanings import Meanings
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket

MAX_ANSWERS, ANSWERS_FOR_S = 1024, 60


class Decider:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self._llm, self._encoder = llm, encoder
        self._answers: Answers = TTLCache(MAX_ANSWERS, ANSWERS_FOR_S)

    async def prepare(self, context: Context, moves: Moves, ticket: Ticket) -> None:
        """Warms the caches, with as much of the turn as has been heard."""
        scores = await rank(context.trigger.text, moves, self._encoder, ticket)
        await self._reader(context, ticket).prefill(shortlist(context, moves, scores))

    async def prepare_order(self, context: Context, order: Order, ticket: Ticket) -> None:
        """Asks now what its plan will ask."""
        reader = self._reader(context, ticket)
        if await reader.kind(order.start) is Kind.REQUEST:
            await reader.serves(order.wish)

    async def plan(self, context: Context, moves: Moves, script: Script, ticket: Ticket) -> Plan:
        trigger, kind = context.trigger, Kind.REQUEST
        if not (moves.all and (trigger.may_act or trigger.from_caller)):
            return Plan()
        requests = [Request(a, is_confirmed=True) for a in trigger.rest if a.name in moves.all]
        requests = requests or await asyncio.to_thread(plain_requests, context, moves)
        steps = {"fast_path": [str(each.action) for each in requests]}
        scores, is_plain = {each.action.name: 1.0 for each in requests}, bool(requests)
        if not requests:
            reader, kind = self._reader(context, ticket), Kind.EVENT
            if trigger.from_caller:
                kind, requests = await self._first_reading(reader, context, moves, ticket)
            is_plain, remarks = bool(requests), list[str]()
            if not requests:
                scores = await self._scores(reader, kind, context, moves, ticket)
                meanings = Meanings(self._encoder, ticket) if self._encoder else None
                evidence = Evidence(context, reader.order, meanings)
                judge = Judge(reader, evidence, context, moves, scores)
                requests, remarks = await judge.requests(kind), judge.remarks
            steps["reader"] = reader.written
            steps["judge"] = [*remarks, *(str(each.action) for each in requests)]
        if not requests:
            plan = _without_request(kind, context, moves, max(scores.values()))
        elif trigger.may_act:
            plan = await asyncio.to_thread(review, requests, context, moves, script)
        else:
            plan = Plan(lines=(cue("busy"),))
        steps["review"] = [*map(str, plan.actions), *plan.reasons.values()]
        return replace(plan, kind=kind, steps=steps, scores=scores, is_plain=is_plain)

    def _reader(self, context: Context, ticket: Ticket) -> Reader:
        return Reader(self._llm, context, ticket, self._answers)

    async def _first_reading(
        self, reader: Reader, context: Context, moves: Moves, ticket: Ticket
    ) -> tuple[Kind, list[Request]]:
        """The turn's kind, and its requests if they need no calls to be written."""
        order = await asyncio.to_thread(order_in, context, moves)
        if order and (requests := await asyncio.to_thread(plain_requests, order.as_plain, moves)):
            kind = await reader.kind(order.start)
            is_served = kind is Kind.REQUEST and await reader.serves(order.wish)
            return kind, requests if is_served else []
        return await self._kind(reader, context, moves, ticket), []

    async def _scores(
        self, reader: Reader, kind: Kind, context: Context, moves: Moves, ticket: Ticket
    ) -> dict[str, float]:
        """A restated order may be a wrong guess, so the caller's own words count as much."""
        scores = await rank(context.trigger.text, moves, self._encoder, ticket)
        if not (needs_restating(kind, context, moves) and (order := await reader.restate())):
            return scores
        plain = await rank(order, moves, self._encoder, ticket)
        return dict(Counter({k: (v + plain[k]) / 2 for k, v in scores.items()}).most_common())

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

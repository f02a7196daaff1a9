"""Takes a turn through the fast path or the reader, and then the check and the review."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.characters.lines.script import Script, cue
from agent.characters.rules.moves import Move, Moves
from agent.characters.rules.story import answer_to
from agent.conversation.context import Context
from agent.conversation.history import GameEvent, Shown
from agent.deciding.check import Check
from agent.deciding.explain import about_topic, not_requested, understood
from agent.deciding.fast_path import named_values, plain_calls
from agent.deciding.labels import label_text
from agent.deciding.plan import Kind, Label, Plan, Reading, Request
from agent.deciding.reader import Reader
from agent.deciding.requests import ACT, requests_in
from agent.deciding.review import review
from agent.deciding.slots import lacks_values
from agent.deciding.topics import brought_up, plain_topic, topics_of
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import ms_since, now
from agent.text.words import folded_words

LINES_BY_KIND = {
    Kind.REFUSAL: "declined",
    Kind.LATER: "later",
    Kind.UNDO: "nothing_to_change",
    Kind.CORRECTION: "nothing_to_change",
}
# What opens the name that the reader makes up, which is English, if words alone can grant it.
TALKING = {
    "tell", "say", "speak", "talk", "chat", "explain", "describe", "repeat", "recite", "sing",
    "answer", "advise", "suggest", "recommend", "list", "guess", "translate", "introduce", "greet",
    "ask",
}  # fmt: skip


class Decider:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self.reader = Reader(llm, encoder)

    async def prepare(self, context: Context, ticket: Ticket) -> None:
        moves = await asyncio.to_thread(_everyones_moves, context)
        if moves or topics_of(context):
            await self.reader.prefill(context, moves, ticket)

    async def read(self, context: Context, ticket: Ticket, named: Sequence[str] = ()) -> Reading:
        """For all in the scene. Of the names that are `named`, the reader says which is called."""
        began, moves = now(), await asyncio.to_thread(_everyones_moves, context)
        if label := None if named else await asyncio.to_thread(_plain_label, context, moves):
            return Reading(label, Shown(context.state), is_plain=True)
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
        has_topics = context.character.topics and trigger.from_caller
        if not (reading or has_topics or (moves.all and (trigger.may_act or trigger.from_caller))):
            return Plan()
        reading = reading or await self.read(context, ticket)
        return await asyncio.to_thread(_planned, reading, context, moves, script)


def _everyones_moves(context: Context) -> list[Move]:
    return [m for _, rules in context.everyone for m in rules.moves(context.state).all.values()]


def _plain_label(context: Context, moves: Sequence[Move]) -> Label | None:
    calls = plain_calls(context, moves)
    return Label(Kind.REQUEST, calls) if calls else plain_topic(context)


def _planned(reading: Reading, context: Context, moves: Moves, script: Script) -> Plan:
    if (label := reading.label) is None:
        return Plan(
            lines=(script.default("too_long"),), steps={"reader": ["It was too long to write out."]}
        )
    check = Check(context)
    requests, left = requests_in(label, context, moves, check)
    topic = brought_up(label, topics_of(context)) if context.trigger.from_caller else None
    answer = answer_to(topic or "", context.character, context.name, context.state, context.told)
    likeliest = brought_up(replace(label, topic_confidence=1), topics_of(context))
    # One that was doubted would teach itself, so a word of the turn takes its place.
    word = max(folded_words(context.trigger.text), key=len, default="other")
    left = replace(left, topic=topic or (word if likeliest else label.topic))
    if not requests:
        is_talk = topic or (likeliest and left.kind is Kind.REQUEST)
        plan = _without_request(Label(Kind.QUESTION) if is_talk else left, context, moves, script)
    elif context.trigger.may_act:
        plan = review(requests, context, moves, script)
        # Whoever asks for two things must hear that one of them is not done.
        others = [c.name for c in left.calls if c.name not in moves.all and c.confidence >= ACT]
        others = [] if topic else others
        plan = replace(plan, lines=(*(cue("refused", deed=name) for name in others), *plan.lines))
    else:
        plan = Plan(lines=(script.default("busy"),))
    steps = {
        "fast_path" if reading.is_plain else "reader": [label_text(label)],
        "understood": list(understood(reading, label)),
        "not_done": [] if topic else list(not_requested(label, moves)),
        "check": check.remarks,
        "review": [*map(str, plan.actions), *plan.reasons.values()],
        "topic": [about_topic(label, likeliest, topic, answer)] if likeliest else [],
    }
    return replace(
        plan,
        is_plain=bool(requests) and (reading.is_plain or _says_it_all(left, context, moves)),
        answer=answer,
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
    has_past = bool(pending or context.records.all)
    if not is_told or (kind is Kind.CORRECTION and not has_past):  # they correct only a belief
        return Plan()
    if kind is not Kind.REQUEST:
        return Plan(lines=(script.default(LINES_BY_KIND[kind]),))
    if all("".join(folded_words(call.name)[:1]) in TALKING for call in label.calls):
        return Plan()
    cannot = context.character.cannot
    return Plan(
        lines=(cue("request") if cannot == "" else script.own_or_default(cannot, "cannot"),)
    )

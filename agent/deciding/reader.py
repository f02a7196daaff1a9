"""The chat model, out of character: one request, which labels the turn."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic_core import from_json

from agent.characters.rules.moves import Move
from agent.characters.schemas.schema import checked_json
from agent.conversation.context import Context
from agent.conversation.history import Shown
from agent.deciding.fast_path import named_values
from agent.deciding.grammar import CALLS, KIND, grammar, schema
from agent.deciding.labels import WORDS, call_text, parse
from agent.deciding.plan import Call, Kind, Reading
from agent.deciding.shortlist import nearest_moves, nearest_topics
from agent.deciding.topics import Topics
from agent.deciding.transcript import LESSON, PROMPT, Transcript
from agent.engines.base import (
    ChatModel,
    CompletionModel,
    CutOff,
    Message,
    PromptTooLong,
    SentenceEncoder,
    Token,
)
from agent.runtime.scheduler import Ticket

CHARS_PER_TOKEN = 2.8  # a guess: a text that proves too long is made shorter
IN_JSON = (
    'Write the label of the last line as JSON. "kind" is its first word, and "calls" is the rest '
    'of it, as in {"kind": "now", "calls": "hire()"} or {"kind": "chat", "calls": ""}.'
)


class Reader:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self._llm, self._encoder = llm, encoder
        self._chars = int(CHARS_PER_TOKEN * llm.context)

    async def learn(self, ticket: Ticket) -> None:
        """Has the model read what every agent's transcript opens with."""
        await self._prefill(LESSON, "", ticket)

    async def prefill(self, context: Context, moves: Sequence[Move], ticket: Ticket) -> None:
        """With as much of the turn as has been heard."""
        transcript = await asyncio.to_thread(Transcript, context, moves, self._chars)
        with suppress(PromptTooLong):  # the turn will deal with it
            near = await self._nearest(transcript, context, moves, ticket)  # it caches the vectors
            shown = await asyncio.to_thread(transcript.shown, *near)
            shown = replace(shown, after="") if context.trigger.text else Shown(context.state)
            text = await asyncio.to_thread(transcript.conversation, shown)
            await self._prefill(transcript.head, text, ticket)

    async def read(
        self, context: Context, moves: Sequence[Move], named: Sequence[str], ticket: Ticket
    ) -> Reading:
        chars = self._chars
        while True:
            transcript = await asyncio.to_thread(Transcript, context, moves, chars)
            few, near = await self._nearest(transcript, context, moves, ticket)
            shown = await asyncio.to_thread(transcript.shown, few, near)
            text = await asyncio.to_thread(transcript.conversation, shown)
            choices = (few or moves, named, near or transcript.all_topics)
            try:
                tokens = await self._ask(transcript.head, text, context, choices, ticket)
            except PromptTooLong:
                if (chars := chars * 3 // 4) < len(LESSON):
                    raise
            except CutOff as error:
                if not error.has_words:
                    raise
                return Reading(None, shown)
            else:
                return Reading(parse(tokens, [move.name for move in moves]), shown)

    async def _nearest(
        self, transcript: Transcript, context: Context, moves: Sequence[Move], ticket: Ticket
    ) -> tuple[list[Move], Topics]:
        """Of the actions and the topics, where the head has no room for them all."""
        text, topics, encoder = context.trigger.text, transcript.all_topics, self._encoder
        has_moves, has_topics = transcript.actions or not moves, transcript.topics or not topics
        return (
            [] if has_moves else await nearest_moves(context, moves, encoder, ticket),
            {} if has_topics else await nearest_topics(text, topics, encoder, ticket),
        )

    async def _prefill(self, head: str, conversation: str, ticket: Ticket) -> None:
        if isinstance(self._llm, CompletionModel):
            await self._llm.prefill_text(f"{head}\n{conversation}", ticket)
        else:
            await self._llm.prefill(_chat(head, conversation), ticket)

    async def _ask(
        self,
        head: str,
        conversation: str,
        context: Context,
        choices: tuple[Sequence[Move], Sequence[str], Topics],
        ticket: Ticket,
    ) -> list[Token]:
        moves, named, topics = choices
        if isinstance(self._llm, CompletionModel):
            rules, drafts = await asyncio.to_thread(
                lambda: (grammar(context, moves, named, topics), _drafts(context, moves))
            )
            return await self._llm.complete(
                f"{head}\n{conversation}{PROMPT}", rules, ticket, drafts
            )
        wanted = await asyncio.to_thread(schema, context)
        if topics and context.trigger.from_caller:
            conversation += '\n(End "calls" with the #topic.)'
        if named:
            conversation += (
                f'\n(Begin "calls" with "to" or "about", and one of: {", ".join(named)})'
            )
        tokens = await self._llm.generate_scored(_chat(head, conversation), wanted, ticket)
        checked_json("".join(token.text for token in tokens), wanted | {"required": [KIND]})
        return list(_as_label(tokens))


def _chat(head: str, conversation: str) -> list[Message]:
    return [
        Message("system", f"{head.removesuffix('Conversation:')}{IN_JSON}"),
        Message("user", conversation),
    ]


def _as_label(tokens: Sequence[Token]) -> Iterator[Token]:
    """What each token of the JSON adds to the label."""
    text, parts = "", {KIND: list[Token](), CALLS: list[Token]()}
    for token in tokens:
        text += token.text
        answer = from_json(text, allow_partial="trailing-strings") if text.strip() else {}
        for name, own in parts.items():
            if added := answer.get(name, "")[sum(len(each.text) for each in own) :]:
                rivals = token.probabilities
                own.append(
                    Token(
                        added,
                        rivals and {**rivals, token.text: 0, added: rivals.get(token.text, 1)},
                    )
                )
    yield from (*parts[KIND], Token(" "), *parts[CALLS])


def _drafts(context: Context, moves: Sequence[Move]) -> list[str]:
    """Calls with the values that the turn names. The fullest are likely enough to open with."""
    text = context.trigger.text
    calls = [Call(move.name, named_values(text, move, context.language)) for move in moves]
    most = max((len(call.values) for call in calls), default=0)
    leads = (f"=> {WORDS[Kind.REQUEST]}" if len(call.values) == most > 0 else "" for call in calls)
    last = [f" {each.label}\n" for each in context.history if each.label][-1:]
    return [
        f" {text}",
        *last,
        *(f"{a} {call_text(b)}\n" for a, b in zip(leads, calls, strict=True)),
    ]

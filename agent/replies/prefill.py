"""Has the model read what is known of a reply's prompts before they are needed."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from agent.characters.files.definition import AgentDefinition
from agent.characters.rules.moves import Moves, Rules
from agent.conversation.context import Cast, Context, Trigger
from agent.conversation.history import CallerTurn
from agent.deciding.fast_path import begun_call, named_values
from agent.engines.base import Message, PlainChatModel
from agent.errors import NamedError
from agent.recall.memories import name_prompt
from agent.replies import cue_prompt
from agent.replies.brief import Brief
from agent.replies.outcomes import granted
from agent.replies.prompt import messages
from agent.runtime.scheduler import Priority, Ticket
from agent.stack import Stack
from agent.voices.casting import person_prompt

MAX_HEADS = 8


async def prefill(stack: Stack, context: Context, ticket: Ticket) -> None:
    """In the order in which a turn needs them, since the next words cancel this."""
    moves, llm = await context.moves(), stack.llm
    plain = isinstance(llm, PlainChatModel)
    text = context.trigger.text
    begun, lacks_line = await asyncio.to_thread(_expected, context, moves)
    if not begun:
        await stack.decider.prepare(context, ticket)
    if not context.character.improvise:
        return
    if lacks_line or (moves.all and not text):
        await llm.prefill(cue_prompt.messages(context, [granted(text)], plain=plain), ticket)
    if not begun:
        await prefill_speaker(stack, context, ticket)


def _expected(context: Context, moves: Moves) -> tuple[bool, bool]:
    """Whether the turn looks plain so far, and like an order that has no written line."""
    if call := begun_call(context, list(moves.all.values())):
        return True, moves.all[call.name].definition.say is None
    unwritten = (move for move in moves.all.values() if move.definition.say is None)
    return False, any(
        named_values(context.trigger.text, each, context.language) for each in unwritten
    )


async def prefill_speaker(stack: Stack, context: Context, ticket: Ticket) -> None:
    moves, plain = await context.moves(), isinstance(stack.llm, PlainChatModel)
    brief = Brief(context, moves, await stack.recaller.recall(context, moves, ticket))
    await stack.llm.prefill(await asyncio.to_thread(messages, brief, plain=plain), ticket)


async def keep_head(
    stack: Stack, rules: Rules, state: dict[str, Any], language: str, cast: Cast
) -> None:
    """What every call to this character opens with. The engine keeps it, on disk if it can."""
    trigger = Trigger(CallerTurn(""), may_act=True)
    context = Context(rules, (), state, trigger, language, cast=cast)
    with suppress(NamedError):  # a turn is told
        await prefill(stack, context, _shared())


async def read_heads(stack: Stack, agents: Iterable[AgentDefinition]) -> None:
    plain = isinstance(stack.llm, PlainChatModel)
    cues = [*cue_prompt.opening(plain=plain), Message("user", "")]
    with suppress(NamedError):
        await stack.decider.reader.learn(_shared())
    for opening in (person_prompt(), cues, name_prompt()):
        with suppress(NamedError):
            await stack.llm.prefill(opening, _shared())
    casts = ((a, tuple((c.label(k), Rules(c)) for k, c in a.members.items())) for a in agents)
    members = ((agent, cast, rules) for agent, cast in casts for _, rules in cast)
    for agent, cast, rules in islice(members, MAX_HEADS):
        language, has_company = rules.character.language or "en", agent.scene and len(cast) > 1
        await keep_head(stack, rules, agent.first_state, language, cast if has_company else ())


def _shared() -> Ticket:
    return Ticket("agents", Priority.BACKGROUND, due=math.inf, is_shared=True)

"""Has the model read what is known of a reply's prompts before they are needed."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from agent.characters.definition import AgentDefinition
from agent.characters.rules import Rules
from agent.conversation.context import Context, Trigger
from agent.conversation.history import CallerTurn
from agent.deciding.fast_path import begun_request
from agent.deciding.orders import order_in
from agent.deciding.reader_prompt import for_consent, for_kind, for_order, for_serving, for_wish
from agent.engines.base import Message, PlainChatModel
from agent.errors import NamedError
from agent.recall.memories import name_prompt
from agent.replies import cue_prompt
from agent.replies.outcomes import granted
from agent.replies.prompt import Brief, messages
from agent.runtime.scheduler import Priority, Ticket
from agent.scenes.address import address_prompt
from agent.stack import Stack
from agent.voices.casting import person_prompt

MAX_HEADS = 8


async def prefill(stack: Stack, context: Context, ticket: Ticket) -> None:
    """In the order in which a turn needs them, since the next words cancel this."""
    moves, llm = await context.moves(), stack.llm
    plain = isinstance(llm, PlainChatModel)
    text = context.trigger.text
    begun = await asyncio.to_thread(begun_request, context, moves)
    order = None if begun else await asyncio.to_thread(order_in, context, moves)
    if order and (begun := await asyncio.to_thread(begun_request, order.as_plain, moves)):
        await stack.decider.prepare_order(context, order, ticket)
    lacks_line = begun and moves.all[begun.name].definition.say is None
    if lacks_line or (moves.all and not text):
        await llm.prefill(cue_prompt.messages(context, [granted(text)], plain=plain), ticket)
    if begun:
        return
    if moves.all:
        await llm.prefill(for_kind(context, text), ticket)
    await prefill_speaker(stack, context, ticket)
    if moves.all:
        await stack.decider.prepare(context, moves, ticket)


async def prefill_speaker(stack: Stack, context: Context, ticket: Ticket) -> None:
    moves, plain = await context.moves(), isinstance(stack.llm, PlainChatModel)
    brief = Brief(context, moves, await stack.recaller.recall(context, moves, ticket))
    await stack.llm.prefill(await asyncio.to_thread(messages, brief, plain=plain), ticket)


async def keep_head(
    stack: Stack, rules: Rules, state: dict[str, Any], language: str, company: tuple[str, ...]
) -> None:
    """What every call to this character opens with. The engine keeps it, on disk if it can."""
    trigger = Trigger(CallerTurn(""), may_act=True)
    context = Context(rules, (), state, trigger, language, company=company)
    with suppress(NamedError):  # a turn is told
        await prefill(stack, context, _shared())


async def read_heads(stack: Stack, agents: Iterable[AgentDefinition]) -> None:
    plain = isinstance(stack.llm, PlainChatModel)
    cues = [*cue_prompt.opening(plain=plain), Message("user", "")]
    rarer = (for_serving(), for_order(), for_wish(), for_consent(), name_prompt(), address_prompt())
    for opening in (person_prompt(), for_kind(), cues, *rarer):
        with suppress(NamedError):
            await stack.llm.prefill(opening, _shared())
    members = ((agent, *each) for agent in agents for each in agent.members.items())
    for agent, name, character in islice(members, MAX_HEADS):
        others = (each.label(key) for key, each in agent.members.items() if key != name)
        company, language = tuple(others) if agent.scene else (), character.language or "en"
        await keep_head(stack, Rules(character), agent.first_state, language, company)


def _shared() -> Ticket:
    return Ticket("agents", Priority.BACKGROUND, due=math.inf, is_shared=True)

"""Has the model read what is known of a reply's prompts before they are needed."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from agent.characters.definition import AgentDefinition
from agent.characters.rules import Rules
from agent.conversation.context import Context, Trigger
from agent.conversation.history import CallerTurn
from agent.deciding.reader_prompt import for_kind, for_order
from agent.engines.base import PlainChatModel
from agent.errors import NamedError
from agent.recall.memories import name_prompt
from agent.replies.prompt import Brief, messages
from agent.runtime.scheduler import Priority, Ticket
from agent.stack import Stack

MAX_HEADS = 8


async def prefill(stack: Stack, context: Context, ticket: Ticket) -> None:
    moves = await context.moves()
    await stack.decider.prepare(context, moves, ticket)
    brief = Brief(context, moves, await stack.recaller.recall(context, moves, ticket))
    chat = messages(brief, plain=isinstance(stack.llm, PlainChatModel))
    await stack.llm.prefill(chat, ticket)


async def read_heads(stack: Stack, agents: Iterable[AgentDefinition]) -> None:
    """What every call to these agents opens with. The engine keeps it."""
    ticket = Ticket("agents", Priority.BACKGROUND, due=math.inf, is_shared=True)
    for opening in (for_kind(), for_order(), name_prompt()):
        with suppress(NamedError):  # the first call is told
            await stack.llm.prefill(opening, ticket)
    members = ((agent, each) for agent in agents for each in agent.members.values())
    for agent, character in islice(members, MAX_HEADS):
        trigger, language = Trigger(CallerTurn(""), may_act=True), character.language or "en"
        context = Context(Rules(character), (), agent.first_state, trigger, language)
        with suppress(NamedError):
            await prefill(stack, context, ticket)

"""Decides a reply and words it: the plan, then the model under its grammar, or an authored line."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent.characters import scripted
from agent.characters.definition import ACTION_KEY
from agent.characters.rules import Action, Moves
from agent.deciding.context import Context
from agent.deciding.history import older_half
from agent.deciding.plan import MAX_SPEECH_CHARS, Plan, Style
from agent.engines.base import PromptTooLong
from agent.replies.json_stream import AnswerReader
from agent.replies.prompt import build_messages
from agent.replies.repetition import RepetitionFilter
from agent.replies.stack import Stack
from agent.runtime.workers import Ticket
from agent.text.clauses import ClauseSplitter, clauses_of


async def moves_in(context: Context) -> Moves:
    rules, state = context.rules, context.state
    return rules.cached(state) or await asyncio.to_thread(rules.moves, state)


async def prefill(stack: Stack, context: Context, ticket: Ticket) -> None:
    """Have the model read what is known of the next prompt, and the planner learn the moves."""
    moves = await moves_in(context)
    await stack.planner.prepare(moves, ticket)
    style = stack.planner.style(context.language)
    if style is Style.TINY and moves.legal and not context.trigger.text:
        acting = build_messages(context, moves, Plan(must_act=True), style)
        await stack.llm.prefill(acting, ticket)
    await stack.llm.prefill(build_messages(context, moves, Plan(), style), ticket)


class ReplyGenerator:
    """`action` and `fields` are known before the first clause."""

    def __init__(self, stack: Stack, context: Context, ticket: Ticket) -> None:
        self.action: Action | None = None
        self.fields: dict[str, Any] = {}
        self.unfinished: Action | None = None
        self.is_authored = False
        self.forgotten = 0  # history entries that did not fit in the prompt
        self._stack = stack
        self._context = context
        self._ticket = ticket

    async def clauses(self) -> AsyncGenerator[str]:
        moves = await moves_in(self._context)
        if self._context.trigger.line is None:
            plan = await self._stack.planner.plan(self._context, moves, self._ticket)
        else:
            plan = Plan(line=self._context.trigger.line)
        if self._context.trigger.must_act and moves.legal and not plan.must_act:
            plan = Plan(moves.legal, must_act=True)
        self.action, self.unfinished = plan.decided, plan.unfinished
        if moves.fields or self._line(plan) is None:
            async with aclosing(self._within_context(moves, plan)) as written:
                async for clause in written:
                    yield clause
        for clause in clauses_of(self._line(plan) or ""):
            self.is_authored = True
            yield clause

    def _line(self, plan: Plan) -> str | None:
        """What is said in place of the model's words, if anything."""
        if self.action is None:
            return plan.line
        definition = self._context.character.actions[self.action.name]
        if definition.needs_result:
            return ""
        return definition.say and scripted.fill(definition.say, self.action.args)

    async def _within_context(self, moves: Moves, plan: Plan) -> AsyncGenerator[str]:
        while True:
            history = self._context.history[self.forgotten :]
            try:
                context = replace(self._context, history=history)
                async with aclosing(self._generate(context, moves, plan)) as written:
                    async for clause in written:
                        yield clause
                return
            except PromptTooLong:
                if not history:
                    self.forgotten = 0  # the history was not the cause, so it is kept
                    raise
                self.forgotten += older_half(history)

    async def _generate(self, context: Context, moves: Moves, plan: Plan) -> AsyncGenerator[str]:
        style = self._stack.planner.style(context.language)
        messages = build_messages(context, moves, plan, style)
        schema = plan.schema(moves, style)
        repetition = RepetitionFilter(context, plan, style)
        reader, splitter = AnswerReader(schema), ClauseSplitter()
        async with aclosing(self._stack.llm.generate(messages, schema, self._ticket)) as pieces:
            async for piece in pieces:
                speech = reader.feed(piece)
                if reader.decision is None:
                    continue
                self.fields = dict(reader.decision)
                if chosen := self.fields.pop(ACTION_KEY, None):
                    self.action = Action(chosen["name"], chosen["args"])
                if self._line(plan) is not None:
                    return
                for clause in splitter.feed(speech):
                    if not repetition.admits(clause):
                        return
                    yield clause
                    if repetition.has_enough:
                        return
        reader.finish()
        # At the length limit the grammar closes the string in the middle of a word.
        if len(reader.speech) < MAX_SPEECH_CHARS or not repetition.said:
            for clause in splitter.finish():
                if repetition.admits(clause):
                    yield clause

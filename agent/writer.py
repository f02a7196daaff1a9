"""Decides a reply and words it: the plan, then the model under its grammar, or an authored line."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent import lines
from agent.answer import AnswerReader
from agent.definition import ACTION_KEY
from agent.editor import Editor
from agent.engines.roles import PromptTooLong
from agent.game import Action, Moves
from agent.plan import MAX_SPEECH_CHARS, Plan, Style
from agent.prompt import build_messages, older_half
from agent.situation import Situation
from agent.speech import ClauseSplitter, clauses_of
from agent.stack import Stack
from agent.workers import Ticket


async def moves_in(situation: Situation) -> Moves:
    rules, state = situation.rules, situation.state
    return rules.cached(state) or await asyncio.to_thread(rules.moves, state)


async def prefill(stack: Stack, situation: Situation, ticket: Ticket) -> None:
    """Have the model read what is known of the next prompt, and the planner learn the moves."""
    moves = await moves_in(situation)
    await stack.planner.prepare(moves, ticket)
    style = stack.planner.style(situation.language)
    if style is Style.TINY and moves.legal and not situation.occasion.text:
        acting = build_messages(situation, moves, Plan(must_act=True), style)
        await stack.llm.prefill(acting, ticket)
    await stack.llm.prefill(build_messages(situation, moves, Plan(), style), ticket)


class Writer:
    """`action` and `fields` are known before the first clause."""

    def __init__(self, stack: Stack, situation: Situation, ticket: Ticket) -> None:
        self.action: Action | None = None
        self.fields: dict[str, Any] = {}
        self.unfinished: Action | None = None
        self.is_authored = False
        self.forgotten = 0  # history entries that did not fit in the prompt
        self._stack = stack
        self._situation = situation
        self._ticket = ticket

    async def clauses(self) -> AsyncGenerator[str]:
        moves = await moves_in(self._situation)
        if self._situation.occasion.line is None:
            plan = await self._stack.planner.plan(self._situation, moves, self._ticket)
        else:
            plan = Plan(line=self._situation.occasion.line)
        if self._situation.occasion.must_act and moves.legal and not plan.must_act:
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
        definition = self._situation.character.actions[self.action.name]
        if definition.needs_result:
            return ""
        return definition.say and lines.fill(definition.say, self.action.args)

    async def _within_context(self, moves: Moves, plan: Plan) -> AsyncGenerator[str]:
        while True:
            history = self._situation.history[self.forgotten :]
            try:
                situation = replace(self._situation, history=history)
                async with aclosing(self._generate(situation, moves, plan)) as written:
                    async for clause in written:
                        yield clause
                return
            except PromptTooLong:
                if not history:
                    self.forgotten = 0  # the history was not the cause, so it is kept
                    raise
                self.forgotten += older_half(history)

    async def _generate(
        self, situation: Situation, moves: Moves, plan: Plan
    ) -> AsyncGenerator[str]:
        style = self._stack.planner.style(situation.language)
        messages = build_messages(situation, moves, plan, style)
        schema = plan.schema(moves, style)
        editor = Editor(situation, plan, style)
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
                    if not editor.admits(clause):
                        return
                    yield clause
                    if editor.has_enough:
                        return
        reader.finish()
        # At the length limit the grammar closes the string in the middle of a word.
        if len(reader.speech) < MAX_SPEECH_CHARS or not editor.said:
            for clause in splitter.finish():
                if editor.admits(clause):
                    yield clause

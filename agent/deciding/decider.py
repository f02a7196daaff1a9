"""Decides what a turn asks for: embeddings choose the action, and the chat model fills it in."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import replace
from pathlib import Path

from agent.characters.rules import Action, Moves
from agent.characters.scripted import Script
from agent.deciding.arguments.filler import ArgumentFiller
from agent.deciding.choosing import second_opinion
from agent.deciding.choosing.catalogue import Catalogue
from agent.deciding.choosing.interpreter import LEAST_SCORE, MAX_RANKERS, Interpreter, Part
from agent.deciding.choosing.speech_acts import Act
from agent.deciding.context import Context
from agent.deciding.dialogue import Dialogue
from agent.deciding.facts import with_facts
from agent.deciding.history import CharacterTurn
from agent.deciding.plan import Plan
from agent.deciding.review import Request, missing, review
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket

ON_TOPIC = 0.25
TALK = (Act.SMALL_TALK, Act.QUESTION, Act.REMARK)


class Decider:
    """Without an encoder the chat model chooses. A strong one also does wherever there is doubt."""

    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None, cache_dir: Path) -> None:
        self.interpreter = Interpreter(encoder, cache_dir) if encoder else None
        self.model_chooses = encoder is None or llm.is_strong
        self._llm = llm
        self._read_ahead: deque[Catalogue] = deque(maxlen=MAX_RANKERS)
        self._filler = ArgumentFiller(llm, encoder) if encoder else None

    async def start(self) -> None:
        if self.interpreter:
            await self.interpreter.start()

    async def prepare(self, moves: Moves, ticket: Ticket) -> None:
        """Whatever can be done before the caller has spoken."""
        if self.interpreter and moves.all:
            await self.interpreter.prepare(moves, ticket)

    async def read_ahead(self, moves: Moves, ticket: Ticket) -> None:
        """Has the model read its prompts about an agent's actions, once."""
        if not (self._filler and moves.all) or self.model_chooses:
            return
        catalogue = await asyncio.to_thread(Catalogue.of, moves)
        if catalogue not in self._read_ahead:
            await second_opinion.likelihoods(self._llm, catalogue, "", ticket)
            await self._filler.prefill(ticket)
            self._read_ahead.append(catalogue)

    async def plan(self, context: Context, moves: Moves, script: Script, ticket: Ticket) -> Plan:
        trigger, plan = context.trigger, None
        if trigger.from_caller and self.interpreter:
            plan = await self._interpreted(context, moves, script, ticket)
        if trigger.must_act and moves.legal and not (plan and plan.actions):
            return Plan(choices=moves.legal, must_act=True)
        if plan is None and self.model_chooses:
            return Plan(choices=moves.legal if trigger.may_act else {})
        return plan or Plan()

    async def reviewed(
        self, chosen: list[Action], context: Context, moves: Moves, script: Script, ticket: Ticket
    ) -> Plan:
        """The model's own choice is held to the same rules and confirmations."""
        said = [entry for entry in context.history if isinstance(entry, CharacterTurn)]
        asked = said[-1].unfinished if said and said[-1].speech else None
        if asked and self.interpreter:  # only a yes confirms, whatever the model makes of it
            parts = await self.interpreter.parts(context.trigger.text, moves, ticket)
            asked = asked if any(part.act is Act.YES for part in parts) else None
        requests = [Request(action, is_confirmed=action == asked) for action in chosen]
        return await asyncio.to_thread(review, requests, context, moves, script)

    async def _interpreted(
        self, context: Context, moves: Moves, script: Script, ticket: Ticket
    ) -> Plan | None:
        """None leaves the choice to the model."""
        assert self.interpreter and self._filler
        dialogue = Dialogue(self.interpreter, self._filler, context, moves, ticket)
        parts = []
        if moves.all:
            adviser = None if self.model_chooses or dialogue.pending else self._llm
            parts = await self.interpreter.parts(context.trigger.text, moves, ticket, adviser)
        is_plain = all(part.action and part.is_sure and part.act is Act.REQUEST for part in parts)
        if self.model_chooses and (dialogue.pending or not (parts and is_plain)):
            return None
        plan = await self._read(parts, dialogue, context, moves, script)
        ranked = sorted((pair for part in parts for pair in part.candidates), key=lambda p: p[1])
        unasked = {
            part.candidates[0][0]: f"The words were taken for: {part.act}."
            for part in parts
            if not part.action and part.candidates[0][1] >= LEAST_SCORE
        }
        return replace(plan, scores=dict(ranked), reasons=unasked | plan.reasons)

    async def _read(
        self, parts: list[Part], dialogue: Dialogue, context: Context, moves: Moves, script: Script
    ) -> Plan:
        for part in parts:
            await dialogue.read(part)
        if dialogue.requests and not context.trigger.may_act:
            return Plan(lines=(script.default("busy"),))
        if dialogue.requests:
            plan = await asyncio.to_thread(review, dialogue.requests, context, moves, script)
            return replace(plan, is_all_asked=len(parts) == 1 and not plan.lines)
        if dialogue.is_withdrawn:
            return Plan(lines=(script.default("dropped"),))
        is_on_topic = any(
            part.act not in TALK or part.candidates[0][1] >= ON_TOPIC for part in parts
        )
        plan = Plan(
            is_on_topic=is_on_topic, is_question=any(part.act is Act.QUESTION for part in parts)
        )
        plan = await asyncio.to_thread(with_facts, plan, context, moves, script)
        # A question on the side keeps a half-made request, but not one that awaits a yes.
        pending = dialogue.pending
        if pending and plan.is_question and missing(moves.all[pending.name], pending.args):
            plan = replace(plan, unfinished=pending)
        return plan

"""Takes one reply through its steps: the plan, the fields, and then set lines or the speaker."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent.characters.files.definition import PLAYER
from agent.characters.lines.script import Cue, Line, Script, cue, with_player
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.conversation.history import ActionResult, CallerTurn
from agent.deciding.plan import Kind, Plan, Reading
from agent.recall.memories import name_in
from agent.recall.recaller import STANDS_ALONE
from agent.replies.brief import Brief
from agent.replies.outcomes import Outcome, cue_for, lines_for, only_authors
from agent.replies.speaker import Speaker
from agent.replies.trace import Trace
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import ms_since, now
from agent.stack import Stack
from agent.text.clauses import clauses_of, is_question
from agent.text.languages import identify

DECIDED = ""  # in place of a first clause, when the words depend on how the actions fare
TURNS_FOR_LANGUAGE = 4


class ReplyGenerator:
    """`plan` and `fields` are known before the first clause."""

    def __init__(
        self,
        stack: Stack,
        context: Context,
        ticket: Ticket,
        reading: Reading | None = None,
        *,
        is_spoken: bool = False,
    ) -> None:
        self.plan = Plan()
        self.fields: dict[str, Any] = {}
        self.outcomes: asyncio.Future[list[Outcome]] = asyncio.Future()
        self.timings: dict[str, int] = {}
        self.trace = Trace()
        self.speaker = Speaker(stack.llm, ticket, self.trace, is_spoken=is_spoken)
        self.is_authored = False  # all of it, so its sound may be kept
        self.is_of_deeds, self.knew = False, ""  # as its entry in the history has them
        self._stack = stack
        self._context = context
        self._ticket = ticket
        self._reading = reading

    @property
    def language(self) -> str:
        return self._context.language

    @property
    def spoken_language(self) -> str:
        """A line that the game gave is not translated."""
        is_given = self._context.trigger.line is not None
        return (is_given and self._context.character.language) or self.language

    async def clauses(self) -> AsyncGenerator[str]:
        await self._decide()
        plan, character = self.plan, self._context.character
        if self._moves.fields:
            self.fields = await self.speaker.fields(Brief(self._context, self._moves))
        outcomes = [Outcome(action) for action in plan.actions]
        if plan.is_told_afterwards:
            yield DECIDED
            outcomes = await self.outcomes
            self.trace.refused = {o.action.name: o.obstacle.reason for o in outcomes if o.obstacle}
        order = self._context.trigger.text if plan.is_plain and not plan.lines else ""
        deeds = lines_for(outcomes, self._context, self._script, order)
        answer = [Line(plan.answer.text, character.language)] if plan.answer else []
        # A question comes last, since the caller will answer it.
        asked = plan.lines[-1:] if plan.unfinished else ()
        parts = [*deeds, *plan.lines[: len(plan.lines) - len(asked)], *answer, *asked]
        if not character.improvise:
            parts = only_authors(parts, self._context, plan, self._script)
            if asked and asked[0] not in parts:  # so no yes can agree to it
                self.plan = replace(plan, unfinished=None)
        cues = tuple(dict.fromkeys(part for part in parts if isinstance(part, Cue)))
        lines = [await self._translated(part) for part in parts if isinstance(part, Line)]
        self.is_authored = bool(parts) and not cues
        question = lines.pop() if asked and isinstance(parts[-1], Line) else ""
        for clause in (clause for line in lines for clause in clauses_of(line)):
            yield clause
        if not self.is_authored:
            async with aclosing(self._spoken(cues, " ".join(lines).strip())) as clauses:
                async for clause in clauses:
                    yield clause
        for clause in clauses_of(question):
            yield clause

    async def _decide(self) -> None:
        context, began = self._context, now()
        self.trace.moves = self._moves = await context.moves()
        entries = (context.trigger.entry, *reversed(context.history))
        said = [entry.text for entry in entries if isinstance(entry, CallerTurn)]
        language = await asyncio.to_thread(identify, said[:TURNS_FOR_LANGUAGE], context.language)
        context = replace(context, language=language)  # as the caller's words are read
        self._context = replace(context, language=context.character.answers_in(language))
        self._script = Script(self.language, context.character.language)
        self.knew, trigger = self._moves.unlocked, context.trigger
        if trigger.beat:
            self.plan = Plan(lines=(Line(trigger.beat.text, context.character.language),))
        elif trigger.line is not None:
            self.plan, self.is_of_deeds = Plan(lines=(Line(trigger.line),)), trigger.is_result
        else:
            decide, reading = self._stack.decider.plan, self._reading
            self.plan = await decide(context, self._moves, self._script, self._ticket, reading)
            self.is_of_deeds = bool(self.plan.actions or self.plan.lines)
            self.timings["decide"] = ms_since(began) + (reading.ms if reading else 0)

    async def _spoken(self, cues: tuple[Cue, ...], said: str) -> AsyncGenerator[str]:
        context, began = self._context, now()
        result = entry if isinstance(entry := context.trigger.entry, ActionResult) else None
        cues = cues or ((cue_for(result, context),) if result else ())
        is_plain = bool(self.plan.is_plain or self.plan.unfinished)
        asks = self.plan.kind is Kind.QUESTION or is_question(context.trigger.text)
        brief = Brief(
            context, self._moves, cues=cues, said=said, is_question=asks, is_plain=is_plain
        )
        # A deed or its result may call for lore, such as on a letter that is shown. What was not
        # done is worded apart from the conversation, in which a model says that all was.
        is_done = result.ok is not False if result else all(each.is_done for each in cues)
        if is_done or not brief.is_only_cues:
            recalled = await self._stack.recaller.recall(context, self._moves, self._ticket)
            self.trace.recalled = recalled
            if result and (recalled.passages or self._moves.unlocked):
                asked = as_text(context.last_asked)
                cues = (cue("after_result", text=asked),) if brief.is_only_cues else cues
            elif any(each.score >= STANDS_ALONE for each in recalled.passages):
                cues = tuple(replace(each, is_open=True) for each in cues)
            brief = replace(brief, recalled=recalled, cues=cues, fields=self.fields)
            if context.character.knowledge or context.memories:
                self.timings["recall"] = ms_since(began)
        is_silent = not said
        async with aclosing(self.speaker.clauses(brief)) as clauses:
            async for clause in clauses:
                is_silent = False
                yield clause
        if is_silent:
            key = "done" if self.plan.actions and is_done else self.speaker.instead
            own = getattr(context.character, key, None)
            own = own or (context.character.fallback if key == "no_answer" else None)
            line = self._script.own_or_default(own, key)
            self.is_authored = True
            for clause in clauses_of(await self._translated(line)):
                yield clause

    async def _translated(self, line: Line) -> str:
        text, context = line.text, self._context
        if PLAYER in text:
            name = name_in(await context.memories()) if context.memories else None
            text = with_player(text, name or context.trigger.caller, aloud=True)
        return await self._stack.translator.text(
            replace(line, text=text), self.language, self._ticket
        )

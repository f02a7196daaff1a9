"""Decides a reply and words it: the plan, then set lines, or the model under its grammar."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from agent.characters.definition import ACTION_KEY, AgentDefinition
from agent.characters.rules import Action, Moves, Obstacle, Rules
from agent.characters.scripted import Line, Script
from agent.deciding.choosing.topics import Topic
from agent.deciding.context import Context, Trigger
from agent.deciding.history import CallerTurn, Entry, older_half
from agent.deciding.plan import MAX_SPEECH_CHARS, Plan
from agent.engines.base import Message, PlainChatModel, PromptTooLong
from agent.errors import NamedError
from agent.recall.recaller import Recalled
from agent.replies.json_stream import AnswerReader, PlainReader
from agent.replies.objections import Checks, Objection, wares
from agent.replies.prompt import build_messages
from agent.replies.set_answers import instead_of, without_asking
from agent.replies.speech_filter import SpeechFilter
from agent.replies.stack import Stack
from agent.replies.trace import Trace
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import ms_since, now
from agent.text.clauses import ClauseSplitter, clauses_of
from agent.text.languages import identify

DECIDED = ""  # in place of a first clause, when the words depend on how the actions fare
TURNS_FOR_LANGUAGE = 4
MAX_HEADS = 8
FIRST_CLAUSE_S = 0.2  # after this long, a slow model's first words are spoken as they are


@dataclass(frozen=True)
class Outcome:
    """What became of one action of several."""

    action: Action
    obstacle: Obstacle | None = None  # it was not sent
    ok: bool = True
    result: Any = None


async def moves_in(context: Context) -> Moves:
    rules, state = context.rules, context.state
    return rules.cached(state) or await asyncio.to_thread(rules.moves, state)


async def prefill(stack: Stack, context: Context, ticket: Ticket) -> None:
    """Have the model read what is known of the next prompt, and the decider learn the moves."""
    moves = await moves_in(context)
    await stack.decider.prepare(moves, ticket)
    plan = Plan(choices=moves.legal if stack.decider.model_chooses else None)
    recalled = await stack.recaller.recall(context, moves, ticket)
    await stack.llm.prefill(_messages(stack, context, moves, plan, recalled), ticket)
    if not context.trigger.text:
        await stack.decider.read_ahead(moves, ticket)


async def read_heads(stack: Stack, agents: Iterable[AgentDefinition]) -> None:
    """Have the model read what every call to these agents opens with, and keep it."""
    ticket = Ticket("agents", Priority.BACKGROUND, due=math.inf, is_shared=True)
    members = ((agent, each) for agent in agents for each in agent.members.values())
    for agent, character in islice(members, MAX_HEADS):
        trigger, language = Trigger(CallerTurn(""), may_act=True), character.language or "en"
        with suppress(NamedError):  # its first call is told
            await prefill(
                stack, Context(Rules(character), (), agent.first_state, trigger, language), ticket
            )


class ReplyGenerator:
    """`plan` and `fields` are known before the first clause."""

    def __init__(
        self, stack: Stack, context: Context, ticket: Ticket, *, is_spoken: bool = False
    ) -> None:
        self.due_at = math.inf  # when more words are needed, or the sound would run out
        self._is_spoken = is_spoken
        self._opening: list[str] = []
        self.plan = Plan()
        self.fields: dict[str, Any] = {}
        self.outcomes: asyncio.Future[list[Outcome]] = asyncio.Future()
        self.timings: dict[str, int] = {}
        self.trace = Trace()
        self.is_authored = False
        self.forgotten = 0  # history entries that did not fit in the prompt
        self._hidden: tuple[Entry, ...] = ()  # an exchange that the model only repeated
        self._stack = stack
        self._context = context
        self._ticket = ticket

    @property
    def language(self) -> str:
        return self._context.language

    async def clauses(self) -> AsyncGenerator[str]:
        await self._decide()
        if not self.plan.actions and self._needs_words(self.plan):
            await self._recall()
        plan, is_worded = self.plan, False
        if plan.choices is not None or self._moves.fields or self._needs_words(plan):
            async with aclosing(self._written(plan)) as written:
                async for clause in written:
                    is_worded = True
                    yield clause
        outcomes = [Outcome(action) for action in self.plan.actions]
        if len(outcomes) > 1:
            yield DECIDED
            outcomes = await self.outcomes
            self.trace.refused = {o.action.name: o.obstacle.reason for o in outcomes if o.obstacle}
        lines = [self._line(outcome) for outcome in outcomes]
        unworded = [each.action for each, line in zip(outcomes, lines, strict=True) if line is None]
        if unworded and not is_worded:
            async with aclosing(self._written(Plan(tuple(unworded)), words_only=True)) as written:
                async for clause in written:
                    yield clause
        for line in self._without_repeats(outcomes, lines):
            text = await self._stack.translator.text(line, self._context.language, self._ticket)
            for clause in clauses_of(text):
                self.is_authored = True
                yield clause

    async def _decide(self) -> None:
        context, began = self._context, now()
        self.trace.moves = self._moves = await moves_in(context)
        entries = (context.trigger.entry, *reversed(context.history))
        said = [entry.text for entry in entries if isinstance(entry, CallerTurn)]
        language = await asyncio.to_thread(identify, said[:TURNS_FOR_LANGUAGE], context.language)
        self._context = context = replace(context, language=language)
        self._script = Script(language, context.character.language)
        if context.trigger.line is None:
            self.plan = await self._stack.decider.plan(
                context, self._moves, self._script, self._ticket
            )
            self.timings["decide"] = ms_since(began)
        else:
            self.plan = Plan(lines=(Line(context.trigger.line),))

    async def _recall(self) -> None:
        context, began = self._context, now()
        recalled = await self._stack.recaller.recall(context, self._moves, self._ticket)
        self.trace.recalled = recalled
        if context.character.knowledge or context.memories:
            self.timings["recall"] = ms_since(began)
        if self.plan.choices is None:  # a model that chooses may yet find an action in it
            goods = await self._wares()
            if line := without_asking(context, self.plan, recalled, goods, self._script):
                self.plan = replace(self.plan, lines=(line,))

    async def _wares(self) -> list[str]:
        interpreter = self._stack.decider.interpreter
        sellers = await interpreter.sellers(self._moves, self._ticket) if interpreter else []
        return wares(self._moves, sellers)

    def _needs_words(self, plan: Plan) -> bool:
        """Whether the model words the reply, and can before anything has been sent."""
        if len(plan.actions) == 1:
            return self._line(Outcome(plan.actions[0])) is None
        return not (plan.actions or plan.lines)

    def _line(self, outcome: Outcome) -> Line | None:
        """None if the author left the words to the model."""
        definition, args = self._context.character.actions[outcome.action.name], outcome.action.args
        if outcome.obstacle:
            return self._script.refusal(definition, args, outcome.obstacle)
        if definition.needs_result:
            return Line("")
        if not outcome.ok:
            return self._script.failure(definition, args, outcome.result)
        return (
            None
            if definition.say is None
            else self._script.authored(definition.say, definition, args)
        )

    def _without_repeats(self, outcomes: list[Outcome], lines: list[Line | None]) -> list[Line]:
        spoken: list[Line] = []
        for outcome, line, before in zip(outcomes, lines, [None, *lines], strict=False):
            if line and line != before:
                spoken.append(line)
            elif line and line.text and outcome.ok and not outcome.obstacle:
                spoken.append(self._script.default("another"))
        return [*spoken, *self.plan.lines]

    async def _written(self, plan: Plan, *, words_only: bool = False) -> AsyncGenerator[str]:
        while True:
            history = self._context.history[self.forgotten :]
            hidden = self._hidden
            history = tuple(each for each in history if not any(each is h for h in hidden))
            try:
                context = replace(self._context, history=history)
                async with aclosing(self._generate(context, plan, words_only)) as written:
                    async for clause in written:
                        if [clause] != self._opening:  # a second try may open as the first did
                            yield clause
                if self._hidden is hidden:
                    return
            except PromptTooLong:
                if not history:
                    self.forgotten = 0  # the history was not the cause, so it is kept
                    raise
                self.forgotten += older_half(history)

    async def _generate(
        self, context: Context, plan: Plan, words_only: bool
    ) -> AsyncGenerator[str]:
        stack, moves = self._stack, replace(self._moves, fields={}) if words_only else self._moves
        splitter = ClauseSplitter()
        recalled, interpreter = self.trace.recalled, stack.decider.interpreter
        checks = speech = None
        if interpreter and context.trigger.from_caller:
            checks = Checks(interpreter, context, moves, plan, recalled, self._ticket)
        self.trace.prompt = messages = _messages(stack, context, moves, plan, recalled)
        greedy = bool(recalled.passages or recalled.memories)  # chance would only bend the facts
        reader: AnswerReader | PlainReader
        if writer := _plain_writer(stack, context, plan):
            reader = PlainReader()
            answer = writer.write(messages, MAX_SPEECH_CHARS, self._ticket, greedy=greedy)
        else:
            reader = AnswerReader(schema := plan.schema(moves, context.character.max_actions))
            answer = stack.llm.generate(messages, schema, self._ticket, greedy=greedy)
        async with aclosing(answer) as pieces:
            async for piece in pieces:
                words = reader.feed(piece)
                if reader.decision is None:
                    continue
                if speech is None:
                    if not (words_only or await self._adopt(reader.decision)):
                        return
                    speech = SpeechFilter(checks, context, plan)
                    first_due = now() + FIRST_CLAUSE_S
                clauses, has_begun = splitter.feed(words), bool(speech.said)
                is_due = now() >= (self.due_at if has_begun else first_due) and self._is_spoken
                if is_due or (self._is_spoken and not has_begun):
                    clauses += splitter.at_pause()
                # What it says of itself is judged a clause at a time.
                if is_due and not clauses and recalled.topic is not Topic.ASKS_YOU:
                    clauses = splitter.so_far()
                for clause in clauses:
                    for admitted in await speech.feed(clause, is_due=is_due):
                        yield admitted
                if speech.is_over:
                    break
            else:
                reader.finish()
        assert speech
        # At the length limit the grammar closes the string in the middle of a word.
        if len(reader.speech) < MAX_SPEECH_CHARS or not speech.said:
            for admitted in await speech.feed("".join(splitter.finish()), is_last=True):
                yield admitted
        self._opening = speech.said
        if not (checks and speech.objection):
            return
        self.trace.dropped.append({"text": speech.dropped, "why": speech.objection})
        if speech.objection is Objection.REPEATS and not self._hidden:
            self._hidden = checks.repeated(speech.dropped, is_whole=True) or ()
        elif not (speech.has_sentence or self.plan.actions):
            goods = await self._wares()
            line = instead_of(speech.objection, context, plan, recalled, goods, self._script)
            self.plan = replace(self.plan, lines=(line,))

    async def _adopt(self, decision: dict[str, Any]) -> bool:
        """Takes the model's fields and choice. Returns whether its words are wanted too."""
        self.fields = dict(decision)
        if chosen := self.fields.pop(ACTION_KEY, None):
            calls = chosen if isinstance(chosen, list) else [chosen]
            actions = [Action(call["name"], call["args"]) for call in calls]
            self.plan = await self._stack.decider.reviewed(
                actions, self._context, self._moves, self._script, self._ticket
            )
            return self.plan.actions == tuple(actions) and self._needs_words(self.plan)
        return self._needs_words(self.plan)


def _messages(
    stack: Stack, context: Context, moves: Moves, plan: Plan, recalled: Recalled
) -> list[Message]:
    return build_messages(
        context,
        moves,
        plan,
        recalled,
        chooses=_chooses(stack, plan),
        short=stack.llm.is_tiny,
        plain=_plain_writer(stack, context, plan) is not None,
    )


def _chooses(stack: Stack, plan: Plan) -> bool:
    return stack.decider.model_chooses or plan.choices is not None


def _plain_writer(stack: Stack, context: Context, plan: Plan) -> PlainChatModel | None:
    """The model, if this answer needs no JSON."""
    needs_json = context.character.fields or _chooses(stack, plan)
    return stack.llm if isinstance(stack.llm, PlainChatModel) and not needs_json else None

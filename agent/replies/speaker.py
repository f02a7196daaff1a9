"""The chat model in character."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent.characters.files.definition import SPEECH_KEY
from agent.characters.lines.script import cue
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import bad_output, checked_json
from agent.characters.state.values import as_text
from agent.conversation.history import older_half
from agent.engines.base import ChatModel, PlainChatModel, PromptTooLong, Token
from agent.replies import prompt
from agent.replies.brief import Brief
from agent.replies.json_stream import speech_in
from agent.replies.speech_filter import INVENTED_NUMBER, SpeechFilter
from agent.replies.trace import Trace
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import now
from agent.text.clauses import ClauseSplitter

MAX_SPEECH_CHARS = 400
MAX_FIELDS_BYTES = 8_000  # they have to fit in one event
FIRST_CLAUSE_S = 0.2  # after this long, a slow model's first words are spoken as they are
MOST_DOUBT = 0.15  # the probability of `UNKNOWN`, above which an answer is mostly made up
SPEECH = closed_object(
    {SPEECH_KEY: {"type": "string", "minLength": 1, "maxLength": MAX_SPEECH_CHARS}}
)


class Speaker:
    """For one reply."""

    def __init__(self, llm: ChatModel, ticket: Ticket, trace: Trace, *, is_spoken: bool) -> None:
        self.due_at = math.inf  # when more words are needed, or the sound would run out
        self.instead = "fallback"  # the key of the line to say, if it wrote nothing
        self.forgotten = 0  # history entries that did not fit in the prompt
        self._llm, self._ticket, self._trace, self._is_spoken = llm, ticket, trace, is_spoken

    async def fields(self, brief: Brief) -> dict[str, Any]:
        schema = closed_object(brief.moves.fields)
        brief = replace(brief, cues=(prompt.asking_for_fields(brief),))
        text = "".join([piece async for piece in self._answer(brief, schema)])
        if len(text.encode()) > MAX_FIELDS_BYTES:
            raise bad_output(f"its fields are over {MAX_FIELDS_BYTES} bytes")
        return dict(checked_json(text, schema))

    async def clauses(self, brief: Brief) -> AsyncGenerator[str]:
        """If a check stops its first sentence, it tries once more, and is told why."""
        opening: list[str] = []
        first = brief  # the second holds what was wrong, which is still not given
        for _ in range(2):
            speech = await asyncio.to_thread(SpeechFilter, first)
            async with aclosing(self._written(brief)) as written:
                async for clause in written:
                    for admitted in speech.admitted(clause):
                        if admitted not in opening:
                            yield admitted
                    if speech.is_over:
                        break
            for clause in speech.held:
                yield clause
            if speech.objection:
                self._trace.dropped.append({"text": speech.dropped, "why": speech.objection})
            is_invented = speech.objection == INVENTED_NUMBER and brief.is_question
            self.instead = speech.mark or ("no_answer" if is_invented else "fallback")
            if speech.has_sentence or not speech.objection:
                return
            opening = speech.said
            again = cue("again", text=as_text(speech.dropped), why=speech.objection)
            again = replace(again, is_open=not brief.is_only_cues)
            others = tuple(each.otherwise or each for each in brief.cues)
            brief = replace(brief, cues=(*others, again) if others == brief.cues else others)

    async def _written(self, brief: Brief) -> AsyncGenerator[str]:
        splitter, length, first_due = ClauseSplitter(), 0, math.inf
        async with aclosing(self._answer(brief, SPEECH)) as pieces:
            async for piece in pieces:
                length, first_due = length + len(piece), min(first_due, now() + FIRST_CLAUSE_S)
                has_begun = splitter.spoken_any
                clauses = splitter.feed(piece)
                is_due = self._is_spoken and now() >= (self.due_at if has_begun else first_due)
                if is_due or (self._is_spoken and not has_begun):
                    clauses += splitter.at_pause()
                for clause in clauses or (splitter.so_far() if is_due else ()):
                    yield clause
        if not length:
            raise bad_output("it is empty")
        # At the length limit the grammar ends the text in the middle of a word.
        if length < MAX_SPEECH_CHARS or not splitter.spoken_any:
            for clause in splitter.finish():
                yield clause

    async def _answer(self, brief: Brief, schema: dict[str, Any]) -> AsyncGenerator[str]:
        """The words for `SPEECH`, or else JSON. The history is cut until the prompt fits."""
        llm, ticket, recalled = self._llm, self._ticket, brief.recalled
        # Chance would only bend the facts.
        greedy = bool(brief.cues or recalled.passages or recalled.memories)
        while True:
            context = replace(brief.context, history=brief.context.history[self.forgotten :])
            plain = isinstance(llm, PlainChatModel)
            chat = await asyncio.to_thread(
                prompt.messages, replace(brief, context=context), plain=plain
            )
            if schema is not SPEECH:
                answer = llm.generate(chat, schema, ticket, greedy=greedy)
            elif isinstance(llm, PlainChatModel):
                tokens = llm.write(chat, MAX_SPEECH_CHARS, ticket, greedy=greedy)
                answer = _unless_in_doubt(tokens, prompt.may_not_know(brief))
            else:
                answer = speech_in(llm.generate(chat, schema, ticket, greedy=greedy), schema)
            self._trace.prompt = chat
            try:
                async with aclosing(answer) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except PromptTooLong:
                if not context.history:
                    self.forgotten = 0  # the history was not the cause, so it is kept
                    raise
                self.forgotten += older_half(context.history)


async def _unless_in_doubt(tokens: AsyncGenerator[Token], may_doubt: bool) -> AsyncGenerator[str]:
    """A model that thinks of saying that it was not told is taken at that thought."""
    async with aclosing(tokens):
        async for token in tokens:
            rivals = token.probabilities.items() if may_doubt else ()
            if sum(p for text, p in rivals if text.strip() == prompt.UNKNOWN[:-1]) > MOST_DOUBT:
                yield prompt.UNKNOWN
                return
            may_doubt &= not token.text
            yield token.text

"""One answer being made: the synthesiser speaks each clause while the next is being written.

A reply touches no history, socket or game, so a draft is just a reply that nobody reads yet.
"""

from __future__ import annotations

import asyncio
import math
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

from agent.audio.adaptation import Manner
from agent.audio.pcm import OutputFormat, Resampler, Samples, Sound, encode
from agent.conversation.context import Context
from agent.deciding.plan import Reading
from agent.engines.base import AdaptingSynthesizer, TimedSound
from agent.errors import NamedError, named
from agent.replies.generator import DECIDED, ReplyGenerator
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import all_of, ms_since, now
from agent.stack import Stack
from agent.text import lipsync
from agent.text.spoken import Spoken, as_spoken

MAX_PIECES_AHEAD = 8
TYPICAL_MS_PER_CHAR = 65
NEXT_CLAUSE_S = 0.3  # to write and start one
AHEAD_S = 3  # with less sound than this in hand, a reply goes before others' first sounds


@dataclass(eq=False)
class Clause:
    text: str
    ms: float | None = None  # the length of its audio, once that is known
    measured: lipsync.Timing | None = None  # of the words as they are spoken
    spoken: Spoken | None = None

    @property
    def likely_ms(self) -> float:
        return len(self.text) * TYPICAL_MS_PER_CHAR if self.ms is None else self.ms

    @property
    def timing(self) -> lipsync.Timing:
        spoken = self.spoken or Spoken(self.text)
        timing = self.measured or lipsync.estimated(spoken.text, self.likely_ms / 1000)
        return replace(timing, words=spoken.as_written(timing.words))


Piece = Clause | bytes  # a clause, then its encoded audio


class Reply:
    def __init__(
        self,
        stack: Stack,
        context: Context,
        manner: Manner,
        audio_out: OutputFormat | None,
        ticket: Ticket,
        reading: Reading | None = None,
    ) -> None:
        self.id = f"reply_{uuid.uuid4().hex[:16]}"
        self.context = context
        self.manner = self.asked_manner = manner
        self.notice: str | None = None  # that its voice is of another language
        self.generator = ReplyGenerator(
            stack, context, ticket, reading, is_spoken=audio_out is not None
        )
        self.failure: NamedError | None = None
        self.written: asyncio.Future[str] = asyncio.Future()  # all its words, ahead of their sound
        self.timings = self.generator.timings
        self._stack = stack
        self._runs_out_at = 0.0
        self.audio_out = audio_out
        self._ticket = ticket
        self._started = now()
        self._clauses: asyncio.Queue[str | None] = asyncio.Queue()  # one reply's text in all
        self._pieces: asyncio.Queue[Piece | None] = asyncio.Queue(MAX_PIECES_AHEAD)

    async def next_piece(self) -> Piece | None:
        """None at the end, when `failure` says whether it was a clean one."""
        return await self._pieces.get()

    async def run(self) -> None:
        try:
            await all_of(self._write(), self._speak())
        except NamedError as error:
            self.failure = error
        await self._pieces.put(None)

    async def _write(self) -> None:
        words = []
        try:
            async with aclosing(self.generator.clauses()) as clauses:
                async for clause in clauses:
                    self.timings.setdefault("llm", ms_since(self._started))
                    self._clauses.put_nowait(clause)
                    words.append(clause)
                    self.generator.speaker.due_at = math.inf  # until its length is known
                    await asyncio.sleep(0)  # so that its sound is queued before the next token
        except Exception as error:
            self.failure = named(error, "chat model")
            raise self.failure from None
        self._clauses.put_nowait(None)
        self.written.set_result(" ".join(words))

    async def _speak(self) -> None:
        try:
            while (text := await self._clauses.get()) is not None:
                if self.audio_out:
                    self._suit_language()
                if self.audio_out is None or text == DECIDED:
                    await self._pieces.put(Clause(text, ms=0))
                else:
                    await self._synthesize(Clause(text), self.audio_out)
        except Exception as error:
            raise named(error, "synthesiser") from None

    def _suit_language(self) -> None:
        """Only the words show which language a typed turn, or `speaks`, has led to."""
        stack, language = self._stack, self.generator.spoken_language
        voice = stack.library.voices.get(self.manner.voice)
        if not stack.growth.speaks(language):
            self.notice = stack.growth.notice_for(language)
        elif voice and voice.language != language and not stack.tts.is_multilingual:
            self.manner = Manner(stack.library.alike(voice.id, language))

    async def _synthesize(self, clause: Clause, audio_out: OutputFormat) -> None:
        began, seconds = now(), 0.0
        resampler, respelt = None, self.context.character.pronunciations
        clause.spoken = as_spoken(clause.text, self.generator.spoken_language, respelt)

        async def put(samples: Samples) -> None:
            await self._pieces.put(encode(samples, audio_out.encoding))

        async with aclosing(self._sounds(clause.spoken.text)) as sounds:
            async for sound in sounds:
                if resampler is None:
                    resampler = Resampler(sound.rate, audio_out.rate)
                    self.timings.setdefault("tts", ms_since(began))
                    if isinstance(sound, TimedSound):
                        clause.ms = sound.clause_seconds * 1000
                        if sound.phonemes:
                            clause.measured = lipsync.measured(
                                sound.words, sound.phonemes, sound.clause_seconds
                            )
                    await self._pieces.put(clause)
                seconds += sound.seconds
                self._runs_out_at = max(self._runs_out_at, now()) + sound.seconds
                self._ticket.due_in(self._runs_out_at - now() - AHEAD_S)
                unmade_s = max(0, (clause.ms or 0) / 1000 - seconds)
                self.generator.speaker.due_at = self._runs_out_at + unmade_s - NEXT_CLAUSE_S
                await put(resampler.feed(sound.samples))
        clause.ms = seconds * 1000
        if resampler:
            await put(resampler.flush())

    def _sounds(self, text: str) -> AsyncGenerator[Sound]:
        tts, voice, adaptation = self._stack.tts, self.manner.voice, self.manner.adaptation
        mood = self.generator.fields.get("mood")
        mood = mood if isinstance(mood, str) else None
        synthesize = partial(tts.speak, text, voice, self._ticket, mood)
        if adaptation and isinstance(tts, AdaptingSynthesizer):
            synthesize = partial(tts.speak_adapted, text, voice, self._ticket, adaptation)
        # Nothing in a caller's own voice is kept.
        is_public = voice in self._stack.library.voices and (self.manner.is_cast or not adaptation)
        if self.generator.is_authored and is_public:
            return self._stack.audio_cache.speak((text, self.manner, mood), synthesize)
        return synthesize()

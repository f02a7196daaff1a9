"""Hands one committed reply to the client, at the pace at which it plays."""

from __future__ import annotations

import asyncio
from typing import Any, Protocol

from agent.audio.pcm import SAMPLE_BYTES, OutputFormat
from agent.characters.rules import Action
from agent.deciding.context import Answered
from agent.replies.reply import Clause, Reply
from agent.runtime.tasks import ms_since, now
from agent.text.lipsync import Span
from agent.text.turn_phrases import is_question
from sessions.protocol.events import (
    Error,
    ReplyAudio,
    ReplyDone,
    ReplyPaused,
    ReplyResumed,
    ReplyStarted,
    ReplyText,
    ReplyTiming,
    Status,
)
from sessions.protocol.outbox import Outbox
from sessions.replying.playback import Playback
from sessions.replying.requests import ReplyRequest

# Game engines keep small socket buffers, and audio not yet sent is the easiest to take back.
MAX_LEAD_MS = 250
MAX_LEAD_BYTES = 28 * 1024
FRAME_MS = 40
MAX_FRAME_SAMPLES = 1024
MAX_SPANS_IN_EVENT = 100


class Director(Protocol):
    """Whoever started the delivery, and keeps the history and the game."""

    def permits(self, cue: ReplyRequest, action: Action) -> bool: ...

    def begins(self, cue: ReplyRequest) -> None: ...

    def dispatch(self, cue: ReplyRequest, action: Action, reply_id: str) -> None: ...

    def plays(self, audio: bytes) -> None: ...

    def ends(self, cue: ReplyRequest, reply: Reply, answered: Answered | None) -> None: ...


class Sender:
    def __init__(
        self,
        reply: Reply,
        cue: ReplyRequest,
        director: Director,
        outbox: Outbox,
        audio_out: OutputFormat | None,
    ) -> None:
        self.reply = reply
        self.cue = cue
        self.playout = Playback()
        self.begun = False  # from then on the client knows of the reply
        self._director = director
        self._outbox = outbox
        self._audio_out = audio_out
        self.acted: Action | None = None
        self._ended = False
        self._timings: dict[str, int] = {}
        self._going = asyncio.Event()
        self._going.set()
        self._task = asyncio.create_task(self._run())

    @property
    def is_paused(self) -> bool:
        return not self._going.is_set()

    @property
    def is_asking(self) -> bool:
        """Whether a question has just been put, to which "yeah" is an answer."""
        return any(map(is_question, self.playout.last_clauses))

    @property
    def heard_text(self) -> str:
        return self.playout.text_until(self.playout.heard_ms(now()))

    def entry(self, text: str) -> Answered | None:
        """For the history, if it ended with this much heard."""
        generator = self.reply.generator
        is_news = text or self.acted or generator.unfinished
        entry = Answered(text, self.acted, generator.fields, generator.unfinished, self.reply.id)
        return entry if is_news else None

    def pause(self) -> None:
        if not self.is_paused:
            self._going.clear()
            self.playout.pause(now())
            if self.begun:
                self._outbox.put(ReplyPaused(self.reply.id))

    def resume(self) -> None:
        if self.is_paused:
            self._going.set()
            self.playout.resume(now())
            if self.begun:
                self._outbox.put(ReplyResumed(self.reply.id))

    def interrupt(self) -> None:
        """Stop every stage at once, and keep only what was heard. Safe to repeat."""
        if self._ended:
            return
        self._begin()
        heard_ms = self.playout.heard_ms(now())
        if self._audio_out:
            unsent_ms = self._outbox.drop_audio() * 1000 / self._audio_out.bytes_per_second
            heard_ms = min(heard_ms, self.playout.sent_ms - unsent_ms)
        self._end("interrupted", self.playout.text_until(heard_ms))

    def abandon(self) -> None:
        """Stop without a word to the client or the history."""
        self._ended = True
        self._task.cancel()
        self.reply.cancel()

    async def _run(self) -> None:
        piece = await self.reply.next_piece()
        action = self.reply.generator.action
        if action and self.cue.turn:
            await self.cue.turn.settled.wait()
        await self._until_ahead_by(0)
        if self.reply.failure:
            piece = action = None  # nothing has been said or done yet, so nothing is
        if action and not self._director.permits(self.cue, action):
            return
        self._begin()
        if action:
            self.acted = action
            self._director.dispatch(self.cue, action, self.reply.id)
        while piece is not None:
            if isinstance(piece, Clause):
                await self._going.wait()
                self._announce(piece)
            else:
                await self._play(piece)
            piece = await self.reply.next_piece()
        await self._until_ahead_by(0)
        if self.reply.failure:
            self._outbox.put(Error.of(self.reply.failure, self.cue.ref))
        self._end("failed" if self.reply.failure else "completed", self.playout.text)

    def _announce(self, clause: Clause) -> None:
        self.playout.begin_clause(clause)
        self._outbox.put(ReplyText(self.reply.id, clause.text))
        if self._audio_out is None:
            return
        timing, offset_ms = clause.timing, self.playout.sent_ms
        words = [_on_clock("text", span, offset_ms) for span in timing.words]
        visemes = [_on_clock("viseme", span, offset_ms) for span in timing.visemes]
        for start in range(0, max(len(words), len(visemes)), MAX_SPANS_IN_EVENT):
            part = slice(start, start + MAX_SPANS_IN_EVENT)
            self._outbox.put(
                ReplyTiming(self.reply.id, words[part], visemes[part], timing.estimated)
            )

    async def _play(self, audio: bytes) -> None:
        assert self._audio_out
        bytes_per_ms = self._audio_out.bytes_per_second / 1000
        samples = min(MAX_FRAME_SAMPLES, self._audio_out.rate * FRAME_MS // 1000)
        size = samples * SAMPLE_BYTES[self._audio_out.format]
        lead_ms = min(MAX_LEAD_MS, MAX_LEAD_BYTES / bytes_per_ms)
        for start in range(0, len(audio), size):
            frame = audio[start : start + size]
            frame_ms = len(frame) / bytes_per_ms
            await self._until_ahead_by(lead_ms - frame_ms)
            since = self.cue.turn.stopped_at if self.cue.turn else self.cue.created_at
            self._timings.setdefault("first_audio", ms_since(since))
            self._outbox.put(ReplyAudio(self.reply.id, frame))
            self.playout.add(frame_ms, now())
            self._director.plays(frame)

    async def _until_ahead_by(self, ms: float) -> None:
        """Until the client has at most this much left to play, and the reply is not paused."""
        while (early_ms := self.playout.buffered_ms(now()) - ms) > 1 or self.is_paused:
            await (self._going.wait() if self.is_paused else asyncio.sleep(early_ms / 1000))

    def _begin(self) -> None:
        if self.begun:
            return
        self.begun = True
        reply, cue = self.reply, self.cue
        self._director.begins(cue)
        turn_id = cue.turn.turn_id if cue.turn else None
        self._outbox.put(
            ReplyStarted(
                reply.id,
                turn_id,
                cue.character.name,
                reply.manner.voice,
                reply.generator.fields,
                cue.ref,
            )
        )

    def _end(self, status: Status, text: str) -> None:
        self.abandon()
        timings = (self.cue.turn.timings if self.cue.turn else {}) | self.reply.timings
        self._outbox.put(ReplyDone(self.reply.id, status, text, timings | self._timings))
        self._director.ends(self.cue, self.reply, self.entry(text))


def _on_clock(key: str, span: Span, offset_ms: float) -> dict[str, Any]:
    start, end = (round(offset_ms + 1000 * edge) for edge in (span.start, span.end))
    return {key: span.text, "start_ms": start, "end_ms": end}

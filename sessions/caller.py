"""The caller's side of a conversation: carries out the turn machine's effects."""

from __future__ import annotations

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace

from agent.audio import InputFormat, StreamDecoder
from agent.engines.roles import Transcript
from agent.errors import NamedError, named
from agent.listener import Listener
from agent.stack import Stack
from agent.tasks import now, speculate
from agent.workers import Priority, Ticket
from sessions import commands, events, turns
from sessions.cast import Cast, Character
from sessions.floor import Floor
from sessions.hearing import Hearing
from sessions.responder import Line, Responder
from sessions.settings import TurnSettings
from sessions.take import Take, new_turn_id
from sessions.voice import Choice, ReplyVoice

MAX_WAITING_TURNS = 8


class CallerSide:
    def __init__(
        self,
        stack: Stack,
        settings: TurnSettings,
        line: Line,
        cast: Cast,
        voice: ReplyVoice,
        responder: Responder,
        *,
        manual: bool,
    ) -> None:
        self._line = line
        self._cast = cast
        self._voice = voice
        self._responder = responder
        self._turns = turns.Turns(settings, manual=manual)
        self._listener = Listener(stack.vad, line.audio_in, line.id, settings.speech_threshold)
        self._floor = Floor(responder, settings, manual=manual)
        self._hearing = Hearing(stack.asr, line.outbox, line.id, self._heard_so_far)
        self._turn_model = stack.turn_model
        self._to_listener = None
        if line.audio_out and not manual:
            self._to_listener = StreamDecoder(InputFormat(**line.audio_out.model_dump()))
        self._draft: Take | None = None  # of the open turn, while the caller pauses
        self._ended: Take | None = None  # of the last spoken turn
        self._during_action = False
        self._waiting: asyncio.Queue[Take] = asyncio.Queue()
        self._unanswered = 0
        self._timer: asyncio.TimerHandle | None = None
        self._task = asyncio.create_task(self._answer_turns())

    @property
    def has_floor(self) -> bool:
        return self._turns.is_open or self._unanswered > 0

    @property
    def language(self) -> str:
        return self._hearing.usual_language

    async def wait_for_room(self) -> None:
        if self._unanswered >= MAX_WAITING_TURNS:
            await self.wait_for_transcripts()

    async def wait_for_transcripts(self) -> None:
        await self._waiting.join()

    async def hear(self, data: bytes | None) -> None:
        async for frame in self._listener.hear(data):
            self._turns.replying = self._floor.can_pause
            self._apply(self._turns.frame(frame.voiced, frame.at))
            if frame.voiced and self._turns.is_open:
                self._voice.hear(frame.samples)
        self._listener.forget_before(self._turns.keep_from_ms)
        self._set_timer()

    def expect_echo(self, reply_audio: bytes) -> None:
        if self._to_listener:
            self._listener.echo.played(self._to_listener.feed(reply_audio), now())

    async def commit(self, ref: commands.Ref | None) -> None:
        await self.hear(None)
        effects = self._turns.commit()
        if not effects:
            raise NamedError("empty_turn", "There is no turn to commit. Send its audio first.")
        self._apply(effects)
        if self._ended:
            self._ended.ref = ref

    async def discard(self) -> None:
        await self.hear(None)
        self._apply(self._turns.discard())
        self._responder.advance()

    def typed(self, text: str, ref: commands.Ref | None) -> None:
        self._apply(self._turns.seal())
        character = self._cast.addressed
        transcript: asyncio.Future[Transcript] = asyncio.get_running_loop().create_future()
        transcript.set_result(Transcript(text, character.language))
        take = Take(
            new_turn_id(), character, Ticket(self._line.id), transcript, ref, stopped_at=now()
        )
        take.settled.set()
        self._queue(take)

    def finish(self, take: Take) -> None:
        """Its answer has begun, or it needs none, so the turn can no longer reopen."""
        if take is self._ended:
            self._apply(self._turns.seal())

    def stop_listening(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._drop_draft()
        self._hearing.stop_captions()

    def close(self) -> None:
        self.stop_listening()
        self._task.cancel()
        self._listener.forget_before(sys.maxsize)
        self._ended = None
        while not self._waiting.empty():
            self._waiting.get_nowait().drop()
            self._waiting.task_done()

    def _heard_so_far(self, character: Character, partial: str) -> None:
        self._floor.hears(partial)
        self._responder.prepare(character, partial.rpartition(" ")[0])

    def _set_timer(self) -> None:
        """The deadline only ever moves on, so a timer that is set can be left to run."""
        if self._timer is None and (deadline := self._turns.deadline) is not None:
            self._timer = asyncio.get_running_loop().call_at(deadline, self._on_timer, deadline)

    def _on_timer(self, deadline: float) -> None:
        self._timer = None
        self._apply(self._turns.tick(deadline))
        self._set_timer()

    def _apply(self, effects: list[turns.Effect]) -> None:
        for effect in effects:
            match effect:
                case turns.Opened():
                    self._open_turn(effect)
                case turns.PartialDue():
                    audio = self._listener.clip(effect.start_ms, effect.end_ms)
                    self._hearing.caption(audio, at_once=effect.is_last)
                case turns.Paused():
                    self._draft = self._take(effect.start_ms, effect.end_ms)
                    self._draft.drafting = speculate(self._draft_reply(self._draft))
                    self._draft.judging = speculate(self._judge(self._draft))
                case turns.Resumed():
                    self._drop_draft()
                case turns.Ended():
                    self._end_turn(effect)
                case turns.Settled():
                    if self._ended:
                        self._ended.settled.set()
                case turns.Discarded():
                    self._discard_turn(effect)
                case turns.Overlapped():
                    self._floor.overlapped()

    def _open_turn(self, opened: turns.Opened) -> None:
        if opened.reopened and self._ended:
            self._responder.withdraw(self._ended)
        else:
            self._hearing.open_turn(self._cast.addressed, self._line.game.state)
            self._during_action = bool(self._responder.awaited)
            self._voice.open_turn()
            self._floor.turn_opens(self._cast.addressed)
        self._ended = None
        self._line.outbox.put(events.SpeechStarted(opened.at_ms, self._hearing.turn_id))
        self._responder.yield_floor()
        self._responder.prepare(self._cast.addressed)

    def _end_turn(self, ended: turns.Ended) -> None:
        take = self._draft or self._take(ended.start_ms, ended.end_ms)
        take.ticket.priority = Priority.COMMITTED
        if take.judging:
            take.judging.cancel()
        take.stopped_at = now() - ended.silent_ms / 1000
        take.timings["endpoint"] = ended.silent_ms
        self._draft, self._ended = None, take
        self._line.outbox.put(events.SpeechStopped(ended.at_ms, take.turn_id))
        if ended.capped:
            message = "The turn reached its length limit and was ended. Later speech is a new turn."
            self._line.outbox.put(events.Error.of(NamedError("turn_too_long", message)))
        self._queue(take)

    def _discard_turn(self, discarded: turns.Discarded) -> None:
        self._hearing.stop_captions()
        self._drop_draft()
        if self._ended:
            self._responder.withdraw(self._ended)
        else:
            self._line.outbox.put(events.SpeechStopped(discarded.at_ms, self._hearing.turn_id))

    def _take(self, start_ms: int, end_ms: int) -> Take:
        take = self._hearing.take(self._listener.clip(start_ms, end_ms))
        take.during_action, take.voiceprint = self._during_action, self._voice.so_far()
        self._floor.mark(take)
        return take

    def _queue(self, take: Take) -> None:
        take.during_action |= bool(self._responder.awaited)
        self._unanswered += 1
        self._waiting.put_nowait(take)

    def _drop_draft(self) -> None:
        if self._draft:
            self._draft.drop()
        self._draft = None

    async def _judge(self, take: Take) -> None:
        """Tell the turn machine how this pause sounds."""
        ending = turns.Ending.UNCLEAR
        # After a failure the turn ends by silence, and the recogniser's error is told then.
        with suppress(Exception):
            transcript = await asyncio.shield(take.transcript)
            text, finished = transcript.text, None
            if not self._floor.ignores(take, text):
                if text and self._turn_model and take.audio is not None:
                    finished = await self._turn_model.finished(take.audio, take.ticket)
                ending = turns.ending_of(text, transcript.language, finished)
        take.judging = None
        self._apply(self._turns.judged(ending))

    async def _draft_reply(self, take: Take) -> None:
        transcript = await asyncio.shield(take.transcript)
        if self._floor.takes(take, transcript.text) and take.character.policy.answers:
            choice = await self._choose_voice(take, transcript)
            take.draft = self._responder.draft(take, transcript.text, choice.manner, choice.caller)

    async def _answer_turns(self) -> None:
        """One at a time, so that final transcripts and the history keep the order of speaking."""
        while True:
            take = await self._waiting.get()
            try:
                await self._answer(take)
            except NamedError as error:
                self._line.outbox.put(events.Error.of(error, take.ref))
                take.drop_draft()
                self.finish(take)
            except asyncio.CancelledError:
                take.drop()
                raise
            self._unanswered -= 1
            self._waiting.task_done()
            self._responder.advance()

    async def _answer(self, take: Take) -> None:
        await asyncio.wait(filter(None, [take.transcript, take.drafting]))
        if take.dropped:
            return
        try:
            transcript = take.transcript.result()
        except Exception as error:
            self._line.outbox.put(events.Error.of(named(error, "recogniser"), take.ref))
            transcript = Transcript("")
        if not self._floor.takes(take, transcript.text):
            transcript = replace(transcript, text="")
        if not transcript.text:
            self._hearing.announce(take, transcript)
            self.finish(take)
            return
        choice = await self._choose_voice(take, transcript)
        if not take.dropped:
            self._hearing.announce(take, transcript)
            manner = self._voice.adopt(take, choice)
            self._responder.answer(take, transcript.text, manner, choice.caller)

    async def _choose_voice(self, take: Take, transcript: Transcript) -> Choice:
        language = transcript.language or self._line.language_of(take.character)
        return await self._voice.choose(take, transcript.text, language)

"""The caller's side of a conversation: carries out the turn machine's effects."""

from __future__ import annotations

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace

from agent.audio.canceller import Canceller
from agent.audio.pcm import InputFormat, OutputFormat
from agent.engines.base import Transcript
from agent.errors import NamedError, named
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import now
from agent.stack import Stack
from sessions.conversation.channel import Channel
from sessions.conversation.characters import Character
from sessions.conversation.game_state import GameState
from sessions.conversation.scene import Scene
from sessions.conversation.user_turn import UserTurn, new_turn_id
from sessions.listening import turn_detector
from sessions.listening.barge_in import BargeIn
from sessions.listening.endpointing import Ending, ending_of
from sessions.listening.microphone import Microphone
from sessions.listening.transcriber import Transcriber
from sessions.protocol import commands, events
from sessions.replying.scheduler import ReplyScheduler
from sessions.settings import TurnSettings
from sessions.speakers.reply_voice import Choice, ReplyVoice

MAX_WAITING_TURNS = 8


class ListeningController:
    def __init__(
        self,
        stack: Stack,
        settings: TurnSettings,
        channel: Channel,
        game: GameState,
        formats: tuple[InputFormat, OutputFormat | None],
        scene: Scene,
        voice: ReplyVoice,
        scheduler: ReplyScheduler,
        *,
        manual: bool,
        canceller: Canceller | None = None,
    ) -> None:
        self._channel, self._game = channel, game
        self._scene, self._characters = scene, scene.characters
        self._voice = voice
        self._scheduler = scheduler
        self._turns = turn_detector.TurnDetector(settings, manual=manual)
        self._microphone = Microphone(
            stack.vad,
            formats[0],
            channel.id,
            settings.speech_threshold,
            formats[1],
            canceller,
        )
        self._barge_in = BargeIn(scheduler, settings, manual=manual)
        self._transcriber = Transcriber(stack.asr, channel, self._heard_so_far)
        self._turn_model, self._punctuates = stack.turn_model, stack.asr.punctuates
        self._draft: UserTurn | None = None  # of the open turn, while the caller pauses
        self._ended: UserTurn | None = None  # of the last spoken turn
        self._during_action = False
        self._waiting: asyncio.Queue[UserTurn] = asyncio.Queue()
        self._unanswered = 0
        self._timer: asyncio.TimerHandle | None = None
        self._task = channel.tasks.spawn(self._answer_turns())

    @property
    def is_speaking(self) -> bool:
        return self._turns.is_open or self._unanswered > 0

    @property
    def language(self) -> str:
        return self._transcriber.usual_language

    async def wait_for_room(self) -> None:
        if self._unanswered >= MAX_WAITING_TURNS:
            await self.wait_for_transcripts()

    async def wait_for_transcripts(self) -> None:
        await self._waiting.join()

    async def hear(self, data: bytes | None) -> None:
        is_idle = self._turns.caller is turn_detector.Caller.QUIET and not self._scheduler.running
        async for frame in self._microphone.hear(data, is_idle=is_idle):
            self._turns.replying = self._barge_in.can_pause
            self._apply(self._turns.frame(frame.voiced, frame.at))
            if frame.voiced and self._turns.is_open:
                self._voice.hear(frame.samples)
        self._microphone.forget_before(self._turns.keep_from_ms)
        self._set_timer()

    def expect_echo(self, reply_audio: bytes) -> None:
        if not self._turns.manual:
            self._microphone.loudspeaker.add(reply_audio, now())

    async def commit(self, ref: commands.Ref | None) -> None:
        await self.hear(None)
        effects = self._turns.commit()
        if not effects:
            raise NamedError("empty_turn", "There is no turn to commit. Send its audio first.")
        self._apply(effects)
        if self._ended:
            self._ended.ref = ref

    async def set_manual(self, manual: bool) -> None:
        """A turn that is open ends here."""
        await self.hear(None)
        if self._turns.caller is not turn_detector.Caller.QUIET:
            self._apply(self._turns.commit())
        self._turns.manual = self._barge_in.manual = manual

    async def discard(self) -> None:
        await self.hear(None)
        self._apply(self._turns.discard())
        self._scheduler.advance()

    def typed(self, text: str, ref: commands.Ref | None) -> None:
        self._apply(self._turns.seal())
        character = self._characters.addressed
        transcript: asyncio.Future[Transcript] = asyncio.get_running_loop().create_future()
        transcript.set_result(Transcript(text, character.language))
        turn = UserTurn(
            new_turn_id(), character, Ticket(self._channel.id), transcript, ref, stopped_at=now()
        )
        turn.is_settled = True
        self._queue(turn)

    def finish(self, turn: UserTurn) -> None:
        """Its answer has begun, or it needs none, so the turn can no longer reopen."""
        if turn is self._ended:
            self._apply(self._turns.seal())

    def stop_listening(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._drop_draft()
        self._transcriber.stop_captions()

    def close(self) -> None:
        self.stop_listening()
        self._task.cancel()
        self._microphone.forget_before(sys.maxsize)
        self._ended = None
        while not self._waiting.empty():
            self._scheduler.withdraw(self._waiting.get_nowait())
            self._waiting.task_done()

    def _heard_so_far(self, character: Character, partial: str) -> None:
        self._barge_in.hears(partial)
        self._scheduler.prepare(character, partial.rstrip(".,!?"))

    def _set_timer(self) -> None:
        """The deadline only ever moves on, so a timer that is set can be left to run."""
        if self._timer is None and (deadline := self._turns.deadline) is not None:
            self._timer = self._channel.tasks.call_at(deadline, lambda: self._on_timer(deadline))

    def _on_timer(self, deadline: float) -> None:
        self._timer = None
        self._apply(self._turns.tick(deadline))
        self._set_timer()

    def _apply(self, effects: list[turn_detector.Effect]) -> None:
        for effect in effects:
            match effect:
                case turn_detector.Opened():
                    self._open_turn(effect)
                case turn_detector.PartialDue():
                    audio = self._microphone.clip(effect.start_ms, effect.end_ms)
                    self._transcriber.caption(audio, at_once=effect.is_last)
                case turn_detector.Paused():
                    self._draft = self._read(effect.start_ms, effect.end_ms)
                    self._draft.drafting = self._channel.tasks.spawn(self._draft_reply(self._draft))
                    self._draft.judging = self._channel.tasks.spawn(self._judge(self._draft))
                case turn_detector.Resumed():
                    self._drop_draft()
                case turn_detector.Ended():
                    self._end_turn(effect)
                case turn_detector.Settled():
                    if self._ended:
                        self._scheduler.settle(self._ended)
                case turn_detector.Discarded():
                    self._discard_turn(effect)
                case turn_detector.Overlapped():
                    self._barge_in.overlapped()

    def _open_turn(self, opened: turn_detector.Opened) -> None:
        if opened.reopened and self._ended:
            self._scheduler.withdraw(self._ended)
        else:
            self._transcriber.open_turn(self._characters.addressed, self._game.state)
            self._during_action = bool(self._scheduler.awaited)
            self._voice.open_turn()
            self._barge_in.turn_opens(self._characters.addressed)
        self._ended, self._channel.activity.talked_at = None, now()
        self._channel.outbox.put(events.SpeechStarted(opened.at_ms, self._transcriber.turn_id))
        self._scheduler.defer_ambient()
        self._scheduler.prepare(self._characters.addressed)

    def _end_turn(self, ended: turn_detector.Ended) -> None:
        turn = self._draft or self._read(ended.start_ms, ended.end_ms)
        turn.ticket.priority = Priority.COMMITTED
        if turn.judging:
            turn.judging.cancel()
        turn.stopped_at = now() - ended.silent_ms / 1000
        turn.timings["endpoint"] = ended.silent_ms
        self._draft, self._ended = None, turn
        self._channel.outbox.put(events.SpeechStopped(ended.at_ms, turn.turn_id))
        if ended.capped:
            message = "The turn reached its length limit and was ended. Later speech is a new turn."
            self._channel.outbox.put(events.Error.of(NamedError("turn_too_long", message)))
        self._queue(turn)

    def _discard_turn(self, discarded: turn_detector.Discarded) -> None:
        self._transcriber.stop_captions()
        self._drop_draft()
        if self._ended:
            self._scheduler.withdraw(self._ended)
        else:
            self._channel.outbox.put(
                events.SpeechStopped(discarded.at_ms, self._transcriber.turn_id)
            )

    def _read(self, start_ms: int, end_ms: int) -> UserTurn:
        turn = self._transcriber.read(self._microphone.clip(start_ms, end_ms))
        turn.during_action, turn.voiceprint = self._during_action, self._voice.so_far()
        self._barge_in.mark(turn)
        return turn

    def _queue(self, turn: UserTurn) -> None:
        turn.during_action |= bool(self._scheduler.awaited)
        self._unanswered += 1
        self._waiting.put_nowait(turn)

    def _drop_draft(self) -> None:
        if self._draft:
            self._scheduler.withdraw(self._draft)
        self._draft = None

    async def _judge(self, turn: UserTurn) -> None:
        """Tell the turn machine how this pause sounds."""
        ending = Ending.UNCLEAR
        # After a failure the turn ends by silence, and the recogniser's error is told then.
        with suppress(Exception):
            transcript = await asyncio.shield(turn.transcript)
            text, finished = transcript.text, None
            if not self._barge_in.ignores(turn, text):
                if text and self._turn_model and turn.audio is not None:
                    finished = await self._turn_model.finished(turn.audio, turn.ticket)
                ending = ending_of(text, transcript.language, finished, punctuates=self._punctuates)
        turn.judging = None
        self._apply(self._turns.judged(ending))

    async def _draft_reply(self, turn: UserTurn) -> None:
        await asyncio.wait([turn.transcript])
        if turn.transcript.exception():
            return  # the client is told when the turn ends
        transcript = turn.transcript.result()
        if self._barge_in.is_turn(turn, transcript.text) and turn.character.policy.answers:
            with suppress(NamedError):
                choice = await self._choose_voice(turn, transcript)
                self._scheduler.draft(turn, transcript.text, choice.manner, choice.caller)

    async def _answer_turns(self) -> None:
        """One at a time, so that final transcripts and the history keep the order of speaking."""
        while True:
            turn = await self._waiting.get()
            try:
                await self._answer(turn)
            except NamedError as error:
                self._channel.outbox.put(events.Error.of(error, turn.ref))
                self._scheduler.withdraw(turn)
                self.finish(turn)
            except asyncio.CancelledError:
                self._scheduler.withdraw(turn)
                raise
            self._unanswered -= 1
            self._waiting.task_done()
            self._scheduler.advance()

    async def _answer(self, turn: UserTurn) -> None:
        await asyncio.wait(filter(None, [turn.transcript, turn.drafting]))
        if turn.dropped:
            return
        try:
            transcript = turn.transcript.result()
        except Exception as error:
            self._channel.outbox.put(events.Error.of(named(error, "recogniser"), turn.ref))
            transcript = Transcript("")
        if not self._barge_in.is_turn(turn, transcript.text):
            transcript = replace(transcript, text="")
        if not transcript.text:
            self._transcriber.announce(turn, transcript)
            self._scheduler.withdraw(turn)
            self.finish(turn)
            return
        if self._characters.is_scene:  # it is read now, and must follow what has been heard
            self._scheduler.make_way()
        choice = await self._choose_voice(turn, transcript)
        if not turn.dropped:
            self._transcriber.announce(turn, transcript)
            manner = self._voice.adopt(turn, choice)
            self._scheduler.answer(turn, transcript.text, manner, choice.caller)

    async def _choose_voice(self, turn: UserTurn, transcript: Transcript) -> Choice:
        """Of whoever the turn is for."""
        language = transcript.language or turn.character.language or self.language
        await self._scene.direct(turn, transcript.text, language)
        return await self._voice.choose(turn, transcript.text, language)

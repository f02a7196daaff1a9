"""Feeds a reply's pieces to its machine, and sends them at the pace at which they play."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from agent.audio.pcm import SAMPLE_BYTES
from agent.conversation.history import CharacterTurn
from agent.errors import NamedError
from agent.replies.reply import Clause, Reply
from agent.runtime.tasks import ms_since, now
from agent.text.lipsync import Span
from sessions.conversation.channel import Channel
from sessions.conversation.game_state import GameState, PendingAction
from sessions.conversation.scene import Present, Scene, absent
from sessions.protocol.events import ReplyAudio, ReplyFailed, ReplyText, ReplyTiming, ReplyTrace
from sessions.replying.machine import Effect, ReplyMachine, State
from sessions.replying.requests import Caller, ReplyRequest

# Game engines keep small socket buffers, and audio not yet sent is the easiest to take back.
MAX_LEAD_MS = 250
MAX_LEAD_BYTES = 28 * 1024
FRAME_MS = 40
MAX_FRAME_SAMPLES = 1024
MAX_SPANS_IN_EVENT = 100


class Sender:
    def __init__(
        self,
        reply: Reply,
        request: ReplyRequest,
        channel: Channel,
        game: GameState,
        scene: Scene,
        caller: Caller,
        carry_out: Callable[[Sender, Effect], None],
    ) -> None:
        self.reply = reply
        self.request = request
        self.machine = ReplyMachine()
        self.timings: dict[str, int] = {}
        self._channel, self._game, self._caller = channel, game, caller
        self._scene, self._carry_out = scene, carry_out
        self.present: Present = ()  # as it began
        self._changed = asyncio.Event()
        self._tasks = [channel.tasks.spawn(reply.run()), channel.tasks.spawn(self._run())]

    def apply(self, effects: list[Effect]) -> None:
        """Every event of the machine goes through here."""
        self._changed.set()
        for effect in effects:
            self._carry_out(self, effect)

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    def entry(self, heard: str) -> CharacterTurn | None:
        """For the history, if it ended with this much heard."""
        generator = self.reply.generator
        plan = generator.plan
        entry = CharacterTurn(
            heard, generator.fields, plan.unfinished, plan.refused, id=self.reply.id
        )
        return entry if heard or entry.unfinished or (entry.fields and plan.actions) else None

    def trace(self, timings: dict[str, int]) -> ReplyTrace:
        reply, name = self.reply, self.request.character.name
        fields = reply.generator.trace.fields(reply.generator.plan)
        heard, state = reply.context.trigger.text, reply.context.state
        return ReplyTrace(reply.id, name, heard, state, timings, **fields)

    async def _run(self) -> None:
        reply, machine, game = self.reply, self.machine, self._game
        piece = await reply.next_piece()
        actions = [
            PendingAction(each, self.request.character) for each in reply.generator.plan.actions
        ]
        if self.request.trigger.rest and (before := game.last_sent):
            await game.answer_to(before, self._caller.turns.next_action_ms / 1000)
        self.apply(machine.ready(actions))
        while not machine.is_speaking:
            await self._until(lambda: machine.may_start)
            await self._check_presence()
            if reply.failure and machine.may_start:
                return self._finish()
            self.apply(machine.start(allowed=not actions or await game.allows(actions[0])))
        if len(actions) > 1:
            await self._send_the_rest(actions)
            piece = await reply.next_piece()
        while piece is not None:
            if isinstance(piece, Clause):
                await self._until(lambda: machine.state is State.SPEAKING)
                self._announce(piece)
            else:
                await self._play(piece)
            piece = await reply.next_piece()
        await self._until_ahead_by(0)
        return self._finish()

    async def _check_presence(self) -> None:
        try:
            self.present = await self._scene.present()
            if self.request.character.name not in (each.name for each in self.present):
                raise absent(self.request.character)
        except NamedError as error:
            self.reply.failure = error

    async def _send_the_rest(self, actions: list[PendingAction]) -> None:
        """Each is checked against the state as the game has left it after the one before."""
        machine, game = self.machine, self._game
        for before, action in pairwise(actions):
            if not before.obstacle:
                await game.answer_to(before, self._caller.turns.next_action_ms / 1000)
            while action in machine.unsent:
                await self._until(lambda: machine.may_act)
                self.apply(machine.act(allowed=await game.allows(action)))
        self.reply.generator.outcomes.set_result([action.outcome for action in actions])

    def _finish(self) -> None:
        if self.reply.failure:
            self._channel.outbox.put(ReplyFailed.of(self.reply.failure, self.request.ref))
        self.apply(self.machine.finish(failed=bool(self.reply.failure)))

    def _announce(self, clause: Clause) -> None:
        self.apply(self.machine.clause(clause))
        self._channel.outbox.put(ReplyText(self.reply.id, clause.text))
        if self.reply.audio_out is None:
            return
        timing, offset_ms = clause.timing, self.machine.playback.sent_ms
        words = [_on_clock("text", span, offset_ms) for span in timing.words]
        visemes = [_on_clock("viseme", span, offset_ms) for span in timing.visemes]
        for start in range(0, max(len(words), len(visemes)), MAX_SPANS_IN_EVENT):
            part = slice(start, start + MAX_SPANS_IN_EVENT)
            self._channel.outbox.put(
                ReplyTiming(self.reply.id, words[part], visemes[part], timing.estimated)
            )

    async def _play(self, audio: bytes) -> None:
        audio_out, request = self.reply.audio_out, self.request
        assert audio_out
        bytes_per_ms = audio_out.bytes_per_second / 1000
        samples = min(MAX_FRAME_SAMPLES, audio_out.rate * FRAME_MS // 1000)
        size = samples * SAMPLE_BYTES[audio_out.encoding]
        lead_ms = min(MAX_LEAD_MS, MAX_LEAD_BYTES / bytes_per_ms)
        for start in range(0, len(audio), size):
            frame = audio[start : start + size]
            frame_ms = len(frame) / bytes_per_ms
            await self._until_ahead_by(lead_ms - frame_ms)
            await self._channel.outbox.put_and_wait(ReplyAudio(self.reply.id, frame))
            since = request.turn.stopped_at if request.turn else request.created_at
            self.timings.setdefault("first_audio", ms_since(since))
            self.machine.playback.add(frame_ms, now())
            self._caller.expect_echo(frame)

    async def _until_ahead_by(self, ms: float) -> None:
        """Until the client has at most this much left to play, and the reply is not paused."""
        while True:
            await self._until(lambda: self.machine.state is State.SPEAKING)
            if (early_ms := self.machine.playback.buffered_ms(now()) - ms) <= 1:
                return
            await asyncio.sleep(early_ms / 1000)

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()


def _on_clock(key: str, span: Span, offset_ms: float) -> dict[str, Any]:
    start, end = (round(offset_ms + 1000 * edge) for edge in (span.start, span.end))
    return {key: span.text, "start_ms": start, "end_ms": end}

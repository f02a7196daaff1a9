"""Feeds a reply's pieces to its machine, and sends them at the pace at which they play."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agent.audio.pcm import SAMPLE_BYTES
from agent.characters.rules.story import StoryLine
from agent.characters.state.effects import Changes
from agent.conversation.history import CharacterTurn
from agent.errors import NamedError
from agent.replies.outcomes import Outcome
from agent.replies.reply import Clause, Reply
from agent.runtime.tasks import ms_since, now
from agent.text.clauses import sentences_of
from agent.text.lipsync import Span
from agent.text.turn_phrases import words_in
from sessions.actions.dispatcher import Dispatcher
from sessions.actions.pending import PendingAction
from sessions.conversation.channel import Channel
from sessions.conversation.scene import Present, Scene, absent
from sessions.conversation.story import Story
from sessions.protocol.commands import ActionResult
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
        dispatcher: Dispatcher,
        story: Story,
        scene: Scene,
        caller: Caller,
        carry_out: Callable[[Sender, Effect], None],
    ) -> None:
        self.reply = reply
        self.request = request
        self.machine = ReplyMachine()
        self.timings: dict[str, int] = {}
        self._channel, self._dispatcher, self._caller = channel, dispatcher, caller
        self._story, self._scene, self._carry_out = story, scene, carry_out
        self.present: Present = ()  # as it began
        self.actions: list[PendingAction] = []
        self.changes: Changes = ()  # that its answer or beat makes, once it has been heard
        self._results: dict[PendingAction, ActionResult] = {}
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

    @property
    def story_line(self) -> StoryLine | None:
        return self.request.trigger.beat or self.reply.generator.plan.answer

    def is_whole(self, heard: str) -> bool:
        """Whether these are all its words. A caller may well cut into the pause after them."""
        written = self.reply.written
        return written.done() and len(words_in(heard)) >= len(words_in(written.result()))

    def entry(self, heard: str) -> CharacterTurn | None:
        """For the history, if it ended with this much heard."""
        generator, written = self.reply.generator, self.reply.written
        plan, whole = generator.plan, written.result() if written.done() else ""
        # People answer as a question ends, so half of its words are enough.
        question = (sentences_of(whole) or [""])[-1].split()
        is_heard = bool(whole) and len(heard.split()) >= len(whole.split()) - len(question) / 2
        entry = CharacterTurn(
            heard,
            generator.fields,
            plan.unfinished,
            plan.refused,
            plan.times,
            is_cut_short=bool(plan.unfinished) and not is_heard,
            is_of_deeds=generator.is_of_deeds,
            story_key=line.key if (line := self.story_line) and self.is_whole(heard) else "",
            knew=generator.knew,
            id=self.reply.id,
        )
        return entry if heard or entry.unfinished or (entry.fields and plan.actions) else None

    def will_tell(self, sent: PendingAction, result: ActionResult) -> bool:
        """Takes the result, if this reply has that action and has not been worded yet."""
        generator = self.reply.generator
        own = [
            each for each in self.actions if each.id == sent.id and each not in self.machine.unsent
        ]
        if not (own and generator.plan.is_told_afterwards) or generator.outcomes.done():
            return False
        self._results[own[-1]] = result
        return True

    def trace(self, timings: dict[str, int]) -> ReplyTrace:
        reply, name = self.reply, self.request.character.name
        fields = reply.generator.trace.fields(reply.generator.plan)
        if (turn := self.request.turn) and turn.why:
            fields["steps"] = {"scene": [turn.why], **fields["steps"]}
        heard, state = reply.context.trigger.text, reply.context.state
        return ReplyTrace(reply.id, name, heard, state, timings, **fields)

    async def _run(self) -> None:
        reply, machine, character = self.reply, self.machine, self.request.character
        piece, plan = await reply.next_piece(), reply.generator.plan
        self.actions = [PendingAction(each, character) for each in plan.actions]
        if line := self.story_line:
            self.changes = await self._story.changes_by(line)
        self.apply(machine.ready(self.actions))
        while not machine.is_speaking:
            await self._until(lambda: machine.may_start)
            await self._check_presence()
            allowed = await self._next_is_allowed() if self.actions else await self._is_up_to_date()
            is_worded = not plan.is_told_afterwards
            reply.failure = reply.failure or next(
                (a.error for a in self.actions if is_worded), None
            )
            if reply.failure and machine.may_start:
                return self._finish()
            self.apply(machine.start(allowed=allowed, is_worded=is_worded))
        if plan.is_told_afterwards:
            await self._send_the_rest()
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

    async def _next_is_allowed(self) -> bool:
        action, unsent = self.machine.unsent[0], self.machine.unsent
        if await self._dispatcher.allows(action):
            return True
        if not (
            action.needs_refund and (earlier := self._dispatcher.records.get(action.action.amends))
        ):
            return False
        undo = PendingAction(
            replace(earlier.action, amends=None, undoes=earlier.id), action.character
        )
        action.action = replace(action.action, amends=None)
        unsent.insert(0, undo)
        self.actions.insert(self.actions.index(action), undo)
        return await self._dispatcher.allows(undo)

    async def _is_up_to_date(self) -> bool:
        """A refusal may rest on a state that lacks what the last action did."""
        refused, character = self.reply.generator.plan.refused, self.request.character
        if not refused or self.request.remakes:
            return True
        await self._dispatcher.wait_for_earlier(PendingAction(refused[0], character))
        return self.reply.context.records == self._dispatcher.records

    async def _send_the_rest(self) -> None:
        """Each is checked against the state as the game has left it after the one before."""
        machine = self.machine
        while machine.unsent:
            await self._until(lambda: machine.may_act)
            self.apply(machine.act(allowed=await self._next_is_allowed()))
        results = [self._results.get(each, ActionResult(id=each.id)) for each in self.actions]
        self.reply.generator.outcomes.set_result(
            [
                Outcome(each.action, each.obstacle, result.ok, result.result)
                for each, result in zip(self.actions, results, strict=True)
            ]
        )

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

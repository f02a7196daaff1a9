"""Which reply runs next, and what each of its machine's effects does to the conversation."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import replace

from agent.audio.adaptation import Manner
from agent.conversation.context import Trigger
from agent.conversation.history import ActionCall, CharacterTurn, Entry
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import now
from agent.stack import Stack
from sessions.actions.dispatcher import Dispatcher
from sessions.actions.pending import PendingAction
from sessions.conversation.channel import Channel
from sessions.conversation.characters import Character
from sessions.conversation.history import MAX_ENTRIES
from sessions.conversation.memory import PlayerMemory
from sessions.conversation.scene import Scene
from sessions.conversation.story import Story
from sessions.conversation.user_turn import UserTurn
from sessions.protocol import commands, events
from sessions.replying import machine
from sessions.replying.maker import ReplyMaker
from sessions.replying.playback import Playback
from sessions.replying.requests import Caller, Rank, ReplyRequest, RequestQueue, line_after
from sessions.replying.sender import Sender

MAX_REMAKES = 2  # against a state that changes faster than a reply can be made
KEPT_PLAYBACKS = 4


class ReplyScheduler:
    def __init__(
        self,
        stack: Stack,
        channel: Channel,
        dispatcher: Dispatcher,
        story: Story,
        scene: Scene,
        memory: PlayerMemory | None,
        caller: Caller,
        result_timeout_s: float,
        *,
        is_traced: bool,
    ) -> None:
        self.running: Sender | None = None
        self.playbacks: dict[str, Playback] = {}  # of the latest replies, by id
        self.queue = RequestQueue(channel)
        self._maker = ReplyMaker(stack, channel.id, scene, memory, caller)
        self._channel, self._dispatcher, self._story = channel, dispatcher, story
        self._memory, self._caller = memory, caller
        self._scene, self._is_traced = scene, is_traced
        self._latest = machine.ReplyMachine()
        self._noticed: set[str] = set()
        self._drafts: dict[UserTurn, Sender] = {}
        self._next_line: Sender | None = None  # of characters who talk among themselves
        self._result_timeout_s = result_timeout_s
        self._result_timer: asyncio.TimerHandle | None = None
        self._notes: deque[Entry] = deque(maxlen=MAX_ENTRIES)

    @property
    def awaited(self) -> PendingAction | None:
        return self._latest.awaited

    @property
    def unanswered(self) -> list[ReplyRequest]:
        """Those whose replies have not begun."""
        sender = self.running
        making = [sender.request] if sender and not sender.machine.is_speaking else []
        return [*making, *self._rest(), *self.queue]

    def _rest(self) -> list[ReplyRequest]:
        """What should follow the running reply if it is cut off: its actions, or the next line."""
        sender = self.running
        if not (sender and sender.machine.is_speaking):
            return []
        if sender.request.trigger.beat:
            return [replace(sender.request)]
        if not sender.machine.unsent:
            return [*filter(None, [line_after(sender.request, self._scene)])]
        trigger = Trigger(may_act=True, rest=tuple(each.action for each in sender.machine.unsent))
        return [ReplyRequest(Rank.OUTCOME, sender.request.character, trigger)]

    @property
    def is_replying(self) -> bool:
        return bool(self.running) or any(request.rank <= Rank.CALLER for request in self.queue)

    @property
    def unwritten(self) -> dict[Character, tuple[Entry, ...]]:
        """What the history would gain if the running reply were interrupted now."""
        if (sender := self.running) is None:
            return {}
        said = sender.entry(sender.machine.heard(now())) if sender.machine.is_speaking else None
        return {sender.request.character: (*filter(None, [said]), *self._notes)}

    def prepare(self, character: Character, heard: str = "") -> None:
        """Have the model read everything but the caller's next words, while nobody waits."""
        self._maker.prepare(character, heard)

    def draft(self, turn: UserTurn, heard: str, manner: Manner, caller: str | None) -> None:
        self._drafts[turn] = self._make(self._request(turn, heard, manner, caller), turn.ticket)

    def answer(self, turn: UserTurn, heard: str, manner: Manner, caller: str | None) -> None:
        """The caller's turn replaces a running reply, unless that one may not be interrupted."""
        self.queue.check_room(Rank.CALLER)
        request = self._request(turn, heard, manner, caller)
        if not turn.character.policy.answers:
            assert request.trigger.entry
            turn.character.history.forget(request.replaces)
            self.remember(turn.character, request.trigger.entry)
            return self._caller.seal(turn)
        self.queue.add(request)
        self.defer_ambient()
        self._scene.characters.give_floor(turn.character, by_caller=True)
        self._drop_next_line()
        for each in [
            each for each in self.queue if each.rank is Rank.GREETING or each.trigger.talk
        ]:
            self.queue.remove(each)
        self.make_way()
        return self.advance()

    def make_way(self) -> None:
        """For a caller's turn."""
        self.defer_ambient()
        running = self.running and self.running.request
        is_owed = running and (running.rank is Rank.OUTCOME or self.unbegun)
        if running and running.interruptible and not is_owed:
            self.interrupt()

    @property
    def unbegun(self) -> ReplyRequest | None:
        """The caller's turn that is being answered, if nothing of the answer has gone out."""
        sender = self.running
        return (
            sender.request
            if sender and sender.request.turn and not sender.machine.is_speaking
            else None
        )

    def request(self, request: ReplyRequest) -> None:
        self.queue.check_room(request.rank)
        self.queue.add(request)
        self.advance()

    def remember(self, character: Character, note: Entry) -> None:
        """A note that comes during a reply goes after it, as it is usually about its action."""
        if self.running and self.running.request.character.history is character.history:
            self._notes.append(note)
        else:
            character.history.add(note)

    async def resolve(self, outcome: commands.ActionResult) -> None:
        if not (sent := await self._dispatcher.take_result(outcome)):
            return
        needs_result = sent.definition.needs_result
        if self.awaited and self.awaited.id == sent.id:
            self._stop_awaiting()
            self._tell(sent, outcome)
        elif not (
            needs_result or outcome.ok or (self.running and self.running.will_tell(sent, outcome))
        ):
            self._tell(sent, outcome)  # the character has said that it was done
        elif needs_result or not outcome.ok or outcome.result is not None:
            self.remember(sent.character, sent.entry(outcome))

    def await_result(self, sent: PendingAction) -> None:
        if self.awaited is not sent:
            self._latest = machine.ReplyMachine.awaiting(sent)
        self._result_timer = self._channel.tasks.call_at(
            now() + self._result_timeout_s,
            lambda: self._expire(sent),
        )

    def advance(self) -> None:
        """Go on with a paused reply or start the next, if it may now."""
        if self.running and not self._caller.caller_is_speaking:
            self.running.apply(self.running.machine.resume(now()))
        request = next(iter(self.queue), None)
        if request is None or self.running or self.awaited or self.queue.is_held:
            return
        if request.rank <= Rank.CALLER or not self._caller.caller_is_speaking:
            self.queue.remove(request)
            self._start(request)

    def settle(self, turn: UserTurn) -> None:
        turn.is_settled = True
        if self.running and self.running.request.turn is turn:
            self.running.apply(self.running.machine.settle())

    def interrupt(self) -> None:
        """Stop every stage at once, and keep only what was heard. Safe to repeat."""
        if self.running:
            self.running.apply(self.running.machine.interrupt(now()))

    def defer_ambient(self) -> None:
        """The caller speaks. Ambient talk that has not begun goes back to wait."""
        if self.running and self.running.request.rank > Rank.CALLER:
            self._put_back(self.running)

    def withdraw(self, turn: UserTurn) -> None:
        """The turn goes on or is discarded. Nothing of its answer has reached the client."""
        turn.drop()
        self._drop_draft(turn)
        if self.running and self.running.request.turn is turn:
            self._put_back(self.running)
        for request in [each for each in self.queue if each.turn is turn]:
            self.queue.remove(request)

    def hold(self) -> None:
        """Nobody is listening any more, so nothing further begins."""
        self.queue.is_held = True
        for request in self._rest():
            self.queue.add(request)
        if self.running:
            self._put_back(self.running)
        self.interrupt()
        if self._result_timer:
            self._result_timer.cancel()

    def clear(self, why: NamedError | None = None) -> None:
        """Drop all that is owed to the conversation so far."""
        for request in self.queue:
            self.queue.remove(request, why)
            self._drop_draft(request.turn)
        self._stop_awaiting()
        self._drop_next_line()
        self.interrupt()
        self._maker.stop_preparing()

    def close(self) -> None:
        self.hold()
        self.clear()
        self._maker.close(self._scene.characters.addressed)

    def _request(
        self, turn: UserTurn, heard: str, manner: Manner, caller: str | None
    ) -> ReplyRequest:
        policy = turn.character.policy
        # What was said while a result was open cannot act, or gold could be spent twice.
        may_act = not (self.awaited or turn.during_action)
        must_act = may_act and policy.acts == "always"
        trigger = Trigger(turn.entry(heard), may_act, must_act, caller=caller)
        return ReplyRequest(
            Rank.CALLER,
            turn.character,
            trigger,
            turn.ref,
            turn,
            manner,
            policy.interruptible,
            turn.continues,
            present=turn.present,
        )

    def _start(self, request: ReplyRequest) -> None:
        turn = request.turn
        if request.rank is not Rank.GREETING:
            self._channel.activity.talked_at = now()
        sender = self._drafts.get(turn) if turn else self._next_line
        manner = request.manner or self._caller.voice_of(request.character)
        wanted = (self._maker.context(request), manner)
        if sender and (sender.reply.context, sender.reply.asked_manner) == wanted:
            sender.request = request
            self._drafts = {key: each for key, each in self._drafts.items() if each is not sender}
            self._next_line = None if self._next_line is sender else self._next_line
        else:
            self._drop_draft(turn)
            sender = self._make(request, Ticket(self._channel.id))
        self._drop_next_line()
        self.running, self._latest = sender, sender.machine
        sender.apply(sender.machine.commit())
        if turn is None or turn.is_settled:
            sender.apply(sender.machine.settle())
        sender.reply.written.add_done_callback(lambda _: self._on_written(sender))

    def _on_written(self, sender: Sender) -> None:
        """The model is idle while the rest plays. It works as if all of that will be heard."""
        if sender is not self.running:
            return
        request, words = sender.request, sender.reply.written.result()
        said = sender.entry(words) or CharacterTurn(words)
        if request.trigger.talk and (following := line_after(request, self._scene)):
            heard = filter(None, [self._scene.overheard(said, request.character)])
            self._next_line = self._make(following, Ticket(self._channel.id), tuple(heard))
        elif sender.machine.is_speaking and not self._caller.caller_is_speaking:
            self._maker.prepare(request.character, playing=said)

    def _drop_next_line(self) -> None:
        draft, self._next_line = self._next_line, None
        if draft:
            draft.apply(draft.machine.withdraw())

    def _make(
        self, request: ReplyRequest, ticket: Ticket, coming: tuple[Entry, ...] = ()
    ) -> Sender:
        reply = self._maker.reply(request, ticket, coming)
        parts = (self._channel, self._dispatcher, self._story, self._scene, self._caller)
        return Sender(reply, request, *parts, self._carry_out)

    def _carry_out(self, sender: Sender, effect: machine.Effect) -> None:
        reply, request, outbox = sender.reply, sender.request, self._channel.outbox
        history = request.character.history
        match effect:
            case machine.Started():
                if not request.is_joined:
                    self._record_trigger(sender)
                    refused = reply.generator.plan.refused
                    self._dispatcher.note(request.character, sender.actions, refused)
                if request.turn:
                    self._caller.seal(request.turn)
                turn_id, name = (
                    request.turn.turn_id if request.turn else None,
                    request.character.name,
                )
                if reply.notice and reply.notice not in self._noticed:
                    self._noticed.add(reply.notice)
                    outbox.put(events.Notice(reply.notice))
                voice, fields = reply.manner.voice, reply.generator.fields
                outbox.put(events.ReplyStarted(reply.id, turn_id, name, voice, fields, request.ref))
            case machine.Acted(sent):
                self._dispatcher.send(sent, reply.id)
                call = ActionCall(sent.action, id=sent.id)
                self._scene.record(call, request.character, sender.present)
                if self.awaited:
                    self.await_result(sent)
            case machine.Refused(unsent):
                self._dispatcher.drop([unsent])
                if unsent.error:
                    outbox.put(events.Error.of(unsent.error, request.ref))
            case machine.Paused():
                outbox.put(events.ReplyPaused(reply.id))
            case machine.Resumed():
                outbox.put(events.ReplyResumed(reply.id))
            case machine.Withdrawn(remake):
                self._release(sender)
                if remake:
                    request.remakes += 1
                    if request.remakes > MAX_REMAKES:
                        request.trigger = replace(request.trigger, may_act=False, must_act=False)
                    self._start(request)
            case machine.Ended(status, heard):
                timings = (request.turn.timings if request.turn else {}) | reply.timings
                outbox.drop_audio()
                if not self.queue.is_held:  # or they follow the resume
                    self._dispatcher.drop(sender.machine.unsent)
                timings |= sender.timings
                # A beat is spoken once, so it counts unless a resume will bring it again.
                is_beat = bool(request.trigger.beat)
                is_told = not self.queue.is_held if is_beat else sender.is_whole(heard)
                if (line := sender.story_line) and is_told:
                    self._story.heard(line, sender.changes, request.character.name, reply.id)
                if self._is_traced:
                    outbox.put(sender.trace(timings))
                outbox.put(events.ReplyDone(reply.id, status, heard, timings))
                if self._memory:
                    self._memory.learn_name()
                if request.rank is not Rank.GREETING and not request.trigger.talk:
                    self._channel.activity.on_reply()
                latest = list(self.playbacks.items())[1 - KEPT_PLAYBACKS :]
                self.playbacks = dict([*latest, (reply.id, sender.machine.playback)])
                history.forget(reply.context.history[: reply.generator.speaker.forgotten])
                if (said := sender.entry(heard)) and not request.is_joined:
                    self._scene.record(said, request.character, sender.present)
                if status == "completed":
                    self._go_on_talking(request)
                self._release(sender)
                self.advance()
                if not (self.running or self.queue.is_held):
                    self.prepare(request.character)

    def _record_trigger(self, sender: Sender) -> None:
        request, reply, scene = sender.request, sender.reply, self._scene
        character, entry = request.character, request.trigger.entry
        present = sender.present if request.present is None else request.present
        present = () if request.trigger.is_private else present
        character.history.forget(request.replaces)
        if not request.trigger.beat:  # the caller is still talking to whoever they were
            scene.characters.give_floor(character, by_caller=False)
        if entry:
            entry = reply.generator.plan.recorded(entry)
            request.trigger = replace(request.trigger, entry=entry)  # it is found by identity
            scene.record(entry, character, present)
        if self._memory:
            acts = bool(reply.generator.plan.actions)
            for each in (character, *scene.others(character, present)):
                self._memory.keep_turn(each, reply.context, request.replaces, acts=acts)

    def _go_on_talking(self, request: ReplyRequest) -> None:
        talk, following = request.trigger.talk, line_after(request, self._scene)
        if following and not any(each.rank is Rank.CALLER for each in self.queue):
            self.queue.add(following)
        elif talk and talk.lines > 1 and not following:
            error = NamedError("character_absent", "Too few are left to go on talking.")
            self._channel.outbox.put(events.Error.of(error, request.ref))

    def _release(self, sender: Sender) -> None:
        sender.stop()
        if sender is self.running:
            self.running = None
            while self._notes:
                sender.request.character.history.add(self._notes.popleft())

    def _put_back(self, sender: Sender) -> None:
        if effects := sender.machine.withdraw():
            sender.apply(effects)
            self.queue.add(sender.request)

    def _drop_draft(self, turn: UserTurn | None) -> None:
        if turn and (draft := self._drafts.pop(turn, None)):
            draft.apply(draft.machine.withdraw())

    def _expire(self, sent: PendingAction) -> None:
        self._dispatcher.expire(sent)
        self._stop_awaiting()
        self._tell(sent, commands.ActionResult(id=sent.id, ok=False))

    def _tell(self, sent: PendingAction, outcome: commands.ActionResult) -> None:
        trigger = sent.trigger(outcome, self._caller.language_of(sent.character))
        self.request(ReplyRequest(Rank.OUTCOME, sent.character, trigger, outcome.ref))

    def _stop_awaiting(self) -> None:
        effects = self._latest.stop_awaiting()
        if self.running:
            self.running.apply(effects)
        if self._result_timer:
            self._result_timer.cancel()

"""Makes a reply from the conversation as it stands, and has the model read ahead for the next."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from agent.conversation.context import Context, Trigger
from agent.conversation.history import CallerTurn, Entry
from agent.replies.prefill import keep_head, prefill, prefill_speaker
from agent.replies.reply import Reply
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import now, speculate
from agent.stack import Stack
from sessions.conversation.characters import Character
from sessions.conversation.memory import PlayerMemory
from sessions.conversation.scene import Scene
from sessions.replying.requests import Caller, Rank, ReplyRequest

READ_AHEAD_S = 60  # so that partial transcripts, which say what to read, go first
MAX_LISTENERS = 3  # whose prompts are read ahead too. More would push each other out of the cache


class ReplyMaker:
    def __init__(
        self,
        stack: Stack,
        call_id: str,
        scene: Scene,
        memory: PlayerMemory | None,
        caller: Caller,
    ) -> None:
        self._stack, self._call_id = stack, call_id
        self._scene, self._memory, self._caller = scene, memory, caller
        self._prefill: asyncio.Task[None] | None = None

    def prepare(self, floor: Character, heard: str = "", playing: Entry | None = None) -> None:
        """`playing` is the floor's reply, which is in no history until it has been heard."""

        async def read_ahead() -> None:
            scene, stack = self._scene, self._stack
            character = await scene.called(heard, floor)
            context, ticket = self._next_turn(character, heard, playing)
            await prefill(stack, context, ticket)
            overheard = playing and scene.overheard(playing, floor)
            for each in () if heard else scene.others(floor, scene.last_present)[:MAX_LISTENERS]:
                await prefill_speaker(stack, *self._next_turn(each, "", overheard))

        self.stop_preparing()
        self._prefill = speculate(read_ahead())

    def stop_preparing(self) -> None:
        if self._prefill:
            self._prefill.cancel()

    def close(self, character: Character) -> None:
        """Has its head kept, since the call may have been too short or too busy to read it all."""
        stack, state = self._stack, character.head_state
        stack.llm.release(self._call_id)
        if state is not None and (stack.keeping is None or stack.keeping.done()):
            context, _ = self._next_turn(character, "", None)
            work = keep_head(stack, context.rules, state, context.language, context.cast)
            stack.keeping = speculate(work)

    def reply(self, request: ReplyRequest, ticket: Ticket, coming: tuple[Entry, ...]) -> Reply:
        """`coming` is what its character will have heard by then."""
        self.stop_preparing()
        character = request.character
        ticket.owner = self._owner(character)
        manner = request.manner or self._caller.voice_of(character)
        audio_out = None if character.policy.is_silent else self._caller.audio_out
        if request.trigger.talk:  # every caller's turn goes first
            ticket.priority = Priority.BACKGROUND
        context = self.context(request)
        context = replace(context, history=context.history + coming)
        read_after, reading = (request.turn and request.turn.reading) or (None, None)
        reading = reading if read_after == character.history.entries else None
        return Reply(self._stack, context, manner, audio_out, ticket, reading)

    def context(self, request: ReplyRequest) -> Context:
        character, language = request.character, self._caller.language_of(request.character)
        context = self._scene.context(character, request.trigger, language, request.replaces)
        return replace(context, memories=self._memory.reader(character) if self._memory else None)

    def _next_turn(
        self, character: Character, heard: str, coming: Entry | None
    ) -> tuple[Context, Ticket]:
        trigger = Trigger(CallerTurn(heard), may_act=True)
        context = self.context(ReplyRequest(Rank.CALLER, character, trigger))
        ticket = Ticket(self._owner(character), Priority.BACKGROUND, now() + READ_AHEAD_S)
        return replace(context, history=(*context.history, *filter(None, [coming]))), ticket

    def _owner(self, character: Character) -> str:
        """Each character has a prompt cache of its own."""
        return f"{self._call_id}/{character.name or ''}"

"""One conversation. It takes commands, and joins the caller's side to the characters'."""

from __future__ import annotations

import asyncio
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, assert_never

from agent.audio.adaptation import Manner
from agent.audio.canceller import Canceller
from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.files.library import LoadedAgent
from agent.characters.lines.script import fill, with_player
from agent.characters.rules.guard import Guard
from agent.characters.state.values import as_text
from agent.conversation.context import Trigger
from agent.errors import NamedError
from agent.runtime.tasks import TaskGroup, now
from agent.stack import Stack
from sessions.actions.dispatcher import Dispatcher
from sessions.conversation.channel import Channel
from sessions.conversation.characters import Character, Characters
from sessions.conversation.game_state import GameState
from sessions.conversation.memory import PlayerMemory
from sessions.conversation.scene import Scene
from sessions.conversation.story import Story
from sessions.conversation.user_turn import UserTurn
from sessions.listening.controller import ListeningController
from sessions.load import Activity
from sessions.permissions import Permissions
from sessions.persistence import export
from sessions.persistence.db.castings import CastingStore
from sessions.persistence.db.memories import MemoryStore
from sessions.persistence.snapshot import Snapshot
from sessions.protocol import commands, events
from sessions.protocol.outbox import Outbox
from sessions.replying.beats import Beats
from sessions.replying.game_events import happened
from sessions.replying.requests import Rank, ReplyRequest
from sessions.replying.scheduler import ReplyScheduler
from sessions.settings import Limits, TurnSettings
from sessions.speakers.cast import Cast
from sessions.speakers.enrolments import Enrolments
from sessions.speakers.people import People
from sessions.speakers.reply_voice import ReplyVoice
from sessions.speakers.tracker import Speaker

MAX_ECHOED_STATE_BYTES = 8_000
ENROLMENT_TIMEOUT_S = 30


@dataclass(frozen=True)
class Shared:
    """What every session of a server has in common."""

    stack: Stack
    people: People
    turns: TurnSettings
    limits: Limits
    memories: MemoryStore | None = None
    castings: CastingStore | None = None


@dataclass(frozen=True)
class Admission:
    resume_token: str
    permissions: Permissions
    saved: Snapshot | None = None  # of the call that is resumed
    speaker: Speaker | None = None  # if this process still remembers them
    memory: PlayerMemory | None = None
    notice: str | None = None
    cast: Cast = field(default_factory=Cast)


class Session:
    def __init__(
        self,
        shared: Shared,
        loaded: LoadedAgent,
        start: commands.Start,
        outbox: Outbox,
        admission: Admission,
    ) -> None:
        stack, saved = shared.stack, admission.saved
        self.id = saved.session_id if saved else f"session_{uuid.uuid4().hex}"
        self.resume_token = admission.resume_token
        self.outbox = outbox
        self.tasks = TaskGroup()
        self.activity = Activity(loaded.key)
        self.permissions = admission.permissions
        self.memory = admission.memory
        self._channel = Channel(self.id, outbox, self.tasks, self.activity)
        unsaved = {"state": None, "token": None, "resume": None}
        self.start = start.model_copy(update=unsaved | {"agent": loaded.name or start.agent})
        guard = Guard() if "secrets" in self.permissions.allowed else Guard.of(loaded.agent)
        state = saved.state if saved else loaded.agent.first_state
        if not saved and start.state is not None:
            guard.check(state, given := guard.completed(state, start.state))
            state = given
        self.game = GameState(state, shared.limits, guard, outbox)
        self.characters = Characters(loaded, start, stack, admission.cast.manners)
        self._scene = Scene(self.characters, self.game, stack.decider)
        self.dispatcher = Dispatcher(self.game, self.characters, self.memory, outbox, shared.turns)
        speaker = Speaker()
        if saved and saved.manner and saved.manner.voice in stack.library.voices:
            speaker = Speaker(manner=saved.manner, score=saved.score)
        speaker = admission.speaker or speaker
        self.voice = ReplyVoice(
            stack, shared.people, self.characters, outbox, self.id, speaker, consent=start.consent
        )
        self._voices = Enrolments(shared.people, self.voice, self.id)
        timeout_s = shared.turns.result_timeout_ms / 1000
        self.scheduler = ReplyScheduler(
            stack,
            self._channel,
            self.dispatcher,
            Story(self.characters, self.game, outbox),
            self._scene,
            self.memory,
            self,
            timeout_s,
            is_traced=start.trace,
        )
        beats = loaded.agent.all_beats
        self.beats = Beats(beats, self.game, self._scene, self.scheduler, self._channel)
        self.game.on_change = self.beats.check
        self._stack = stack
        self._importer = export.Importer()
        manual = start.turn_detection == "manual"
        self.listen(start.audio_in, start.audio_out, shared.turns, manual=manual)
        self._enrolments: list[asyncio.Task[None]] = []
        self.ready = events.Ready(
            session_id=self.id,
            resume_token=self.resume_token,
            resumed=False,
            audio_out=self.audio_out.model_dump() if self.audio_out else None,
            engines=stack.models,
            notices=[
                *stack.notices,
                *self.voice.notices,
                *admission.cast.notices,
                *filter(None, [loaded.notice, admission.notice]),
            ],
            agent=loaded.name,
            characters=self.characters.names,
            name=self.characters.own_name,
            scene=self.characters.is_scene,
            state=self.echoed_state,
            missed=0,
            player_name=self._player_name(self.characters.addressed),
            grants=self.permissions.allowed,
            resume_window_s=shared.limits.resume_window_s,
        )

    def listen(
        self,
        audio_in: InputFormat,
        audio_out: OutputFormat | None,
        turns: TurnSettings,
        *,
        manual: bool,
    ) -> None:
        self.audio_in, self.audio_out, self.turns = audio_in, audio_out, turns
        self.dispatcher.waits.turns = turns
        echo, noise = self.start.echo_cancellation, self.start.noise_suppression
        canceller = Canceller(echo=echo, noise=noise) if echo or noise else None
        self.caller = ListeningController(
            self._stack,
            turns,
            self._channel,
            self.game,
            (audio_in, audio_out),
            self._scene,
            self.voice,
            self.scheduler,
            manual=manual,
            canceller=canceller,
        )

    @property
    def echoed_state(self) -> dict[str, Any] | None:
        state = self.game.state
        return state if len(as_text(state).encode()) <= MAX_ECHOED_STATE_BYTES else None

    @property
    def is_busy(self) -> bool:
        return self.caller_is_speaking or self.scheduler.is_replying

    @property
    def caller_is_speaking(self) -> bool:
        return self.caller.is_speaking

    def language_of(self, character: Character) -> str:
        return character.language or self.caller.language

    def voice_of(self, character: Character) -> Manner:
        return self.voice.current(character, self.language_of(character))

    def seal(self, turn: UserTurn) -> None:
        self.caller.finish(turn)

    def expect_echo(self, audio: bytes) -> None:
        self.caller.expect_echo(audio)

    async def handle(self, command: commands.Command) -> None:
        """Carry out one command, in order with the audio. Raises `NamedError` to refuse it."""
        await self.caller.wait_for_room()
        if isinstance(command, commands.Text | commands.Commit | commands.Ping):
            await self.beats.checked()  # one that is due goes first
        match command:
            case commands.Audio():
                await self.caller.hear(command.data)
            case commands.Commit():
                await self.caller.commit(command.ref)
            case commands.Discard():
                await self.caller.discard()
            case commands.Text():
                self.caller.typed(command.text, command.ref)
            case commands.SetState():
                self.game.set(command.state, command.version)
            case commands.PatchState():
                self.game.patch(command.patch, command.version)
            case commands.GameEvent():
                await happened(command, self._scene, self.scheduler, self.memory)
            case commands.SelectCharacter():
                self.address(self.characters.named(command.character), command.ref)
                self.characters.is_selected = True
            case commands.ActionResult():
                await self.scheduler.resolve(command)
            case commands.Playback():
                sender = self.scheduler.running
                if sender and sender.reply.id == command.reply_id:
                    sender.machine.playback.report(command.ms, now())
            case commands.Cancel():
                self.scheduler.interrupt()
            case commands.Export():
                await self._export(command.ref)
            case commands.Import():
                await self._import(command)
            case commands.Enroll():
                self.permissions.check("enroll")
                if not command.consent:
                    raise NamedError("consent_required", "voice.enroll needs consent: true.")
                self._enrolments = [task for task in self._enrolments if not task.done()]
                self._voices.check_room(len(self._enrolments))
                self._enrolments.append(self.tasks.spawn(self._enrol(command)))
            case commands.Forget():
                owner, may_delete_any = self._owner, "voices" in self.permissions.allowed
                forgotten = await self._voices.forget(owner, unowned_too=may_delete_any)
                self.outbox.put(events.VoiceForgotten(forgotten, command.ref))
            case commands.Update():
                await self._update(command)
            case commands.Ping():
                self.outbox.put(events.Pong(command.ref, self.is_busy))
            case commands.Start():
                raise NamedError("already_started", "This socket already has a session.")
            case commands.End():
                self.close()
            case _:
                assert_never(command)

    async def wind_down(self, transcripts_s: float) -> None:
        """The connection is gone. Enrolments finish, and for a resume, so do ended turns."""
        self.scheduler.hold()
        self.caller.stop_listening()
        if self.memory:
            await self.memory.settled()
        if self._enrolments:
            await asyncio.wait(self._enrolments, timeout=ENROLMENT_TIMEOUT_S)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.caller.wait_for_transcripts(), transcripts_s)

    def close(self) -> None:
        self.scheduler.close()
        self.caller.close()
        self.voice.close()
        self.tasks.close()

    @property
    def _owner(self) -> str | None:
        return self.permissions.owner(self.start.player)

    async def _update(self, wanted: commands.Update) -> None:
        """The voice is that of whoever is first, as at the start. A running reply keeps its own."""
        own, consent = self.characters.named(None), wanted.consent or self.start.consent
        if wanted.voice:
            asked = None if wanted.voice == commands.DEFAULT_VOICE else wanted.voice
            voice, cast = (asked, None) if asked else self.characters.own_voice
            self.voice.allow(voice, consent=consent)
            self.start = self.start.model_copy(update={"voice": asked, "consent": consent})
            own.voice, own.cast = voice, cast
        if wanted.turn_detection not in (None, self.start.turn_detection):
            await self.caller.set_manual(wanted.turn_detection == "manual")
            self.start = self.start.model_copy(update={"turn_detection": wanted.turn_detection})
        self.outbox.put(events.Updated(own.voice, self.start.turn_detection, wanted.ref))

    async def _enrol(self, command: commands.Enroll) -> None:
        await self.caller.wait_for_transcripts()
        try:
            self.outbox.put(await self._voices.enrol(command.name, self._owner))
        except NamedError as error:
            self.outbox.put(events.Error.of(error, command.ref))

    async def _export(self, ref: commands.Ref | None) -> None:
        conversation = self.characters.saved(self.scheduler.unwritten)
        if self.memory:
            conversation = conversation.model_copy(update={"memories": await self.memory.saved()})
        parts = await asyncio.to_thread(export.export, conversation)
        for number, data in enumerate(parts, 1):
            self.outbox.put(events.Exported(data, number, len(parts), ref))

    async def _import(self, command: commands.Import) -> None:
        if conversation := await asyncio.to_thread(self._importer.feed, command.data):
            message = "A save file replaced the conversation before this was answered."
            self.scheduler.clear(NamedError("conversation_replaced", message))
            self.dispatcher.forget()
            self.characters.load(conversation)
            if self.memory:
                await self.memory.restore(conversation.memories)
            self.beats.check()
            self.scheduler.prepare(self.characters.addressed)
            self.outbox.put(events.Imported(command.ref))

    def address(self, character: Character, ref: commands.Ref | None = None) -> None:
        self.characters.addressed = character
        definition, name = character.rules.character, self._player_name(character)
        greeting = with_player(definition.greeting or "", name, aloud=True)
        if name and definition.returning_greeting:
            greeting = fill(definition.returning_greeting, {"name": name})
        if greeting and not character.greeted:
            character.greeted = True
            self.scheduler.request(
                ReplyRequest(Rank.GREETING, character, Trigger(line=greeting), ref)
            )
        else:
            self.scheduler.prepare(character)
        self.beats.check()

    def _player_name(self, character: Character) -> str | None:
        remembers = character.rules.character.memory
        return self.memory.names.get(character.name or "") if self.memory and remembers else None

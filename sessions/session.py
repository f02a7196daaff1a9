"""One conversation. It takes commands, and joins the caller's side to the characters'."""

from __future__ import annotations

import asyncio
import uuid
from dataclasses import dataclass
from typing import assert_never

from agent.audio.adaptation import Manner
from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.library import LoadedAgent
from agent.characters.state import as_text
from agent.deciding.context import Heard, Occasion
from agent.errors import NamedError
from agent.replies.stack import Stack
from agent.runtime.tasks import now
from sessions.conversation.characters import Character, Characters
from sessions.conversation.game_state import GameState
from sessions.listening.controller import ListeningController
from sessions.listening.user_turn import UserTurn
from sessions.permissions import Permissions
from sessions.persistence import export
from sessions.persistence.snapshot import Snapshot
from sessions.protocol import commands, events
from sessions.protocol.outbox import Outbox
from sessions.replying.requests import Rank, ReplyRequest
from sessions.replying.scheduler import Scheduler
from sessions.resume import restore
from sessions.settings import Limits, TurnSettings
from sessions.speakers.directory import People
from sessions.speakers.reply_voice import ReplyVoice
from sessions.speakers.tracker import Speaker

MAX_ECHOED_STATE_BYTES = 8_000


@dataclass(frozen=True)
class Shared:
    """What every session of a server has in common."""

    stack: Stack
    people: People
    turns: TurnSettings
    limits: Limits


@dataclass(frozen=True)
class Admission:
    resume_token: str
    permissions: Permissions
    saved: Snapshot | None = None  # of the call that is resumed
    speaker: Speaker | None = None  # if this process still remembers them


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
        self.permissions = admission.permissions
        unsaved = {"state": None, "token": None, "resume": None}
        self.start = start.model_copy(update=unsaved | {"agent": loaded.name or start.agent})
        state = saved.state if saved else loaded.agent.first_state
        self.game = GameState(state if start.state is None else start.state, shared.limits)
        self.cast = Characters(loaded.agent, start, stack)
        speaker = Speaker()
        if saved and saved.manner and saved.manner.voice in stack.library.voices:
            speaker = Speaker(manner=saved.manner, score=saved.score)
        speaker = admission.speaker or speaker
        self.voice = ReplyVoice(
            stack, shared.people, self.cast, outbox, self.id, speaker, consent=start.consent
        )
        self.scheduler = Scheduler(stack, self, shared.turns.result_timeout_ms / 1000)
        self._stack = stack
        self._importer = export.Importer()
        manual = start.turn_detection == "manual"
        self.listen(start.audio_in, start.audio_out, shared.turns, manual=manual)
        if saved:
            restore(self, saved, start, self._ready(stack, loaded))
        else:
            outbox.put(self._ready(stack, loaded))
        self._address(self.cast.addressed)

    def listen(
        self,
        audio_in: InputFormat,
        audio_out: OutputFormat | None,
        turns: TurnSettings,
        *,
        manual: bool,
    ) -> None:
        self.audio_in, self.audio_out = audio_in, audio_out
        self.caller = ListeningController(
            self._stack, turns, self, self.cast, self.voice, self.scheduler, manual=manual
        )

    @property
    def is_busy(self) -> bool:
        return self.caller_has_floor or self.scheduler.is_replying

    @property
    def caller_has_floor(self) -> bool:
        return self.caller.has_floor

    def language_of(self, character: Character) -> str:
        return character.language or self.caller.language

    def voice_of(self, character: Character) -> Manner:
        return self.voice.current(character, self.language_of(character))

    def answer_begins(self, turn: UserTurn) -> None:
        self.caller.finish(turn)

    def plays(self, audio: bytes) -> None:
        self.caller.expect_echo(audio)

    async def handle(self, command: commands.Command) -> None:
        """Carry out one command, in order with the audio. Raises `NamedError` to refuse it."""
        await self.caller.wait_for_room()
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
                self._happened(command)
            case commands.SelectCharacter():
                self._address(self.cast.named(command.character), command.ref)
            case commands.ActionResult():
                self.scheduler.resolve(command)
            case commands.Playback():
                delivery = self.scheduler.delivery
                if delivery and delivery.reply.id == command.reply_id:
                    delivery.playout.report(command.ms, now())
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
                await self.caller.wait_for_transcripts()
                self.outbox.put(await self.voice.enrol(command.name))
            case commands.Ping():
                self.outbox.put(events.Pong(command.ref))
            case commands.Start():
                raise NamedError("already_started", "This socket already has a session.")
            case commands.End():
                self.close()
            case _:
                assert_never(command)

    async def wind_down(self) -> None:
        """The connection is gone. Turns that had ended are still transcribed, for a resume."""
        self.scheduler.hold()
        self.caller.stop_listening()
        await self.caller.wait_for_transcripts()

    def close(self) -> None:
        self.scheduler.close()
        self.caller.close()
        self.voice.close()

    def _ready(self, stack: Stack, loaded: LoadedAgent) -> events.Ready:
        state = self.game.state
        return events.Ready(
            session_id=self.id,
            resume_token=self.resume_token,
            resumed=False,
            audio_out=self.audio_out.model_dump() if self.audio_out else None,
            engines=stack.models,
            notices=[*stack.notices, *self.voice.notices, *filter(None, [loaded.notice])],
            agent=loaded.name,
            characters=self.cast.names,
            state=state if len(as_text(state).encode()) <= MAX_ECHOED_STATE_BYTES else None,
            missed=0,
        )

    async def _export(self, ref: commands.Ref | None) -> None:
        conversation = self.cast.saved(self.scheduler.unwritten)
        parts = await asyncio.to_thread(export.export, conversation)
        for number, data in enumerate(parts, 1):
            self.outbox.put(events.Exported(data, number, len(parts), ref))

    async def _import(self, command: commands.Import) -> None:
        if conversation := await asyncio.to_thread(self._importer.feed, command.data):
            self.scheduler.interrupt()
            self.cast.restore(conversation)
            self.scheduler.prepare(self.cast.addressed)
            self.outbox.put(events.Imported(command.ref))

    def _address(self, character: Character, ref: commands.Ref | None = None) -> None:
        self.cast.addressed = character
        greeting = character.rules.character.greeting
        if greeting and not character.greeted:
            character.greeted = True
            self.scheduler.cue(
                ReplyRequest(Rank.GREETING, character, Occasion("", line=greeting), ref)
            )
        else:
            self.scheduler.prepare(character)

    def _happened(self, event: commands.GameEvent) -> None:
        name = event.character
        character = self.cast.addressed if name is None else self.cast.named(name)
        note = f"({event.text})"
        if event.mode == "remember":
            self.scheduler.remember(character, Heard(note))
            return
        occasion = (
            Occasion(note, may_act=True) if event.mode == "react" else Occasion("", line=event.text)
        )
        self.scheduler.cue(
            ReplyRequest(
                Rank.AMBIENT,
                character,
                occasion,
                event.ref,
                interruptible=event.interruptible,
                expires_at=now() + event.expires_ms / 1000,
            )
        )

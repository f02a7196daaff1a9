"""One conversation. It takes commands, and joins the caller's side to the characters'."""

from __future__ import annotations

import asyncio
import uuid
from dataclasses import dataclass
from typing import assert_never

from agent.adaptation import Manner
from agent.audio import InputFormat, OutputFormat
from agent.errors import NamedError
from agent.roster import Listing
from agent.situation import Heard, Occasion
from agent.stack import Stack
from agent.state import as_text
from agent.tasks import now
from sessions import commands, events, save_file
from sessions.caller import CallerSide
from sessions.cast import Cast, Character
from sessions.cue import Cue, Rank
from sessions.game import Game
from sessions.outbox import Outbox
from sessions.people import People
from sessions.permit import Permit
from sessions.responder import Responder
from sessions.saving import restore
from sessions.settings import Limits, TurnSettings
from sessions.snapshot import Snapshot
from sessions.speaker import Speaker
from sessions.take import Take
from sessions.voice import ReplyVoice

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
    permit: Permit
    saved: Snapshot | None = None  # of the call that is resumed
    speaker: Speaker | None = None  # if this process still remembers them


class Session:
    def __init__(
        self,
        shared: Shared,
        listing: Listing,
        start: commands.Start,
        outbox: Outbox,
        admission: Admission,
    ) -> None:
        stack, saved = shared.stack, admission.saved
        self.id = saved.session_id if saved else f"session_{uuid.uuid4().hex}"
        self.resume_token = admission.resume_token
        self.outbox = outbox
        self.permit = admission.permit
        unsaved = {"state": None, "token": None, "resume": None}
        self.start = start.model_copy(update=unsaved | {"agent": listing.name or start.agent})
        state = saved.state if saved else listing.agent.first_state
        self.game = Game(state if start.state is None else start.state, shared.limits)
        self.cast = Cast(listing.agent, start, stack)
        speaker = Speaker()
        if saved and saved.manner and saved.manner.voice in stack.library.voices:
            speaker = Speaker(manner=saved.manner, score=saved.score)
        speaker = admission.speaker or speaker
        self.voice = ReplyVoice(
            stack, shared.people, self.cast, outbox, self.id, speaker, consent=start.consent
        )
        self.responder = Responder(stack, self, shared.turns.result_timeout_ms / 1000)
        self._stack = stack
        self._importer = save_file.Importer()
        manual = start.turn_detection == "manual"
        self.listen(start.audio_in, start.audio_out, shared.turns, manual=manual)
        if saved:
            restore(self, saved, start, self._ready(stack, listing))
        else:
            outbox.put(self._ready(stack, listing))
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
        self.caller = CallerSide(
            self._stack, turns, self, self.cast, self.voice, self.responder, manual=manual
        )

    @property
    def is_busy(self) -> bool:
        return self.caller_has_floor or self.responder.is_replying

    @property
    def caller_has_floor(self) -> bool:
        return self.caller.has_floor

    def language_of(self, character: Character) -> str:
        return character.language or self.caller.language

    def voice_of(self, character: Character) -> Manner:
        return self.voice.current(character, self.language_of(character))

    def answer_begins(self, take: Take) -> None:
        self.caller.finish(take)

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
                self.responder.resolve(command)
            case commands.Playback():
                delivery = self.responder.delivery
                if delivery and delivery.reply.id == command.reply_id:
                    delivery.playout.report(command.ms, now())
            case commands.Cancel():
                self.responder.interrupt()
            case commands.Export():
                await self._export(command.ref)
            case commands.Import():
                await self._import(command)
            case commands.Enroll():
                self.permit.check("enroll")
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
        self.responder.hold()
        self.caller.stop_listening()
        await self.caller.wait_for_transcripts()

    def close(self) -> None:
        self.responder.close()
        self.caller.close()
        self.voice.close()

    def _ready(self, stack: Stack, listing: Listing) -> events.Ready:
        state = self.game.state
        return events.Ready(
            session_id=self.id,
            resume_token=self.resume_token,
            resumed=False,
            audio_out=self.audio_out.model_dump() if self.audio_out else None,
            engines=stack.models,
            notices=[*stack.notices, *self.voice.notices, *filter(None, [listing.notice])],
            agent=listing.name,
            characters=self.cast.names,
            state=state if len(as_text(state).encode()) <= MAX_ECHOED_STATE_BYTES else None,
            missed=0,
        )

    async def _export(self, ref: commands.Ref | None) -> None:
        conversation = self.cast.saved(self.responder.unwritten)
        parts = await asyncio.to_thread(save_file.export, conversation)
        for number, data in enumerate(parts, 1):
            self.outbox.put(events.Exported(data, number, len(parts), ref))

    async def _import(self, command: commands.Import) -> None:
        if conversation := await asyncio.to_thread(self._importer.feed, command.data):
            self.responder.interrupt()
            self.cast.restore(conversation)
            self.responder.prepare(self.cast.addressed)
            self.outbox.put(events.Imported(command.ref))

    def _address(self, character: Character, ref: commands.Ref | None = None) -> None:
        self.cast.addressed = character
        greeting = character.rules.character.greeting
        if greeting and not character.greeted:
            character.greeted = True
            self.responder.cue(Cue(Rank.GREETING, character, Occasion("", line=greeting), ref))
        else:
            self.responder.prepare(character)

    def _happened(self, event: commands.GameEvent) -> None:
        name = event.character
        character = self.cast.addressed if name is None else self.cast.named(name)
        note = f"({event.text})"
        if event.mode == "remember":
            self.responder.remember(character, Heard(note))
            return
        occasion = (
            Occasion(note, may_act=True) if event.mode == "react" else Occasion("", line=event.text)
        )
        self.responder.cue(
            Cue(
                Rank.AMBIENT,
                character,
                occasion,
                event.ref,
                interruptible=event.interruptible,
                expires_at=now() + event.expires_ms / 1000,
            )
        )

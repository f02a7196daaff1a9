"""A session for a client that keeps the conversation itself, and may decide when to answer."""

from __future__ import annotations

from dataclasses import replace

from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.files.definition import CharacterDefinition
from agent.characters.rules.moves import Rules
from agent.conversation.context import Trigger
from agent.conversation.history import CharacterTurn, Entry, Input
from sessions.conversation.characters import Policy
from sessions.replying.requests import Rank, ReplyRequest
from sessions.session import Session
from sessions.settings import TurnSettings


class ClientControl:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._character = session.characters.addressed
        self._scheduler = session.scheduler

    @property
    def is_replying(self) -> bool:
        return self._scheduler.is_replying

    def redefine(self, definition: CharacterDefinition, voice: str, policy: Policy) -> None:
        """From the next reply on. The history stays."""
        self._character.redefine(definition)
        self._character.voice, self._character.policy = voice, policy
        self._scheduler.prepare(self._character)

    async def listen_anew(
        self, audio_in: InputFormat, audio_out: OutputFormat, turns: TurnSettings, *, manual: bool
    ) -> None:
        """A turn that is still open is dropped, and the input clock starts again."""
        await self.settle()
        self._session.caller.close()
        self._session.listen(audio_in, audio_out, turns, manual=manual)

    def add(self, entry: Entry, after: str | None) -> None:
        """At the end, or after the entry with that id; the empty id is the start."""
        if after is None:
            self._scheduler.remember(self._character, entry)
        else:
            self._character.history.insert(entry, after)

    def remove(self, entry_id: str) -> None:
        self._character.history.replace(entry_id, None)

    def truncate(self, reply_id: str, ms: float) -> str:
        """Keeps of a reply what was heard by then, and returns it."""
        if self._scheduler.running and self._scheduler.running.reply.id == reply_id:
            self._scheduler.interrupt()
        entry, history = self._character.history.find(reply_id), self._character.history
        if not isinstance(entry, CharacterTurn):
            return ""
        if playback := self._scheduler.playbacks.get(reply_id):
            entry = replace(entry, speech=playback.text_until(ms))
            history.replace(reply_id, entry if entry.speech else None)
        return entry.speech

    async def settle(self) -> None:
        """Until the committed turns are in the history."""
        await self._session.caller.wait_for_transcripts()

    def respond(self, definition: CharacterDefinition, policy: Policy) -> None:
        """Answer what came last, under rules that hold for this reply only."""
        character = replace(self._character, policy=policy)
        if definition != character.rules.character:
            character.rules = Rules(definition)
        last = character.history.entries[-1:]
        heard = last[0] if last and isinstance(last[0], Input) else None
        trigger = Trigger(heard, may_act=policy.acts != "never", must_act=policy.acts == "always")
        request = ReplyRequest(Rank.CALLER, character, trigger, interruptible=policy.interruptible)
        request.replaces = last if heard else ()
        self._scheduler.request(request)

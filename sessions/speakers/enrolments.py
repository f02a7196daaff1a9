"""The voices that one call enrols and forgets."""

from __future__ import annotations

from dataclasses import replace

from agent.errors import NamedError, named
from agent.runtime.scheduler import Priority, Ticket
from agent.voices.recordings import is_clipped
from sessions.protocol.events import VoiceEnrolled
from sessions.speakers.people import People
from sessions.speakers.reply_voice import ReplyVoice

MAX_ENROLMENTS = 8  # in one call


class Enrolments:
    def __init__(self, people: People, voice: ReplyVoice, session_id: str) -> None:
        self._people, self._voice = people, voice
        self._session_id = session_id
        self._count = 0

    def check_room(self, running: int) -> None:
        if self._count + running >= MAX_ENROLMENTS:
            raise NamedError("too_many_voices", f"A call may enrol {MAX_ENROLMENTS} voices.")

    async def enrol(self, name: str, owner: str | None) -> VoiceEnrolled:
        voice, ticket = self._voice, Ticket(self._session_id, Priority.BACKGROUND)
        number, heard = voice.speaker.number, voice.speaker.recordings
        try:
            await self._people.refresh()
            known = set(self._people.directory.people)
            unclipped = [each for each in heard if not is_clipped(each.samples)]
            person = await self._people.enrol(name, unclipped or heard, ticket, owner)
        except Exception as error:
            raise named(error, "speaker embedder") from None
        self._count += 1
        if voice.speaker.number == number:  # or someone else has spoken meanwhile
            voice.speaker = replace(voice.speaker, person=person)
        return VoiceEnrolled(person.id, name, person.id not in known)

    async def forget(self, owner: str | None, *, unowned_too: bool) -> list[str]:
        """What the owner enrolled, and perhaps the ownerless copies of whoever is recognised."""
        people, speaker = await self._people.owned_by(owner), self._voice.speaker
        if unowned_too and speaker.person and (heard := speaker.voiceprint):
            copies = self._people.directory.same_as(heard.vector, speaker.person.name, None)
            people += [each for each in copies if each.owner is None]
        await self._people.forget(*(ids := [each.id for each in people]))
        return ids

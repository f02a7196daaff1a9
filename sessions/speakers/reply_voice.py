"""The voice that a session answers in: the one asked for, or one like the caller's."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace

from agent.audio.adaptation import Manner
from agent.audio.pcm import Samples
from agent.characters.files.definition import CALLERS_OWN
from agent.engines.base import CloningSynthesizer, Reference
from agent.errors import NamedError, named
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from agent.voices.recordings import Recording, reference_from
from agent.voices.voiceprint import PrintMaker, Voiceprint
from sessions.conversation.characters import Character, Characters
from sessions.conversation.user_turn import UserTurn
from sessions.protocol.events import Error, VoiceMatched
from sessions.protocol.outbox import Outbox
from sessions.speakers.people import People
from sessions.speakers.tracker import Speaker


@dataclass(frozen=True, eq=False)
class Choice:
    manner: Manner
    speaker: Speaker
    clone_of: Reference | None = None  # to be cloned, if this choice is adopted
    failure: NamedError | None = None  # why nothing was learned of the caller

    @property
    def caller(self) -> str | None:
        return self.speaker.person.name if self.speaker.person else None


class ReplyVoice:
    def __init__(
        self,
        stack: Stack,
        people: People,
        characters: Characters,
        outbox: Outbox,
        owner: str,
        speaker: Speaker,
        *,
        consent: bool,
    ) -> None:
        self.notices: list[str] = []
        self.speaker = speaker
        self._cloner: CloningSynthesizer | None = None
        self._stack = stack
        if any(character.voice == "clone" for character in characters.members.values()):
            self.allow("clone", consent=consent)
        self._people = people
        self._outbox = outbox
        self._ticket = Ticket(owner)
        self._print = PrintMaker(stack.embedder, self._ticket)
        # The last turn, which may reopen, and what was known before it.
        self._before = ("", self.speaker)
        self._chosen: tuple[object, Choice] | None = None  # the last, and what it was made from
        self._clone: str | None = None
        self._announced: VoiceMatched | None = None
        people.watchers.add(self._forget_the_deleted)
        self._forget_the_deleted()

    def allow(self, voice: str, *, consent: bool) -> None:
        """Raises `NamedError` for a voice that this call cannot have."""
        tts = self._stack.tts
        if voice not in CALLERS_OWN:
            self._stack.library.check(voice)
        elif voice == "clone" and not consent:
            raise NamedError("consent_required", "The voice 'clone' needs consent: true.")
        elif voice == "clone" and isinstance(tts, CloningSynthesizer):
            self._cloner = tts
        elif voice == "clone" and not self.notices:
            self.notices.append(f"{tts.model} cannot clone, so the voice is matched.")

    def open_turn(self) -> None:
        self._print = PrintMaker(self._stack.embedder, self._ticket)

    def hear(self, speech: Samples) -> None:
        self._print.hear(speech)

    def so_far(self) -> asyncio.Task[Voiceprint] | None:
        return self._print.so_far()

    def current(self, character: Character, language: str) -> Manner:
        return self._manner(character, language, self.speaker)

    async def choose(self, turn: UserTurn, text: str, language: str) -> Choice:
        """As if this turn were final. It changes nothing, so a draft may ask."""
        turn_id, before = self._before
        speaker = before if turn.turn_id == turn_id else self.speaker
        basis = (turn, text, speaker, self._people.directory, turn.character.voice)
        if self._chosen is None or self._chosen[0] != basis:
            self._chosen = (basis, await self._choose(turn, text, language, speaker))
        return self._chosen[1]

    async def _choose(self, turn: UserTurn, text: str, language: str, speaker: Speaker) -> Choice:
        reference, failure = None, None
        try:
            if turn.voiceprint and turn.audio is not None:
                heard = await asyncio.shield(turn.voiceprint)
                speaker = speaker.after(heard, Recording(turn.audio, text), self._people.directory)
            speaker = speaker.matched(self._stack, language)
            reference = await self._reference(speaker)
        except Exception as error:
            failure = named(error, "speaker embedder")
        return Choice(self._manner(turn.character, language, speaker), speaker, reference, failure)

    def adopt(self, turn: UserTurn, choice: Choice) -> Manner:
        self._chosen = None
        if choice.failure:
            self._outbox.put(Error.of(choice.failure))
        if turn.turn_id != self._before[0]:
            self._before = (turn.turn_id, self.speaker)
        if choice.speaker.number != self.speaker.number:
            self._drop_clone()
        self.speaker, manner = choice.speaker, choice.manner
        self._forget_the_deleted()
        if self._cloner and choice.clone_of and self.speaker is choice.speaker:
            self._clone = self._clone or self._cloner.add_voice(choice.clone_of)
        if cloned := bool(turn.character.voice == "clone" and self._clone):
            manner = Manner(str(self._clone))
        is_wanted = turn.character.voice in CALLERS_OWN or choice.caller
        if self.speaker.manner and (is_wanted or self._announced):
            voice = manner.voice if cloned else self.speaker.manner.voice
            matched = VoiceMatched(voice, self.speaker.score, choice.caller, cloned)
            if matched != self._announced:
                self._announced = matched
                self._outbox.put(matched)
        return manner

    def close(self) -> None:
        self._people.watchers.discard(self._forget_the_deleted)
        self._print.close()
        self._drop_clone()
        # At once, rather than when the garbage collector gets to the session.
        self.speaker, self._chosen = Speaker(), None
        self._before = ("", self.speaker)
        self.open_turn()

    def _manner(self, character: Character, language: str, speaker: Speaker) -> Manner:
        if character.voice not in CALLERS_OWN:
            return character.cast or Manner(character.voice)
        if character.voice == "clone" and self._clone and speaker.number == self.speaker.number:
            return Manner(self._clone)
        return speaker.manner or Manner(self._stack.library.speaking(language)[0])

    async def _reference(self, speaker: Speaker) -> Reference | None:
        if not self._cloner or (self._clone and speaker.number == self.speaker.number):
            return None
        enrolled = speaker.person and await self._people.reference(speaker.person)
        # The call's consent is that of whoever spoke first, not of whoever took the microphone.
        return enrolled or (reference_from(speaker.recordings) if speaker.is_first else None)

    def _forget_the_deleted(self) -> None:
        if self.speaker.person and self.speaker.person.id not in self._people.directory.people:
            self.speaker = replace(self.speaker, person=None, recordings=())
            self._before = ("", self.speaker)
            self._drop_clone()

    def _drop_clone(self) -> None:
        if self._cloner and self._clone:
            self._cloner.forget_voice(self._clone)
        self._clone = None

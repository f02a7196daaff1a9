"""What a call knows of whoever holds the microphone. Each turn makes a new value from the last."""

from __future__ import annotations

from dataclasses import dataclass, replace

from agent.audio.adaptation import Manner, adapt
from agent.audio.pcm import Samples
from agent.engines.base import AdaptingSynthesizer
from agent.stack import Stack
from agent.voices.recordings import MAX_REFERENCE_S, Recording, best_of
from agent.voices.voiceprint import Voiceprint
from sessions.persistence.db.voices import Person
from sessions.speakers.directory import Directory

MIN_TURN_S = 1  # of speech: less says too little of a voice to move the match, or to be named by
MIN_CHANGE_S = 1.5
SHORT_TURN_S = 3  # below this a person differs more from themselves
SHORT_TURN_LEEWAY = 0.1  # of the threshold
READAPT_GROWTH = 1.4  # the voice is adapted again once the speech heard has grown by this much


@dataclass(frozen=True, eq=False)
class Speaker:
    number: int = 0  # rises when someone else takes over
    voiceprint: Voiceprint | None = None
    recordings: tuple[Recording, ...] = ()
    person: Person | None = None
    usual_pitches: Samples | None = None  # from their enrolment
    manner: Manner | None = None
    score: float = 0
    adapted_at_s: float = 0
    first_vector: Samples | None = None  # of the call's first speaker, once another has come
    is_first: bool = True

    def after(self, heard: Voiceprint, turn: Recording, directory: Directory) -> Speaker:
        """With one more turn that had words in it."""
        heard = replace(heard, traits=heard.traits.saying(turn.text))
        known = self.voiceprint
        if (
            heard.seconds < MIN_TURN_S
        ):  # a first guess at most, and never in place of a resumed voice
            return self if known or self.manner else replace(self, voiceprint=heard)
        speaker = self
        if known is None or known.seconds < MIN_TURN_S:
            speaker = replace(self, adapted_at_s=0)
        elif self._is_someone_else(known, heard, directory):
            first = known.vector if self.is_first else self.first_vector
            assert directory.scale and first is not None
            is_back = directory.scale.cosine(first, heard.vector) >= directory.scale.same_person
            speaker = Speaker(self.number + 1, first_vector=first, is_first=is_back)
        else:
            heard = known + heard
        kept = best_of([*speaker.recordings, turn], MAX_REFERENCE_S)
        person = directory.identify(heard.vector)
        pitches = directory.profiles[person.id].pitches if person else None
        return replace(
            speaker, voiceprint=heard, recordings=kept, person=person, usual_pitches=pitches
        )

    def matched(self, stack: Stack, language: str) -> Speaker:
        """With the library voice that suits them, which changes only for a clearly better one."""
        if (heard := self.voiceprint) is None:
            return self
        if self.person and self.usual_pitches is not None:
            pitches = heard.traits.pitches + self.usual_pitches
            heard = replace(heard, traits=replace(heard.traits, pitches=pitches))
        is_guess = self.manner is None or 0 < self.adapted_at_s < MIN_TURN_S
        current = None if is_guess or not self.manner else self.manner.voice
        voice, score = stack.library.nearest(heard, language, current)
        if voice == current and heard.seconds < READAPT_GROWTH * self.adapted_at_s:
            return replace(self, score=score)
        adaptation = None
        if isinstance(stack.tts, AdaptingSynthesizer):
            adaptation = adapt(stack.library.measures[voice].traits, heard.traits)
        manner = Manner(voice, adaptation)
        return replace(self, manner=manner, score=score, adapted_at_s=heard.seconds)

    def _is_someone_else(self, known: Voiceprint, heard: Voiceprint, directory: Directory) -> bool:
        if directory.scale is None or heard.seconds < MIN_CHANGE_S:
            return False
        person = directory.identify(heard.vector)
        if person and self.person:
            return person.name != self.person.name
        is_short = min(known.seconds, heard.seconds) < SHORT_TURN_S
        threshold = directory.scale.new_person * (1 - SHORT_TURN_LEEWAY * is_short)
        return directory.scale.cosine(known.vector, heard.vector) < threshold

"""Which of the synthesiser's voices sounds most like the caller."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

import numpy as np

from agent.audio.acoustics import Traits, measure
from agent.audio.adaptation import semitones_between
from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.base import SpeakerEmbedder, Synthesizer, Voice, unit
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP
from agent.runtime.tasks import speculate
from agent.voices.voiceprint import WINDOW, Voiceprint

# An embedding barely weighs pitch, which listeners notice first, so more than this counts against.
NEAR_SEMITONES = 3
FEMALE_FROM_HZ = 160


class VoiceLibrary:
    def __init__(
        self,
        voices: Sequence[Voice],
        vectors: Sequence[Samples],
        traits: Sequence[Traits],
        *,
        centred: bool,
    ) -> None:
        self.voices = {voice.id: voice for voice in voices}
        self.switch_margin = 0.0
        self._traits = dict(zip(self.voices, traits, strict=True))
        # What all voices share can dwarf what tells them apart, leaving every cosine near 1.
        self._centre = np.mean(vectors, axis=0) if centred and len(vectors) > 1 else np.float32(0)
        self._vectors = np.stack([unit(vector - self._centre) for vector in vectors])

    @classmethod
    async def measure(cls, tts: Synthesizer, embedder: SpeakerEmbedder) -> VoiceLibrary:
        samples = [await tts.sample(voice.id) for voice in tts.voices]
        measuring = speculate(
            asyncio.to_thread(lambda: [measure(sample.at_rate(RATE)) for sample in samples])
        )
        vectors = [await embedder.embed(sample, STARTUP) for sample in samples]
        margin = embedder.switch_margin
        library = cls(tts.voices, vectors, await measuring, centred=margin is None)
        library.switch_margin = (
            await library._noise(samples, embedder) if margin is None else margin
        )
        return library

    async def _noise(self, samples: Sequence[Sound], embedder: SpeakerEmbedder) -> float:
        """How much scores vary between short pieces of one voice. A smaller lead means nothing."""
        spreads = []
        for sample in samples:
            count = max(2, int(sample.seconds * RATE / WINDOW))
            pieces = [Sound(piece, sample.rate) for piece in np.array_split(sample.samples, count)]
            cosines = [self._cosines(await embedder.embed(piece, STARTUP)) for piece in pieces]
            spreads.append(np.std(cosines, axis=0).mean())
        return float(np.mean(spreads))

    def _cosines(self, vector: Samples) -> Samples:
        return np.asarray(self._vectors @ unit(vector - self._centre), np.float32)

    def check(self, voice: str) -> None:
        if voice not in self.voices:
            names = ", ".join(self.voices)
            raise NamedError("unknown_voice", f"There is no voice {voice!r}. There are: {names}.")

    def described(self) -> list[dict[str, str | None]]:
        """For people to choose from. A voice's sex is told by its pitch."""
        described = []
        for voice in self.voices.values():
            pitch = self._traits[voice.id].pitch_hz
            sex = None if not pitch else "female" if pitch >= FEMALE_FROM_HZ else "male"
            described.append(vars(voice) | {"name": voice.name or voice.id, "sex": sex})
        return described

    def speaking(self, language: str | None) -> list[str]:
        """The voices of a language, or all of them if it has none. The first is its default."""
        own = [voice.id for voice in self.voices.values() if voice.language == language]
        return own or list(self.voices)

    def nearest(
        self, heard: Voiceprint, language: str | None, current: str | None
    ) -> tuple[str, float]:
        """A voice and its cosine. Another than the current one must lead by the margin."""
        cosines = dict(zip(self.voices, self._cosines(heard.vector).tolist(), strict=True))

        def merit(voice: str) -> float:
            too_far = abs(semitones_between(self._traits[voice], heard.traits)) - NEAR_SEMITONES
            lead = (voice == current) - max(0.0, too_far)
            return float(cosines[voice]) + self.switch_margin * lead

        best = max(self.speaking(language), key=merit)
        return best, round(cosines[best], 3)

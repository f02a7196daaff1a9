"""Which of the synthesiser's voices sounds most like the caller."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.base import SpeakerEmbedder, Synthesizer, Voice, unit
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP
from agent.text.languages import region_of
from agent.voices.measures import Measures
from agent.voices.voiceprint import WINDOW, Voiceprint

# An embedding barely weighs pitch, which listeners notice first, so more than this counts against.
NEAR_SEMITONES = 3
MAX_NAMED = 20  # in an error


@dataclass(frozen=True, eq=False)
class _Table:
    """A row for each measured voice of one language."""

    ids: list[str]
    vectors: Samples
    semitones: Samples  # over 1 Hz; NaN for a whisper


class VoiceLibrary:
    def __init__(self, first: Mapping[Voice, Measures], *, centred: bool) -> None:
        self.first = [voice.id for voice in first]  # those that are there from the start
        self.voices: dict[str, Voice] = {}
        self.measures: dict[str, Measures] = {}
        self.switch_margin = 0.0
        self._tables: dict[tuple[str | None, str | None], _Table] = {}
        # What all voices share can dwarf what tells them apart, leaving every cosine near 1.
        vectors = [each.vector for each in first.values()]
        self._centre = np.mean(vectors, axis=0) if centred and len(vectors) > 1 else np.float32(0)
        for voice, measures in first.items():
            self.add(voice, measures)

    @classmethod
    async def measure(cls, tts: Synthesizer, embedder: SpeakerEmbedder) -> VoiceLibrary:
        samples = {voice: await tts.sample(voice.id) for voice in tts.voices}
        first = {v: await Measures.of(v.id, s, tts, embedder, STARTUP) for v, s in samples.items()}
        margin = embedder.switch_margin
        library = cls(first, centred=margin is None)
        library.switch_margin = (
            await library._noise([*samples.values()], embedder) if margin is None else margin
        )
        return library

    def add(self, voice: Voice, measures: Measures | None = None) -> None:
        """Until it is measured, it can be asked for but is not matched."""
        self.voices[voice.id] = voice
        if measures:
            self.measures[voice.id] = measures
            self._tables.clear()

    async def _noise(self, samples: Sequence[Sound], embedder: SpeakerEmbedder) -> float:
        """How much scores vary between short pieces of one voice. A smaller lead means nothing."""
        spreads, table = [], self._table(None)
        for sample in samples:
            count = max(2, int(sample.seconds * RATE / WINDOW))
            pieces = [Sound(piece, sample.rate) for piece in np.array_split(sample.samples, count)]
            vectors = np.stack([await embedder.embed(piece, STARTUP) for piece in pieces])
            spreads.append(np.std(unit(vectors - self._centre) @ table.vectors.T, axis=0).mean())
        return float(np.mean(spreads))

    def check(self, voice: str) -> None:
        if voice not in self.voices:
            names = ", ".join(list(self.voices)[:MAX_NAMED])
            raise NamedError("unknown_voice", f"There is no voice {voice!r}. There are: {names}.")

    def described(self, ids: Sequence[str] | None = None) -> list[dict[str, Any]]:
        """For people to choose from."""
        return [
            vars(self.voices[each])
            | {"name": self.voices[each].name or each, "sex": self.sex(each)}
            for each in ids or self.voices
        ]

    def sex(self, voice: str) -> str | None:
        """As its engine gives it, or else as its pitch tells it."""
        measures = self.measures.get(voice)
        return self.voices[voice].sex or (measures.sex if measures else None)

    def has(self, language: str) -> bool:
        return self.voices[self.speaking(language)[0]].language == language

    def speaking(self, language: str | None) -> list[str]:
        """The voices of a language, or all of them if it has none. The first is its default."""
        return self._table(language).ids

    def alike(self, voice: str, language: str) -> str:
        """The first voice of a language that is of this one's sex."""
        own = self.speaking(language)
        return next((each for each in own if self.sex(each) == self.sex(voice)), own[0])

    def likeness(self, ids: Sequence[str], other: str) -> Samples:
        rows = unit(np.stack([self.measures[each].vector for each in (other, *ids)]) - self._centre)
        return np.asarray(rows[1:] @ rows[0])

    def nearest(
        self, heard: Voiceprint, language: str | None, current: str | None
    ) -> tuple[str, float]:
        """A voice and its cosine. Another than the current one must lead by the margin."""
        table = self._table(language)
        cosines = table.vectors @ unit(heard.vector - self._centre)
        apart = np.abs(table.semitones - _semitones(heard.traits.pitch_hz))
        lead = np.array([each == current for each in table.ids]) - np.fmax(
            0, apart - NEAR_SEMITONES
        )
        best = int(np.argmax(cosines + self.switch_margin * lead))
        return table.ids[best], round(float(cosines[best]), 3)

    def _table(self, language: str | None) -> _Table:
        if (key := (language, region := region_of(language))) not in self._tables:
            own = [each for each in self.measures if self.voices[each].language == language]
            local = [each for each in own if region and self.voices[each].region == region]
            ids = local or own or list(self.measures)
            vectors = unit(np.stack([self.measures[each].vector for each in ids]) - self._centre)
            pitches = [_semitones(self.measures[each].pitch_hz) for each in ids]
            self._tables[key] = _Table(ids, vectors, np.array(pitches, np.float32))
        return self._tables[key]


def _semitones(hertz: float | None) -> float:
    return 12 * math.log2(hertz) if hertz else math.nan

"""What is measured of a library voice. A large library's is kept on disk."""

from __future__ import annotations

import asyncio
import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from agent.audio.acoustics import BANDS_HZ, PITCHES_HZ, Traits, measure
from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.base import AdaptingSynthesizer, SpeakerEmbedder, Synthesizer
from agent.runtime.scheduler import Ticket

FEMALE_FROM_HZ = 160


@dataclass(frozen=True, eq=False)
class Measures:
    vector: Samples
    traits: Traits

    @classmethod
    async def of(
        cls, voice: str, sample: Sound, tts: Synthesizer, embedder: SpeakerEmbedder, ticket: Ticket
    ) -> Measures:
        traits, vector = await asyncio.gather(
            asyncio.to_thread(lambda: measure(sample.at_rate(RATE))), embedder.embed(sample, ticket)
        )
        if isinstance(tts, AdaptingSynthesizer):
            traits = traits.saying(tts.sample_text(voice))
        return cls(vector, traits)

    @cached_property
    def pitch_hz(self) -> float | None:
        return self.traits.pitch_hz

    @property
    def sex(self) -> str | None:
        """As its pitch tells it."""
        pitch = self.pitch_hz
        return None if not pitch else "female" if pitch >= FEMALE_FROM_HZ else "male"

    def packed(self) -> bytes:
        traits = self.traits
        parts = [
            np.array([traits.blocks, traits.letters]),
            traits.pitches,
            traits.decibels,
            self.vector,
        ]
        return np.concatenate(parts).astype("<f4").tobytes()

    @classmethod
    def unpacked(cls, data: bytes) -> Measures:
        edges = np.cumsum([2, len(PITCHES_HZ), len(BANDS_HZ)])
        (blocks, letters), pitches, decibels, vector = np.split(np.frombuffer(data, "<f4"), edges)
        return cls(vector, Traits(pitches, decibels, float(blocks), float(letters)))


class MeasureCache:
    """Not for the event loop."""

    def __init__(self, cache_dir: Path, embedder: str) -> None:
        self._file, self._embedder = cache_dir / "voices.db", embedder

    def key(self, voice: str, version: str) -> str:
        return hashlib.sha256(f"{self._embedder} {voice} {version}".encode()).hexdigest()[:32]

    def read(self) -> dict[str, Measures]:
        with closing(self._open()) as database:
            rows = database.execute("SELECT key, data FROM measures")
            return {key: Measures.unpacked(data) for key, data in rows}

    def add(self, key: str, measures: Measures) -> None:
        with closing(self._open()) as database, database:
            database.execute("REPLACE INTO measures VALUES (?, ?)", (key, measures.packed()))

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._file)
        database.execute("CREATE TABLE IF NOT EXISTS measures (key TEXT PRIMARY KEY, data BLOB)")
        return database

"""What is known of an enrolled voice: how it embeds in a quiet room, in noise and on the phone."""

from __future__ import annotations

import asyncio
import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from agent.audio.acoustics import PITCHES_HZ, measure
from agent.audio.pcm import RATE, Samples, Sound, decode, encode
from agent.engines.base import SpeakerEmbedder
from agent.engines.engine_set import EngineSet
from agent.engines.hub import made_once
from agent.runtime.scheduler import Ticket
from agent.voices.recordings import Sifted, sift, vector_of

VERSION = 2  # raise it when a profile changes, and stored ones are made again from their audio
NOISES = ((0, 15), (0.5, 12), (1, 10))  # white, pink and brown: the slope, and dB below the speech
COPIES = 2 + len(NOISES)
PHONE_RATE = 8000
COHORT_VOICES, COHORT_SPEEDS, COHORT_S = 5, (0.88, 1, 1.14), 6


@dataclass(frozen=True, eq=False)
class Profile:
    vectors: Samples  # a row for each copy, the clean one first
    pitches: Samples  # as in `Traits`

    def packed(self) -> Samples:
        return np.concatenate([self.pitches, self.vectors.ravel()])

    @classmethod
    def unpacked(cls, values: Samples) -> Profile:
        return cls(values[len(PITCHES_HZ) :].reshape(COPIES, -1), values[: len(PITCHES_HZ)])


async def profile_of(clips: Sequence[Sifted], embedder: SpeakerEmbedder, ticket: Ticket) -> Profile:
    speech = [clip.speech if len(clip.speech) else clip.whole for clip in clips]
    copies = await asyncio.to_thread(lambda: list(zip(*map(_copies, speech), strict=True)))
    vectors = [await vector_of([Sifted(x, x) for x in each], embedder, ticket) for each in copies]
    traits = await asyncio.to_thread(measure, np.concatenate(speech))
    return Profile(np.stack(vectors), traits.pitches)


async def cohort_of(engines: EngineSet, ticket: Ticket) -> Samples | None:
    """Strangers to compare with: library voices, also slowed and quickened. None if too few."""
    if len(engines.tts.voices) < COHORT_VOICES:
        return None
    samples = [await engines.tts.sample(each.id) for each in engines.tts.voices[:COHORT_VOICES]]
    sources = f"{VERSION} {engines.embedder.model} {[len(each.samples) for each in samples]}"
    path = engines.cache_dir / "cohorts" / f"{zlib.crc32(sources.encode()):08x}"
    if not path.exists():
        cohort = []
        for sample, speed in itertools.product(samples, COHORT_SPEEDS):
            played = Sound(sample.samples, int(sample.rate * speed)).at_rate(RATE)
            speech = (await sift(played, engines.vad, ticket)).speech[: COHORT_S * RATE]
            profile = await profile_of([Sifted(played, speech)], engines.embedder, ticket)
            cohort.append(profile.vectors)
        made_once(path, np.stack(cohort).tofile)
    return np.fromfile(path, np.float32).reshape(COHORT_VOICES * len(COHORT_SPEEDS), COPIES, -1)


def _copies(speech: Samples) -> list[Samples]:
    narrow = decode(encode(Sound(speech, RATE).at_rate(PHONE_RATE), "mulaw"), "mulaw")
    copies = [speech, Sound(narrow, PHONE_RATE).at_rate(RATE)]
    white = fft.rfft(np.random.default_rng(0).normal(size=len(speech)))
    hertz = np.maximum(fft.rfftfreq(len(speech), 1 / RATE), 100)
    for slope, decibels in NOISES:
        noise = fft.irfft(white / hertz**slope, len(speech))
        gain = speech.std() / noise.std() / 10 ** (decibels / 20)
        copies.append((speech + gain * noise).astype(np.float32))
    return copies

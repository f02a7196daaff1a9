"""A person's own speech, as it is kept for enrolment and cloning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from agent.audio.pcm import RATE, Samples, Sound, quietest_point, silence
from agent.engines.base import VAD_FRAME, Reference, SpeakerEmbedder, VoiceDetector
from agent.runtime.scheduler import Ticket

MIN_REFERENCE_S, MAX_REFERENCE_S = 10, 30
MAX_PIECE_S = 15
DETECTOR_SLICE = 16  # frames, between which calls in progress get the detector
GOOD_ENOUGH_DB = 40


@dataclass(frozen=True, eq=False)
class Recording:
    samples: Samples
    text: str  # exactly what is said, as a cloning engine needs it

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @cached_property
    def quality(self) -> float:
        """How far the speech stands above its background, in dB. Longer is a little better."""
        blocks = np.resize(self.samples, (len(self.samples) // VAD_FRAME + 1, VAD_FRAME))
        floor, speech = np.percentile(np.square(blocks).mean(axis=1) + 1e-10, [10, 90])
        clarity = min(GOOD_ENOUGH_DB, 10 * np.log10(speech / floor))
        return float(clarity + self.seconds - GOOD_ENOUGH_DB * is_clipped(self.samples))


@dataclass(frozen=True, eq=False)
class Sifted:
    whole: Samples
    speech: Samples  # the voiced frames alone, as a call would have them embedded


def is_clipped(samples: Samples) -> bool:
    """Flat tops put many samples near the peak, at whatever level the file was saved.

    So does a limiter, but its round tops leave more samples just below them than on them.
    """
    if not len(samples):
        return False
    levels = np.abs(samples)
    peak = np.percentile(levels, 99.9)
    on_top, high = np.mean(levels > 0.88 * peak), np.mean(levels > 0.6 * peak)
    return bool(on_top > 0.02 and on_top > high - on_top)


def best_of(recordings: Iterable[Recording], max_seconds: float) -> tuple[Recording, ...]:
    """The best that fit, in their order."""
    recordings, chosen = list(recordings), set()
    for recording in sorted(recordings, key=lambda each: -each.quality):
        if recording.seconds <= max_seconds:
            chosen.add(recording)
            max_seconds -= recording.seconds
    return tuple(each for each in recordings if each in chosen)


def reference_from(recordings: Iterable[Recording]) -> Reference | None:
    best = best_of(recordings, MAX_REFERENCE_S)
    if sum(each.seconds for each in best) < MIN_REFERENCE_S:
        return None
    samples = np.concatenate([each.samples for each in best])
    return Reference(Sound(samples, RATE), " ".join(each.text for each in best))


def pieces_of(samples: Samples) -> Iterator[Samples]:
    while len(samples) > MAX_PIECE_S * RATE:
        cut = quietest_point(samples, MAX_PIECE_S * RATE // 2, (MAX_PIECE_S - 1) * RATE)
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


async def sift(samples: Samples, detector: VoiceDetector, ticket: Ticket) -> Sifted:
    is_voiced, voiced = detector.open(), [silence()]
    frames = samples[: len(samples) - len(samples) % VAD_FRAME].reshape(-1, VAD_FRAME)
    for start in range(0, len(frames), DETECTOR_SLICE):
        part = filter(is_voiced, frames[start : start + DETECTOR_SLICE])
        voiced += await detector.worker.run(ticket, partial(list, part))
    return Sifted(samples, np.concatenate(voiced))


async def vector_of(clips: Sequence[Sifted], embedder: SpeakerEmbedder, ticket: Ticket) -> Samples:
    """One person's embedding. Each clip counts by its speech, or whole if none is found."""
    sounds = [Sound(clip.speech if len(clip.speech) else clip.whole, RATE) for clip in clips]
    vectors = [await embedder.embed(sound, ticket) for sound in sounds]
    weights = [len(clip.speech) + 1 for clip in clips]
    return np.asarray(np.average(vectors, axis=0, weights=weights), np.float32)

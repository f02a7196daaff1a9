"""Bends a synthesiser's voice towards a caller's, for an engine that cannot clone.

Playing the samples faster raises pitch and formants alike, and the synthesiser makes up the time.
A filter then puts the formants where they belong, and gives the whole the caller's timbre.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from agent.audio.acoustics import BANDS_HZ, Traits
from agent.audio.pcm import Samples, silence

MAX_SEMITONES = 7
USUAL_PITCHES_HZ, USUAL_SPREAD = (115, 205), 3.2  # of men and of women; in semitones
MAX_DOUBT, DOUBTED_BLOCKS = 0.3, 800  # it fades after 8 s of speech
LIMITER_KNEE = 0.7
FORMANTS_FOLLOW = 0.3  # across speakers, formants rise by about this power of the pitch
MAX_STRETCH = 1.15
TIMBRE_SHARE = 0.9
MAX_DECIBELS = 12  # a telephone's or a cheap microphone's extremes are not worth imitating

BLOCK, STEP = 512, 128
ENVELOPE_TERMS = 36  # of the cepstrum: enough for formants, too few for the pitch's harmonics
_TAPER = np.sqrt(np.hanning(BLOCK + 1)[:-1] * 2 * STEP / BLOCK).astype(np.float32)


@dataclass(frozen=True)
class Adaptation:
    pitch: float  # a ratio, as are the next two
    formants: float
    stretch: float
    decibels: tuple[float, ...]  # at each of BANDS_HZ


@dataclass(frozen=True)
class Manner:
    """The voice of a reply."""

    voice: str
    adaptation: Adaptation | None = None
    is_cast: bool = False  # it is a character's own, and holds nothing of a caller


def semitones_between(one: Traits, other: Traits) -> float:
    low, high = one.pitch_hz, other.pitch_hz
    return float(12 * np.log2(high / low)) if low and high else 0


def _likely_error(caller: Traits) -> float:
    """In semitones. One sentence that is unusually high or low says less than it seems to."""
    if not (pitch := caller.pitch_hz):
        return 0
    above = 12 * np.log2(pitch / np.array(USUAL_PITCHES_HZ))
    nearness = np.exp(-np.square(above / USUAL_SPREAD) / 2)
    doubt = MAX_DOUBT * min(1, DOUBTED_BLOCKS / caller.blocks)
    return float(doubt * np.average(above, weights=nearness))


def adapt(voice: Traits, caller: Traits) -> Adaptation:
    semitones = semitones_between(voice, caller) - _likely_error(caller)
    pitch = 2 ** (np.clip(semitones, -MAX_SEMITONES, MAX_SEMITONES) / 12)
    formants = pitch**FORMANTS_FOLLOW
    stretch = voice.letters_per_s / caller.letters_per_s if caller.letters and voice.letters else 1
    moved = np.interp(BANDS_HZ / formants, BANDS_HZ, voice.timbre)
    decibels = TIMBRE_SHARE * (caller.timbre - moved)
    decibels = (decibels - np.median(decibels)).clip(-MAX_DECIBELS, MAX_DECIBELS)
    return Adaptation(
        round(float(pitch), 3),
        round(float(formants), 3),
        round(float(np.clip(stretch, 1 / MAX_STRETCH, MAX_STRETCH)), 2),
        tuple(decibels.round(1).tolist()),
    )


def filtered(chunks: Iterable[Samples], rate: int, adaptation: Adaptation) -> Iterator[Samples]:
    """`rate` is the faster or slower one at which they will be played. The length is kept."""
    frequencies = fft.rfftfreq(BLOCK, 1 / rate)
    timbre = np.interp(frequencies, BANDS_HZ, adaptation.decibels) * np.log(10) / 20
    source = np.arange(len(frequencies)) * adaptation.pitch / adaptation.formants
    source = source.round().clip(max=len(frequencies) - 1).astype(int)
    overlap = BLOCK - STEP
    waiting, tail, to_skip, owed = silence(overlap), silence(overlap), overlap, 0
    for chunk in _then_none(chunks):
        owed += 0 if chunk is None else len(chunk)
        waiting = np.concatenate([waiting, silence(BLOCK) if chunk is None else chunk])
        if len(waiting) < BLOCK:
            continue
        blocks = _reshaped(sliding_window_view(waiting, BLOCK)[::STEP], source, timbre)
        done = len(blocks) * STEP
        out = np.concatenate([tail, silence(done)])
        for part in range(0, BLOCK, STEP):
            out[part : part + done] += blocks[:, part : part + STEP].ravel()
        ready, tail, waiting = out[to_skip:done][:owed], out[done:], waiting[done:]
        to_skip, owed = max(0, to_skip - done), owed - len(ready)
        yield _limited(ready)


def _limited(samples: Samples) -> Samples:
    """Each block keeps its power, but its peaks may have grown."""
    room, size = 1 - LIMITER_KNEE, np.abs(samples)
    bent = np.sign(samples) * (LIMITER_KNEE + 0.9 * room * np.tanh((size - LIMITER_KNEE) / room))
    return np.asarray(np.where(size > LIMITER_KNEE, bent, samples), np.float32)


def _then_none(chunks: Iterable[Samples]) -> Iterator[Samples | None]:
    yield from chunks
    yield None


def _reshaped(blocks: Samples, source: Samples, timbre: Samples) -> Samples:
    spectra = fft.rfft(blocks * _TAPER)
    cepstra = fft.irfft(np.log(np.abs(spectra) + 1e-4))
    cepstra[:, ENVELOPE_TERMS : 1 - ENVELOPE_TERMS] = 0
    envelopes = fft.rfft(cepstra).real
    moved = spectra * np.exp((envelopes[:, source] - envelopes).clip(-2, 2) + timbre)
    before, after = (np.linalg.norm(each, axis=1, keepdims=True) for each in (spectra, moved))
    return np.asarray(fft.irfft(moved * before / (after + 1e-9)) * _TAPER, np.float32)

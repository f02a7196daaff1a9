"""What can be measured of a voice without a model: its pitch, its timbre and its pace."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from agent.audio.pcm import RATE, Samples

BLOCK, STEP = 640, 160
LOWEST_HZ, HIGHEST_HZ = 60, 450
PITCHES_HZ = np.geomspace(LOWEST_HZ, HIGHEST_HZ, 140)  # quarter semitones
BANDS_HZ = 700 * np.expm1(np.linspace(np.log1p(100 / 700), np.log1p(7200 / 700), 32))  # in mels
PERIODIC_BELOW = 0.2
QUIET = 1e-3  # of the loudest block's power

_TAPER = np.hanning(BLOCK).astype(np.float32)
_FREQUENCIES = fft.rfftfreq(BLOCK, 1 / RATE)
_FILTERS = np.stack([np.interp(_FREQUENCIES, BANDS_HZ, row, 0, 0) for row in np.eye(len(BANDS_HZ))])
_FILTERS /= _FILTERS.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Traits:
    """Sums, so that stretches of speech add up."""

    pitches: Samples  # of every second block, how many had each of PITCHES_HZ
    decibels: Samples  # in each of BANDS_HZ
    blocks: float
    letters: float = 0

    def __add__(self, other: Traits) -> Traits:
        return Traits(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __mul__(self, weight: float) -> Traits:
        return Traits(*(value * weight for value in vars(self).values()))

    def saying(self, text: str) -> Traits:
        return replace(self, letters=sum(char.isascii() and char.isalpha() for char in text))

    @property
    def pitch_hz(self) -> float | None:
        """A little below the median, which emphasis pulls up. None for a whisper."""
        counts = np.cumsum(self.pitches)
        return (
            float(PITCHES_HZ[np.searchsorted(counts, counts[-1] * 0.42)])
            if counts[-1] >= 4
            else None
        )

    @property
    def timbre(self) -> Samples:
        return self.decibels / np.float32(max(self.blocks, 1))

    @property
    def letters_per_s(self) -> float:
        return self.letters / max(self.blocks, 1) * RATE / STEP


def measure(speech: Samples) -> Traits:
    blocks = sliding_window_view(np.pad(speech, (0, BLOCK - STEP)), BLOCK)[::STEP]
    power = np.square(np.abs(fft.rfft(blocks * _TAPER)))
    loud = power.sum(axis=1) > QUIET * power.sum(axis=1).max()
    bands = power[loud] @ _FILTERS.T
    decibels = 10 * np.log10(bands / bands.sum(axis=1, keepdims=True).clip(1e-12) + 1e-7)
    hertz = _pitches(blocks[loud][::2], PERIODIC_BELOW)
    bins = np.searchsorted(PITCHES_HZ, hertz[hertz > 0]).clip(max=len(PITCHES_HZ) - 1)
    pitches = np.bincount(bins, minlength=len(PITCHES_HZ)).astype(np.float32)
    return Traits(pitches, decibels.sum(axis=0).astype(np.float32), float(loud.sum()))


def pitches_at(speech: Samples, centres: np.ndarray, periodic_below: float) -> Samples:
    """In Hz, around each of these samples. Zero where there is none."""
    blocks = sliding_window_view(np.pad(speech, (BLOCK // 2, BLOCK)), BLOCK)[centres]
    power = np.square(blocks).sum(axis=1)
    return np.asarray(_pitches(blocks, periodic_below) * (power > QUIET * power.max()))


def _pitches(blocks: Samples, periodic_below: float) -> Samples:
    """YIN, with zero for no pitch. librosa's compiles for seconds, and gives every block one."""
    shortest, longest = RATE // HIGHEST_HZ, RATE // LOWEST_HZ
    width = BLOCK - longest
    products = fft.irfft(fft.rfft(blocks) * fft.rfft(blocks[:, :width], BLOCK).conj())[:, :longest]
    sums = np.cumsum(np.square(np.pad(blocks, ((0, 0), (1, 0))), dtype=np.float64), axis=1)
    energy = sums[:, width:BLOCK] - sums[:, :longest]
    difference = (energy[:, :1] + energy - 2 * products)[:, 1:]
    lags = np.arange(1, longest)
    scores = (difference * lags + 1e-6) / (np.cumsum(difference, axis=1) + 1e-6)
    dips = (scores[:, :-1] < periodic_below) & (scores[:, :-1] <= scores[:, 1:])
    dips[:, :shortest] = False
    return np.asarray(RATE / lags[dips.argmax(axis=1)] * dips.any(axis=1), np.float32)

"""Tells how high a Piper clause will sound, before any of it has been synthesised.

A voice's pitch varies by two semitones from one clause to the next. Its plan holds that pitch
nearly linearly, so a regression on some of the voice's own speech can read it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.audio.acoustics import pitches_at
from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.tts.piper.network import PiperNetwork, Run

PERIODIC_BELOW = 0.3  # lenient, or a creaky voice's low frames would never be learned
OCTAVE_ERROR = 9  # semitones from the median
RIDGE = 30
ROBUST_ROUNDS = 5
TRUSTED_FRAMES = 8  # a reading from this many voiced frames counts half
MAX_SEMITONES = 4


@dataclass(frozen=True, eq=False)
class PitchReader:
    weights: Samples  # a column for whether a frame is voiced, and one for its semitones over 1 Hz

    @classmethod
    def fit(cls, network: PiperNetwork, runs: Sequence[Run]) -> PitchReader:
        frames, hertz = _frames(runs), np.concatenate([_pitches(network, run) for run in runs])
        is_voiced = hertz > 0
        voicing = _regress(frames, is_voiced, np.ones(len(frames)))
        frames, semitones = frames[is_voiced], 12 * np.log2(hertz[is_voiced])
        if not len(frames):  # a whisper
            return cls(np.zeros((len(voicing), 2), np.float32))
        trust = is_plausible = np.abs(semitones - np.median(semitones)) < OCTAVE_ERROR
        for _ in range(ROBUST_ROUNDS):
            pitch = _regress(frames, semitones, trust)
            trust = is_plausible / np.maximum(1, np.abs(frames @ pitch - semitones))
        return cls(np.stack([voicing, pitch], axis=1))

    def correction(self, runs: Sequence[Run], usual_hz: float) -> float:
        """The ratio that brings these runs to the voice's usual pitch."""
        voicing, semitones = (_frames(runs) @ self.weights).T
        if not len(voiced := semitones[voicing > 0.5]):
            return 1
        error = np.clip(np.median(voiced) - 12 * np.log2(usual_hz), -MAX_SEMITONES, MAX_SEMITONES)
        return float(2 ** (-error * len(voiced) / (len(voiced) + TRUSTED_FRAMES) / 12))


def _frames(runs: Sequence[Run]) -> Samples:
    latent = np.concatenate([run.latent[0].T for run in runs])
    return np.pad(latent, ((0, 0), (0, 1)), constant_values=1)


def _pitches(network: PiperNetwork, run: Run) -> Samples:
    speech = Sound(np.concatenate(list(network.sound(run))), network.rate).at_rate(RATE)
    centres = (np.arange(run.frames) + 0.5) * network.hop * RATE / network.rate
    return pitches_at(speech, centres.astype(int), PERIODIC_BELOW)


def _regress(frames: Samples, wanted: np.ndarray, trust: np.ndarray) -> Samples:
    weighted = frames.T.astype(np.float64) * trust
    penalty = np.diag([RIDGE] * (frames.shape[1] - 1) + [0])  # none on the constant
    return np.linalg.solve(weighted @ frames + penalty, weighted @ wanted).astype(np.float32)

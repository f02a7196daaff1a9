"""WebRTC's echo canceller and noise suppressor, for clients that have none."""

from __future__ import annotations

import numpy as np
from pywebrtc_audio import AudioProcessor

from agent.audio.pcm import RATE, Samples, silence

BLOCK = RATE // 100
MAX_AHEAD = RATE // 2  # of sound that was sent, and that the microphone has yet to keep up with


class Canceller:
    def __init__(self, *, echo: bool, noise: bool) -> None:
        self._processor = AudioProcessor(RATE, echo_cancellation=echo, noise_suppression=noise)
        self._unplayed = self._unprocessed = silence()

    def played(self, samples: Samples, now: float) -> None:
        self._unplayed = np.concatenate([self._unplayed, samples])[-MAX_AHEAD:]

    def clean(self, samples: Samples) -> Samples:
        """The microphone's own samples are the clock, so the network's jitter moves nothing."""
        samples = np.concatenate([self._unprocessed, samples])
        whole = len(samples) - len(samples) % BLOCK
        near, self._unprocessed = samples[:whole], samples[whole:]
        far, self._unplayed = self._unplayed[:whole], self._unplayed[whole:]
        if not whole:
            return near
        return np.asarray(self._processor.process(near, np.pad(far, (0, whole - len(far)))))

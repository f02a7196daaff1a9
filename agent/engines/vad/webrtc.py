"""WebRTC's voice activity detector."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np
from pydantic import Field

from agent.audio.pcm import RATE, Samples, encode, silence
from agent.engines.base import VoiceDetector
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
)


class WebrtcOptions(EngineOptions):
    aggressiveness: int = Field(2, ge=0, le=3)


class Webrtc(VoiceDetector):
    model = "webrtcvad"

    WINDOW = 160  # it takes 10, 20 or 30 ms, and a frame is 32

    def __init__(self, options: WebrtcOptions) -> None:
        super().__init__("voice detector")
        self._aggressiveness = options.aggressiveness

    def load(self) -> None:
        # The Python wrapper needs pkg_resources, which setuptools no longer ships. The extension
        # is the same in webrtcvad and webrtcvad-wheels.
        import _webrtcvad

        self._native = _webrtcvad

    def open(self, threshold: float | None = None) -> Callable[[Samples], bool]:
        detector = self._native.create()
        self._native.init(detector)
        self._native.set_mode(detector, self._aggressiveness)
        pending = silence()
        votes: deque[bool] = deque(maxlen=3)

        def is_voiced(frame: Samples) -> bool:
            nonlocal pending
            pending = np.concatenate([pending, frame])
            while len(pending) >= self.WINDOW:
                window, pending = encode(pending[: self.WINDOW], "pcm16"), pending[self.WINDOW :]
                votes.append(self._native.process(detector, RATE, window, self.WINDOW))
            return sum(votes) >= 2

        return is_voiced


ENGINE = EngineSpec(WebrtcOptions, lambda options, _: Webrtc(options))

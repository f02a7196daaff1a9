"""The two voice activity detectors."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np

from agent.audio.pcm import RATE, Samples, encode, silence
from agent.engines.base import VoiceDetector
from agent.engines.native import onnx_session, packaged_file
from agent.engines.settings import SileroOptions, WebrtcOptions


class Silero(VoiceDetector):
    model = "silero-vad"

    CONTEXT = 64  # samples of the previous frame that the network expects
    HYSTERESIS = 0.7  # speech goes on until its probability falls to this share of the threshold

    def __init__(self, options: SileroOptions) -> None:
        super().__init__("voice detector")
        self._threshold = options.threshold

    def load(self) -> None:
        # The package's own wrapper holds one stream's state, and all callers share this network.
        weights = packaged_file("silero-vad", "silero_vad/data/silero_vad.onnx")
        self._network = onnx_session(weights, threads=1)

    def open(self, threshold: float | None = None) -> Callable[[Samples], bool]:
        state = np.zeros((2, 1, 128), np.float32)
        context = silence(self.CONTEXT)
        rate = np.array(RATE, np.int64)
        voiced, needed = False, threshold or self._threshold

        def is_voiced(frame: Samples) -> bool:
            nonlocal state, context, voiced
            window = np.concatenate([context, frame])[None]
            chance, state = self._network.run(None, {"input": window, "state": state, "sr": rate})
            context = frame[-self.CONTEXT :]
            voiced = bool(chance.item() >= needed * (self.HYSTERESIS if voiced else 1))
            return voiced

        return is_voiced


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

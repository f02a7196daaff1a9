"""Silero's voice activity detector."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import Field

from agent.audio.pcm import RATE, Samples, silence
from agent.engines.base import VoiceDetector
from agent.engines.native import onnx_session
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
)
from agent.engines.packaged import PackagedFile

WEIGHTS = PackagedFile(
    "silero-vad",
    "6.3",
    "silero_vad/data/silero_vad.onnx",
    "f6f4407b41e05e277e7f5cfd9b9ae957b1dfe763c6076a934734c0b448e09b31",
)


class SileroOptions(EngineOptions):
    threshold: float = Field(0.5, gt=0, lt=1)


class Silero(VoiceDetector):
    model = "silero-vad"

    CONTEXT = 64  # samples of the previous frame that the network expects
    HYSTERESIS = 0.7  # speech goes on until its probability falls to this share of the threshold

    def __init__(self, options: SileroOptions, cache_dir: Path) -> None:
        super().__init__("voice detector")
        self._threshold = options.threshold
        self._cache_dir = cache_dir

    def load(self) -> None:
        # The package's own wrapper holds one stream's state, and all callers share this network.
        self._network = onnx_session(WEIGHTS.fetch(self._cache_dir), threads=1, optimise=True)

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


ENGINE = EngineSpec(SileroOptions, Silero)

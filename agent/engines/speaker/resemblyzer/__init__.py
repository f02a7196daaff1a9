"""Resemblyzer's speaker encoder, on ONNX Runtime."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.base import Scale, SpeakerEmbedder, Threaded, unit
from agent.engines.native import onnx_session
from agent.engines.options import EngineOptions, EngineSpec
from agent.engines.speaker.resemblyzer.graph import HIDDEN, MELS, graph_file
from agent.runtime.scheduler import Ticket

FFT, HOP = 400, 160
WINDOW_FRAMES = 160  # it was trained on 1.6 s
MIN_RMS = 10 ** (-30 / 20)  # and on speech raised to at least -30 dBFS
_TAPER = np.hanning(FFT + 1)[:-1].astype(np.float32)


class Resemblyzer(Threaded, SpeakerEmbedder):
    model = "resemblyzer"
    switch_margin = 0.02
    scale = Scale(same_person=0.785, new_person=0.70, cohort=0.645)

    def __init__(self, options: EngineOptions, cache_dir: Path) -> None:
        super().__init__("speaker embedder")  # a step is too short to wait for the cores
        self._cache_dir = cache_dir

    def load(self) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        self._network = onnx_session(graph_file(self._cache_dir), threads=1, optimise=True)
        self._mel_filters = FeatureExtractor.get_mel_filters(RATE, FFT, MELS).astype(np.float32)
        self.details = {"dimensions": HIDDEN, "sample_rate": RATE}

    async def embed(self, sound: Sound, ticket: Ticket) -> Samples:
        return await self.worker.run(ticket, lambda: self._embed(sound.at_rate(RATE)))

    def _embed(self, audio: Samples) -> Samples:
        audio = np.pad(audio, (0, max(0, FFT - len(audio))))
        rms = float(np.sqrt(np.mean(np.square(audio))))
        audio = audio * max(1.0, MIN_RMS / max(rms, 1e-6))
        blocks = sliding_window_view(np.pad(audio, FFT // 2), FFT)[::HOP]
        mel = np.square(np.abs(fft.rfft(blocks * _TAPER))) @ self._mel_filters.T
        spare = max(0, len(mel) - WINDOW_FRAMES)
        starts = np.linspace(0, spare, 1 + math.ceil(spare / (WINDOW_FRAMES // 2))).astype(int)
        windows = np.stack([mel[start : start + WINDOW_FRAMES] for start in starts], axis=1)
        (vectors,) = self._network.run(None, {"mel": windows})
        return unit(unit(vectors[0]).mean(axis=0))


ENGINE = EngineSpec(EngineOptions, Resemblyzer, ("faster_whisper",))

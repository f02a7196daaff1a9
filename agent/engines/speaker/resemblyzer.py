"""Resemblyzer's speaker encoder.

The weights come from its package, which is not imported: it needs pkg_resources, which setuptools
no longer ships, for a voice detector that the pipeline has already run.
"""

from __future__ import annotations

import math

import numpy as np

from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.base import Scale, SpeakerEmbedder, Threaded
from agent.engines.native import packaged_file
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
)
from agent.runtime.workers import Ticket

MELS, HIDDEN, LAYERS = 40, 256, 3
FFT, HOP = 400, 160
WINDOW_FRAMES = 160  # it was trained on 1.6 s
MIN_RMS = 10 ** (-30 / 20)  # and on speech raised to at least -30 dBFS


class Resemblyzer(Threaded, SpeakerEmbedder):
    model = "resemblyzer"
    switch_margin = 0.02
    scale = Scale(same_person=0.785, new_person=0.70)

    def __init__(self) -> None:
        super().__init__("speaker embedder", cores=1)

    def load(self) -> None:
        import torch
        from librosa.filters import mel as mel_filters

        torch.set_num_threads(1)  # more make it no faster
        self._network = torch.nn.ModuleDict(
            {
                "lstm": torch.nn.LSTM(MELS, HIDDEN, LAYERS, batch_first=True),
                "linear": torch.nn.Linear(HIDDEN, HIDDEN),
            }
        )
        self._mel_filters = mel_filters(sr=RATE, n_fft=FFT, n_mels=MELS)
        self.details = {"dimensions": HIDDEN, "sample_rate": RATE}
        file = packaged_file("resemblyzer", "resemblyzer/pretrained.pt")
        weights = torch.load(file, map_location="cpu", weights_only=True)["model_state"]
        self._network.load_state_dict({name: weights[name] for name in self._network.state_dict()})

    async def embed(self, sound: Sound, ticket: Ticket) -> Samples:
        return await self.worker.run(ticket, lambda: self._embed(sound.at_rate(RATE)))

    def _embed(self, audio: Samples) -> Samples:
        import torch

        audio = np.pad(audio, (0, max(0, FFT - len(audio))))
        rms = float(np.sqrt(np.mean(np.square(audio))))
        audio = audio * max(1.0, MIN_RMS / max(rms, 1e-6))
        # librosa's own STFT compiles for many seconds on first use in a new environment.
        spectrum = torch.stft(
            torch.from_numpy(audio),
            FFT,
            HOP,
            window=torch.hann_window(FFT),
            pad_mode="constant",
            return_complex=True,
        )
        mel = (self._mel_filters @ spectrum.abs().square().numpy()).T
        spare = max(0, len(mel) - WINDOW_FRAMES)
        starts = np.linspace(0, spare, 1 + math.ceil(spare / (WINDOW_FRAMES // 2))).astype(int)
        windows = np.stack([mel[start : start + WINDOW_FRAMES] for start in starts])
        with torch.inference_mode():
            _, (hidden, _) = self._network["lstm"](torch.from_numpy(windows))
            vectors = torch.nn.functional.normalize(self._network["linear"](hidden[-1]).relu())
            mean = torch.nn.functional.normalize(vectors.mean(dim=0), dim=0)
        return np.asarray(mean.numpy(), np.float32)


ENGINE = EngineSpec(EngineOptions, lambda *_: Resemblyzer(), ("torch", "librosa.filters"))

"""Smart Turn: a small audio model that hears whether a speaker has finished."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from agent.audio.pcm import RATE, Samples
from agent.engines.base import Threaded, TurnModel
from agent.engines.native import onnx_session
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
    Threads,
)
from agent.engines.packaged import PackagedFile
from agent.runtime.scheduler import Ticket

WEIGHTS = PackagedFile(
    "pipecat-ai",
    "1.15.0",
    "pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx",
    "2bb026316b14a660486a75b1733cd3fbab8c2fd0314dc9af7be49f8cca967e4f",
)
WINDOW = 8 * RATE


class TurnModelOptions(EngineOptions):
    threads: Threads


class SmartTurn(Threaded, TurnModel):
    model = "smart-turn-v3.2"

    def __init__(self, options: TurnModelOptions, cache_dir: Path) -> None:
        super().__init__("turn model", options.threads, stage=3)
        self._threads = options.threads
        self._cache_dir = cache_dir

    def load(self) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        weights = WEIGHTS.fetch(self._cache_dir)
        self._network = onnx_session(weights, self._threads, optimise=True)
        self._features = FeatureExtractor()

    async def finished(self, audio: Samples, ticket: Ticket) -> float:
        return await self.worker.run(ticket, lambda: self._finished(audio[-WINDOW:]))

    def _finished(self, audio: Samples) -> float:
        audio = np.pad(audio, (WINDOW - len(audio), 0))
        features = self._features((audio - audio.mean()) / np.sqrt(audio.var() + 1e-7), padding=0)
        (chance,) = self._network.run(None, {"input_features": features[None]})
        return float(chance.item())


ENGINE = EngineSpec(TurnModelOptions, SmartTurn, ("faster_whisper",))

"""Smart Turn: a small audio model that hears whether a speaker has finished.

The weights come from its makers' package, which is not imported.
"""

from __future__ import annotations

import numpy as np

from agent.audio.pcm import RATE, Samples
from agent.engines.base import Threaded, TurnModel
from agent.engines.native import onnx_session, packaged_file
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
    Threads,
)
from agent.runtime.workers import Ticket

WEIGHTS = "pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx"
WINDOW = 8 * RATE


class TurnModelOptions(EngineOptions):
    threads: Threads


class SmartTurn(Threaded, TurnModel):
    model = "smart-turn-v3.2"

    def __init__(self, options: TurnModelOptions) -> None:
        super().__init__("turn model", options.threads, stage=3)
        self._threads = options.threads

    def load(self) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        weights = packaged_file("pipecat-ai", WEIGHTS)
        self._network = onnx_session(weights, self._threads, optimise=True)
        self._features = FeatureExtractor()

    async def finished(self, audio: Samples, ticket: Ticket) -> float:
        return await self.worker.run(ticket, lambda: self._finished(audio[-WINDOW:]))

    def _finished(self, audio: Samples) -> float:
        audio = np.pad(audio, (WINDOW - len(audio), 0))
        features = self._features((audio - audio.mean()) / np.sqrt(audio.var() + 1e-7), padding=0)
        (chance,) = self._network.run(None, {"input_features": features[None]})
        return float(chance.item())


ENGINE = EngineSpec(TurnModelOptions, lambda options, _: SmartTurn(options), ("faster_whisper",))

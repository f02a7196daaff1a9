"""Who is speaking: an embedding and the traits of some speech, built up as it arrives."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

import numpy as np

from agent.audio.acoustics import Traits, measure
from agent.audio.pcm import RATE, Samples, Sound, silence
from agent.engines.base import SpeakerEmbedder
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import speculate

# Overlapping windows, so that little is left to embed when the caller stops.
WINDOW, STEP = RATE * 16 // 10, RATE * 8 // 10
MIN_FIRST, MIN_REST = RATE // 10, STEP // 2
MAX_UNEMBEDDED = 60 * RATE
MEMORY_S = 40  # of earlier speech, against which new speech is weighed


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vector: Samples
    seconds: float
    traits: Traits

    def __add__(self, newer: Voiceprint) -> Voiceprint:
        kept = min(1, MEMORY_S / self.seconds)
        seconds = self.seconds * kept + newer.seconds
        vector = self.vector + np.float32(newer.seconds / seconds) * (newer.vector - self.vector)
        return Voiceprint(vector, seconds, self.traits * kept + newer.traits)


class PrintMaker:
    """For one turn, or one recording."""

    def __init__(self, embedder: SpeakerEmbedder, ticket: Ticket) -> None:
        self._embedder = embedder
        self._ticket = ticket
        self._frames: list[Samples] = []
        self._waiting = 0
        self._context = silence()
        self._task: asyncio.Task[Voiceprint] | None = None

    def hear(self, speech: Samples) -> None:
        if self._waiting < MAX_UNEMBEDDED:
            self._frames.append(speech)
            self._waiting += len(speech)
        is_free = self._task is None or self._task.done()
        if is_free and self._waiting >= (STEP if self._task else WINDOW):
            self._embed_waiting()

    def so_far(self) -> asyncio.Task[Voiceprint] | None:
        if self._waiting >= (MIN_REST if self._task else MIN_FIRST):
            self._embed_waiting()
        return self._task

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _embed_waiting(self) -> None:
        fresh = np.concatenate(self._frames)
        window = np.concatenate([self._context, fresh])[-max(WINDOW, len(fresh)) :]
        self._frames, self._waiting, self._context = [], 0, window[-WINDOW:]
        self._task = speculate(self._extend(self._task, window, fresh))

    async def _extend(
        self, earlier: asyncio.Task[Voiceprint] | None, window: Samples, fresh: Samples
    ) -> Voiceprint:
        before = earlier and await earlier
        vector = await self._embedder.embed(Sound(window, RATE), self._ticket)
        piece = Voiceprint(vector, len(fresh) / RATE, await asyncio.to_thread(measure, fresh))
        return before + piece if before else piece

"""Microphone bytes to frames marked as speech or not, and a tape of the recent ones."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from agent.audio.canceller import Canceller
from agent.audio.echo import EchoGuard
from agent.audio.loudspeaker import Loudspeaker
from agent.audio.pcm import (
    SAMPLES_PER_MS,
    InputFormat,
    OutputFormat,
    Samples,
    StreamDecoder,
    silence,
)
from agent.engines.base import VAD_FRAME, VoiceDetector
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import now

FRAME_MS = VAD_FRAME // SAMPLES_PER_MS
# Of a frame's power, the part that is not the agent's echo.
CALLERS_FROM, MUTED_BELOW = 0.25, 0.02
IDLE_FRAMES = 4  # taken at once while nobody speaks, when no answer waits for them
WITHIN_SPEECH_MS = 256  # for this long after the caller was heard, nothing is muted


@dataclass(frozen=True, eq=False)
class Frame:
    samples: Samples
    voiced: bool
    at: float  # when it was taken up


class Microphone:
    def __init__(
        self,
        detector: VoiceDetector,
        audio_in: InputFormat,
        owner: str,
        threshold: float | None = None,
        audio_out: OutputFormat | None = None,
        canceller: Canceller | None = None,
    ) -> None:
        self._worker = detector.worker
        self._is_voiced = detector.open(threshold)
        self._decoder = StreamDecoder(audio_in)
        self._ticket = Ticket(owner)
        # A large message goes to the detector in slices, so that other callers get their turn.
        self._slice_bytes = audio_in.frame_bytes * audio_in.rate // 2
        self._frame_bytes = audio_in.frame_bytes * audio_in.rate * FRAME_MS // 1000
        self._bytes_per_sample = self._frame_bytes / VAD_FRAME
        self.echo = EchoGuard()
        self._canceller = canceller
        listeners = [each.played for each in (self.echo, canceller) if each]
        self.loudspeaker = Loudspeaker(audio_out or OutputFormat(), listeners)
        self._quiet_ms = WITHIN_SPEECH_MS
        self._undecoded = b""
        self._unframed = silence()
        self._tape: deque[Samples] = deque()
        self._tape_start = 0  # in frames since the call began

    async def hear(self, data: bytes | None, *, is_idle: bool = False) -> AsyncIterator[Frame]:
        """The frames that these bytes complete. None drains the resampler instead."""
        drains, step = data is None, self._slice_bytes
        data, self._undecoded = self._undecoded + (data or b""), b""
        needed = self._frame_bytes * (
            IDLE_FRAMES if is_idle and self._quiet_ms and not self._canceller else 1
        )
        if not drains and len(data) + len(self._unframed) * self._bytes_per_sample < needed:
            self._undecoded = data  # not worth a trip to the worker yet
            return
        slices: list[bytes | None] = [data[i : i + step] for i in range(0, len(data), step)]
        for piece in slices + [None] * drains:
            classify = partial(self._classify, piece, now())
            frames, rest = await self._worker.run(self._ticket, classify)
            self._unframed = rest
            for frame in frames:
                self._tape.append(frame.samples)
                yield frame

    def clip(self, start_ms: int, end_ms: int) -> Samples:
        """Audio by its time in the call. An end beyond the last frame takes all there is."""
        first = max(0, start_ms // FRAME_MS - self._tape_start)
        last = max(first, -(-end_ms // FRAME_MS) - self._tape_start)
        tail = self._unframed if last > len(self._tape) else silence()
        return np.concatenate([*islice(self._tape, first, last), tail])

    def forget_before(self, ms: int) -> None:
        while self._tape and self._tape_start < ms // FRAME_MS:
            self._tape.popleft()
            self._tape_start += 1

    def _classify(self, data: bytes | None, at: float) -> tuple[list[Frame], Samples]:
        fresh = self._decoder.flush() if data is None else self._decoder.feed(data)
        if self._canceller:
            self.loudspeaker.catch_up(at_once=True)
            fresh = self._canceller.clean(fresh)
        samples = np.concatenate([self._unframed, fresh])
        whole = len(samples) - len(samples) % VAD_FRAME
        frames = samples[:whole].reshape(-1, VAD_FRAME)
        return [self._mark(frame, at) for frame in frames], samples[whole:]

    def _mark(self, samples: Samples, at: float) -> Frame:
        voiced = self._is_voiced(samples)
        self.loudspeaker.catch_up(at_once=voiced)
        own = self.echo.own_share(samples, voiced, at)
        voiced = voiced and own >= CALLERS_FROM
        self._quiet_ms = 0 if voiced else self._quiet_ms + FRAME_MS
        is_muted = own < MUTED_BELOW and self._quiet_ms > WITHIN_SPEECH_MS
        return Frame(silence(VAD_FRAME) if is_muted else samples, voiced, at)

"""Slows a client that sends too much, by reading its socket more slowly. Nothing is dropped."""

from __future__ import annotations

import asyncio

from sessions.settings import Limits

BURST_S = 3  # of each rate, which may come at once
BYTES_PER_S = 4 << 20
AUDIO_FRAMES_PER_EVENT = 4  # a small one costs less than any other message


class Throttle:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._clock = asyncio.get_running_loop().time
        self._paid_until = self.last_message_at = self._clock()
        self._audio_s: float | None = None

    def charge_audio(self, seconds: float) -> None:
        self._audio_s = (self._audio_s or 0) + seconds

    async def pass_message(self, size: int) -> None:
        cost = 1 / self._limits.max_messages_per_s
        if self._audio_s is not None:
            cost = max(cost / AUDIO_FRAMES_PER_EVENT, self._audio_s / self._limits.max_audio_speed)
        self._audio_s, self.last_message_at = None, self._clock()
        is_ahead = self._paid_until > self.last_message_at
        self._paid_until = max(self._paid_until, self.last_message_at)
        self._paid_until += max(cost, size / BYTES_PER_S)
        if is_ahead:  # it yields even within the burst, so that a flood cannot hold the loop
            await asyncio.sleep(self._paid_until - BURST_S - self.last_message_at)

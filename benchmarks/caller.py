"""A caller who needs nothing of a server but `session.start` and audio frames."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import numpy as np
import websockets

from benchmarks.corpus import FRAME_BYTES, FRAME_S

AUDIBLE = 150  # of 32,767


class Caller:
    def __init__(self, socket: websockets.ClientConnection) -> None:
        self.sounds: list[float] = []  # when each audible frame came
        self._socket = socket

    async def play(self, pcm: bytes) -> float:
        """In real time. Returns when its last sample was sent."""
        began = time.monotonic()
        for start in range(0, len(pcm), FRAME_BYTES):
            frame = pcm[start : start + FRAME_BYTES]
            sent_s = (start + len(frame)) / FRAME_BYTES * FRAME_S
            await asyncio.sleep(began + sent_s - time.monotonic())
            await self._socket.send(frame)
        return time.monotonic()

    async def keep_quiet(self, seconds: float) -> None:
        await self.play(bytes(round(seconds / FRAME_S) * FRAME_BYTES))

    async def listen(self) -> None:
        async for message in self._socket:
            if isinstance(message, bytes) and (np.frombuffer(message, "<i2") > AUDIBLE).any():
                self.sounds.append(time.monotonic())


@asynccontextmanager
async def calling(url: str, start: dict[str, Any]) -> AsyncIterator[Caller]:
    async with websockets.connect(url, compression=None) as socket:
        await socket.send(json.dumps({"type": "session.start", "language": "en", **start}))
        if (answer := json.loads(await socket.recv()))["type"] != "session.ready":
            raise SystemExit(f"{url} refused the call: {answer}")
        caller = Caller(socket)
        listening = asyncio.create_task(caller.listen())
        try:
            yield caller
        finally:
            listening.cancel()

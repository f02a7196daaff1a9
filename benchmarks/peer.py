"""A WebRTC caller on aiortc, which uses loopback only."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.jitterbuffer import JitterBuffer
from aiortc.mediastreams import MediaStreamError

from benchmarks.caller import AUDIBLE
from web.sockets.realtime.peer import CHANNEL, Speaker, listen_only_on


class PeerCaller:
    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.sounds: list[float] = []  # when each audible frame came
        self.microphone, self.peer = Speaker(), RTCPeerConnection(RTCConfiguration([]))
        self.channel = self.peer.createDataChannel(CHANNEL)
        self.channel.on("message", lambda text: self.events.append(json.loads(text)))
        self._audio = self.peer.addTransceiver(self.microphone)
        # As little as aiortc allows, since a WebSocket's caller has none.
        vars(self._audio.receiver)["_RTCRtpReceiver__jitter_buffer"] = JitterBuffer(4)
        self.peer.on("track", self._listen)

    async def offer(self) -> str:
        for each in (self._audio.sender, self.peer.sctp):
            listen_only_on("127.0.0.1", each.transport.transport._connection)
        await self.peer.setLocalDescription(await self.peer.createOffer())
        return self.peer.localDescription.sdp

    async def accept(self, answer: str) -> None:
        await self.peer.setRemoteDescription(RTCSessionDescription(answer, "answer"))
        await self.until("session.created")

    def send(self, type: str, **fields: Any) -> None:
        self.channel.send(json.dumps({"type": type, **fields}))

    async def until(self, type: str, count: int = 1) -> dict[str, Any]:
        async with asyncio.timeout(60):
            while len(found := [each for each in self.events if each["type"] == type]) < count:
                await asyncio.sleep(0.005)
        return found[count - 1]

    async def play(self, pcm: bytes) -> float:
        """At 24 kHz. Returns when its last sample was sent."""
        self.microphone.unplayed += pcm
        while self.microphone.unplayed:
            await asyncio.sleep(0.002)
        return time.monotonic()

    async def _listen(self, track: Any) -> None:
        with suppress(MediaStreamError):
            while True:
                if ((await track.recv()).to_ndarray() > AUDIBLE).any():
                    self.sounds.append(time.monotonic())

"""One WebRTC peer, with the ASGI interface of a WebSocket: events are text, and sound is bytes."""

from __future__ import annotations

import asyncio
import re
from fractions import Fraction
from typing import Any

import av
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)
from aiortc.jitterbuffer import JitterBuffer
from aiortc.mediastreams import MediaStreamError
from starlette.types import Message

from agent.audio.opus import PACKET_MS, OpusEncoder
from agent.errors import NamedError
from agent.runtime.tasks import now
from web.settings import Settings, is_loopback

RATE = 24_000
PACKET_BYTES = 2 * RATE * PACKET_MS // 1000
CHANNEL = "oai-events"
CONNECT_TIMEOUT_S = 20
MAX_OFFER_CHARS, MAX_CANDIDATES = 65_536, 32
MAX_WAITING_BYTES = 4 << 20  # in each direction
OVERHEAD_BYTES = 100  # of a message, so that empty ones count
REORDERED_PACKETS = 4  # a lost one is waited for no longer
# A client may send nothing while it is silent, and its turn still has to end.
GAP_S, MAX_GAPS = 0.2, 50
_CANDIDATE = re.compile(r"(?m)^a=(?:candidate:.*|end-of-candidates.*)\n?")


class Speaker(MediaStreamTrack):
    """Plays the replies in real time, and silence between them."""

    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self.unplayed, self.is_paused = bytearray(), False  # the session paces what it adds
        self._encoder, self._count, self._due = OpusEncoder(RATE), 0, 0.0

    async def recv(self) -> Any:
        self._due = max(self._due, now() - GAP_S) + PACKET_MS / 1000 if self._count else now()
        await asyncio.sleep(self._due - now())
        sound = b"" if self.is_paused else bytes(self.unplayed[:PACKET_BYTES])
        del self.unplayed[: len(sound)]
        packet = av.Packet(b"".join(self._encoder.encode(sound.ljust(PACKET_BYTES, b"\0"))))
        packet.pts, packet.time_base = self._count, Fraction(PACKET_MS, 1000)
        self._count += 1
        return packet


class Peer:
    def __init__(self, settings: Settings) -> None:
        self.speaker, self._settings = Speaker(), settings
        given = () if is_loopback(settings.host) else settings.webrtc.ice_servers
        self._servers = [
            RTCIceServer(each.urls, each.username, each.credential.get_secret_value() or None)
            for each in given
        ]
        self._peer = RTCPeerConnection(RTCConfiguration(self._servers))
        self._channel: RTCDataChannel | None = None
        self._inbox: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._ended: asyncio.Future[NamedError | None] = asyncio.Future()
        self._unsent: list[str] = []  # until the channel opens
        self._inbox_bytes, self._is_accepted = 0, False
        self._listening: asyncio.Task[None] | None = None
        self._peer.on("datachannel", self._open)
        self._peer.on("connectionstatechange", self._changed)
        late = NamedError("start_timeout", "The peer did not connect in time.")
        self._timer = asyncio.get_running_loop().call_later(CONNECT_TIMEOUT_S, self.end, late)

    async def take(self, offer: str) -> None:
        """Raises `NamedError` for an offer that cannot be served."""
        if len(offer) > MAX_OFFER_CHARS:
            raise NamedError("too_large", f"The offer is over {MAX_OFFER_CHARS} characters.")
        kinds = sorted(re.findall(r"(?m)^m=(\w+)", offer))
        if kinds not in (["audio"], ["application", "audio"]) or "opus/48000" not in offer.lower():
            message = "Send an SDP offer with one Opus audio track, and perhaps a data channel."
            raise NamedError("bad_message", message)
        audio = self._peer.addTransceiver(self.speaker)
        codecs = RTCRtpSender.getCapabilities("audio").codecs
        audio.setCodecPreferences([each for each in codecs if each.mimeType == "audio/opus"])
        # aiortc has no setting for this. Its own holds back 80 ms, and 320 ms after a loss.
        vars(audio.receiver)["_RTCRtpReceiver__jitter_buffer"] = JitterBuffer(REORDERED_PACKETS)
        try:
            await self._peer.setRemoteDescription(RTCSessionDescription(self._cut(offer), "offer"))
        except Exception as error:  # its parser raises whatever it meets
            raise NamedError("bad_message", f"The offer is not valid SDP: {error!r:.200}") from None
        if audio.receiver.track:
            self._listening = asyncio.create_task(self._listen(audio.receiver.track))

    def _cut(self, offer: str) -> str:
        """The client's checks say where it is. Only from behind a NAT need we call it first."""
        own = [each for each in _CANDIDATE.findall(offer) if "typ" in each and ".local" not in each]
        kept = own[:MAX_CANDIDATES] if self._servers else []
        return _CANDIDATE.sub(lambda line: line[0] * (line[0] in kept), offer)

    async def answer(self) -> str:
        host, peer = self._settings.host.replace("localhost", "127.0.0.1"), self._peer
        holders: list[Any] = [*peer.getSenders(), *filter(None, [peer.sctp])]
        # aioice would listen on every address but loopback, whatever the server is bound to.
        for ice in {each.transport.transport._connection for each in holders}:
            if host not in ("0.0.0.0", "::"):
                listen_only_on(host, ice)
        await peer.setLocalDescription(await peer.createAnswer())
        if not (public := self._settings.webrtc.public_address) or is_loopback(host):
            return peer.localDescription.sdp
        pattern = r"(?m)^a=candidate:(\S+) (\d+ udp) \d+ ([\d.]+) (\d+) typ host\r\n"
        outside = rf"\g<0>a=candidate:p\1 \2 1694498815 {public} \4 typ srflx raddr \3 rport \4\r\n"
        return re.sub(pattern, outside, peer.localDescription.sdp)

    def end(self, why: NamedError | None = None) -> None:
        if not self._ended.done():
            self._ended.set_result(why)
            self._inbox.put_nowait("")  # it wakes the reader

    async def receive(self) -> Message:
        if not self._is_accepted:
            self._is_accepted = True
            return {"type": "websocket.connect"}
        frame = await self._inbox.get()
        if self._ended.done() and (why := self._ended.result()):
            raise why
        if self._ended.done():
            return {"type": "websocket.disconnect", "code": 1000}
        self._inbox_bytes -= len(frame) + OVERHEAD_BYTES
        return {"type": "websocket.receive", "text" if isinstance(frame, str) else "bytes": frame}

    async def send(self, message: Message) -> None:
        if not (message.get("text") and self._peer.sctp):
            return
        channel, self._unsent = self._channel, [*self._unsent, message["text"]]
        if (
            sum(map(len, self._unsent)) + (channel.bufferedAmount if channel else 0)
            > MAX_WAITING_BYTES
        ):
            raise NamedError("slow_client", "The client has stopped reading.")
        self._flush()

    async def close(self) -> None:
        self._timer.cancel()
        if self._listening:
            self._listening.cancel()
        if self._channel and self._channel.readyState == "open":
            await asyncio.sleep(GAP_S)  # for the last events, which say why
        await self._peer.close()

    def _flush(self) -> None:
        while self._unsent and self._channel and self._channel.readyState == "open":
            self._channel.send(self._unsent.pop(0))

    def _open(self, channel: RTCDataChannel) -> None:
        if channel.label == CHANNEL and self._channel is None:
            self._channel = channel
            channel.on(
                "message",
                lambda m: self._put(m if isinstance(m, str) else m.decode(errors="replace")),
            )
            channel.on("close", self.end)
            self._flush()

    def _changed(self) -> None:
        if self._peer.connectionState == "connected":
            self._timer.cancel()
        elif self._peer.connectionState in ("failed", "closed"):
            self.end()

    def _put(self, frame: str | bytes) -> None:
        """A channel cannot be read more slowly, as a socket is."""
        self._inbox_bytes += len(frame) + OVERHEAD_BYTES
        if self._inbox_bytes <= MAX_WAITING_BYTES:
            self._inbox.put_nowait(frame)
        else:
            self.end(NamedError("message_too_large", "Too much has been sent at once."))

    async def _listen(self, track: MediaStreamTrack) -> None:
        resampler, gaps = av.AudioResampler("s16", "mono", RATE), MAX_GAPS
        while True:
            try:
                frame: Any = await asyncio.wait_for(track.recv(), GAP_S)
            except TimeoutError:
                if (gaps := gaps + 1) < MAX_GAPS:
                    self._put(bytes(2 * round(RATE * GAP_S)))
            except MediaStreamError:
                return
            else:
                gaps = 0
                self._put(
                    b"".join(each.to_ndarray().tobytes() for each in resampler.resample(frame))
                )


def listen_only_on(host: str, ice: Any) -> None:
    gather = ice.get_component_candidates
    ice.get_component_candidates = lambda component, addresses: gather(component, [host])

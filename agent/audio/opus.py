"""Opus packets, to and from mono 16-bit samples."""

from __future__ import annotations

from typing import Any

import av

from agent.errors import NamedError

PACKET_MS = 20
BIT_RATE = 32_000
MAX_PACKET_BYTES = 8192  # 120 ms at the highest rate is less


class OpusDecoder:
    def __init__(self, rate: int) -> None:
        self._codec: Any = av.CodecContext.create("libopus", "r")
        self._codec.layout = "mono"  # libopus mixes a stereo packet down
        self._resampler = av.AudioResampler("s16", "mono", rate)

    def decode(self, packet: bytes) -> bytes:
        if not packet:  # FFmpeg would take it for the end of the stream
            return b""
        try:
            if len(packet) > MAX_PACKET_BYTES or packet.startswith((b"OggS", b"\x1aE\xdf\xa3")):
                raise ValueError
            frames = self._codec.decode(av.Packet(packet))
        except (av.FFmpegError, ValueError):
            message = "Each audio frame must be one Opus packet, without Ogg or WebM around it."
            raise NamedError("bad_audio", message) from None
        return b"".join(
            out.to_ndarray().tobytes() for each in frames for out in self._resampler.resample(each)
        )


class OpusEncoder:
    def __init__(self, rate: int) -> None:
        self._codec: Any = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = rate, "mono", "s16"
        self._codec.bit_rate = BIT_RATE
        self._codec.options = {"application": "voip", "compression_level": "5"}
        self._rate, self._size = rate, 2 * rate * PACKET_MS // 1000
        self._pending = b""

    def encode(self, pcm: bytes) -> list[bytes]:
        self._pending += pcm
        packets: list[bytes] = []
        while len(self._pending) >= self._size:
            frame = av.AudioFrame("s16", "mono", self._size // 2)
            frame.planes[0].update(self._pending[: self._size])
            frame.sample_rate, self._pending = self._rate, self._pending[self._size :]
            packets += map(bytes, self._codec.encode(frame))
        return packets

    def finish(self) -> list[bytes]:
        """What is left of a reply, filled up with silence. The stream goes on."""
        return self.encode(bytes(-len(self._pending) % self._size))

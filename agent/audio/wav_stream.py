"""16-bit mono audio as a server streams it: bare, or after a WAV header of unknown length."""

from __future__ import annotations

import struct
from collections.abc import AsyncGenerator, AsyncIterable

from agent.audio.pcm import Sound, decode
from agent.errors import NamedError

MAX_HEADER_BYTES = 4096


async def read_stream(
    chunks: AsyncIterable[bytes], bare_rate: int, max_seconds: float, sender: str
) -> AsyncGenerator[Sound]:
    pending, rate, seconds = b"", 0, 0.0
    async for chunk in chunks:
        pending += chunk
        if not rate:
            rate, pending = _start_of(pending, bare_rate, sender)
        if rate and (whole := len(pending) // 2 * 2):
            sound, pending = Sound(decode(pending[:whole], "pcm16"), rate), pending[whole:]
            seconds += sound.seconds
            if seconds > max_seconds:
                raise NamedError("engine_failed", f"{sender} sent more audio than it was allowed.")
            yield sound
    if not seconds:  # its failures come after the 200
        raise NamedError("engine_failed", f"{sender} sent no audio. Its own log has the cause.")


def _start_of(data: bytes, bare_rate: int, sender: str) -> tuple[int, bytes]:
    """The rate and the samples so far, or a rate of 0 if more bytes are needed to tell."""
    if data[:4] != b"RIFF"[: len(data)]:
        return bare_rate, data
    description, samples = data.find(b"fmt "), data.find(b"data")
    if 0 < description <= samples - 24 and samples <= len(data) - 8:
        channels, rate, bits = struct.unpack_from("<HI6xH", data, description + 10)
        if (channels, bits) != (1, 16):
            raise NamedError("engine_failed", f"{sender} must send 16-bit mono audio.")
        return int(rate), data[samples + 8 :]
    if len(data) > MAX_HEADER_BYTES:
        raise NamedError("engine_failed", f"{sender} sent a WAV header that cannot be read.")
    return 0, data

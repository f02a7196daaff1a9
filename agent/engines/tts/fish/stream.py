"""The text that Fish is given, and the audio that it sends back."""

from __future__ import annotations

import re
import struct
from collections.abc import AsyncGenerator, AsyncIterable

from agent.audio.pcm import Sound, decode
from agent.errors import NamedError

RATE = 44_100
FRAMES_PER_SECOND = 21.53
MAX_FRAMES = 1024
MAX_HEADER_BYTES = 4096
UNTAGGED_MOODS = ("", "neutral", "none", "normal")


def plain(text: str) -> str:
    """Fish reads `[...]` as an emotion and `<|...|>` as a control token."""
    return " ".join(re.sub(r"<\||\|>|[\[\]]", " ", text).split())


def tagged(text: str, mood: str | None) -> str:
    tag = " ".join(re.findall(r"[^\W_]+", (mood or "")[:60].lower()))
    return plain(text) if tag in UNTAGGED_MOODS else f"[{tag}] {plain(text)}"


def frame_budget(text: str) -> int:
    """About twice what the words need, since a clause that runs on cannot be cancelled."""
    seconds = 3 + len(text.encode()) / 7 + sum(char.isdigit() for char in text)
    return min(MAX_FRAMES, round(seconds * FRAMES_PER_SECOND))


async def sounds_of(chunks: AsyncIterable[bytes], frames: int) -> AsyncGenerator[Sound]:
    """The stream is bare 16-bit PCM, though labelled WAV. A real header is honoured too."""
    pending, rate, seconds = b"", 0, 0.0
    async for chunk in chunks:
        pending += chunk
        if not rate:
            rate, pending = _start_of(pending)
        if rate and (whole := len(pending) // 2 * 2):
            sound, pending = Sound(decode(pending[:whole], "pcm16"), rate), pending[whole:]
            seconds += sound.seconds
            if seconds > frames / FRAMES_PER_SECOND + 1:
                raise NamedError("engine_failed", "Fish sent more audio than it was allowed.")
            yield sound
    if not seconds:  # its failures come after the 200
        raise NamedError("engine_failed", "Fish sent no audio. Its own log has the cause.")


def _start_of(data: bytes) -> tuple[int, bytes]:
    """The rate and the samples so far, or a rate of 0 if more bytes are needed to tell."""
    if data[:4] != b"RIFF"[: len(data)]:
        return RATE, data
    description, samples = data.find(b"fmt "), data.find(b"data")
    if 0 < description < samples <= len(data) - 8:
        return int(struct.unpack_from("<I", data, description + 12)[0]), data[samples + 8 :]
    if len(data) > MAX_HEADER_BYTES:
        raise NamedError("engine_failed", "Fish sent a WAV header that cannot be read.")
    return 0, data

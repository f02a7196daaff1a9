"""The text that Fish is given, and the audio that it sends back."""

from __future__ import annotations

import re
from collections.abc import AsyncGenerator, AsyncIterable

from agent.audio.pcm import Sound
from agent.audio.wav_stream import read_stream

RATE = 44_100
FRAMES_PER_SECOND = 21.53
MAX_FRAMES = 1024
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


def sounds_of(chunks: AsyncIterable[bytes], frames: int) -> AsyncGenerator[Sound]:
    """The stream is bare 16-bit PCM, though labelled WAV."""
    return read_stream(chunks, RATE, frames / FRAMES_PER_SECOND + 1, "Fish")

"""Raw audio as it crosses the wire, to and from the float samples that the models use."""

from __future__ import annotations

from collections.abc import AsyncIterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import soxr
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

Samples = NDArray[np.float32]
Encoding = Literal["pcm16", "float32", "mulaw", "alaw"]

RATE = 16_000  # everything that listens does so at this rate
SAMPLES_PER_MS = RATE // 1000
SAMPLE_BYTES: dict[Encoding, int] = {"pcm16": 2, "float32": 4, "mulaw": 1, "alaw": 1}

OPUS_RATES = (8_000, 12_000, 16_000, 24_000, 48_000)

_MULAW_BIAS = 0x84
_MULAW_CLIP = 32_635


@dataclass(frozen=True, eq=False)
class Sound:
    """Mono samples between -1 and 1."""

    samples: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> Samples:
        if rate == self.rate:
            return self.samples
        return np.asarray(soxr.resample(self.samples, self.rate, rate), np.float32)


class _Format(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Encoding | Literal["opus"] = "pcm16"
    rate: int

    @property
    def encoding(self) -> Encoding:
        """Inside the session. Opus is coded at the socket."""
        return "pcm16" if self.format == "opus" else self.format

    @model_validator(mode="after")
    def _opus_has_its_own_rates(self) -> Self:
        if self.format == "opus" and self.rate not in OPUS_RATES:
            raise ValueError(f"the rate of opus must be one of {OPUS_RATES}")
        return self


class InputFormat(_Format):
    rate: int = Field(16_000, ge=8_000, le=96_000)
    channels: int = Field(1, ge=1, le=8)

    @property
    def sample_channels(self) -> int:
        return 1 if self.format == "opus" else self.channels

    @property
    def frame_bytes(self) -> int:
        return SAMPLE_BYTES[self.encoding] * self.sample_channels

    def seconds_in(self, size: int) -> float:
        return size / self.frame_bytes / self.rate


class OutputFormat(_Format):
    rate: int = Field(24_000, ge=8_000, le=96_000)
    channels: Literal[1] = Field(1, exclude=True)

    @property
    def bytes_per_second(self) -> int:
        return SAMPLE_BYTES[self.encoding] * self.rate


async def joined(sounds: AsyncIterable[Sound]) -> Sound:
    parts = [sound async for sound in sounds]
    samples = np.concatenate([silence(), *(part.samples for part in parts)])
    return Sound(samples, parts[0].rate if parts else RATE)


def silence(samples: int = 0) -> Samples:
    return np.zeros(samples, np.float32)


def is_silent(samples: Samples) -> bool:
    """Recognisers invent words for audio this quiet, or this short."""
    return len(samples) < RATE // 20 or bool(np.abs(samples).max() < 1e-3)


def quietest_point(samples: Samples, start: int, end: int) -> int:
    """Where, between two offsets, to cut without splitting a word."""
    window = RATE // 5
    energy = np.cumsum(np.square(samples[start:end], dtype=np.float64))
    return start + int(np.argmin(energy[window:] - energy[:-window])) + window // 2


def decode(data: bytes, encoding: Encoding) -> Samples:
    if encoding == "float32":
        # One NaN would stay in the resampler's and the detector's state for the whole call.
        return np.asarray(np.nan_to_num(np.frombuffer(data, "<f4")).clip(-1, 1), np.float32)
    if encoding == "pcm16":
        return np.frombuffer(data, "<i2").astype(np.float32) / np.float32(32768)
    if encoding == "alaw":
        code = np.frombuffer(data, np.uint8).astype(np.int32) ^ 0x55
        exponent, step = (code >> 4) & 7, ((code & 0x0F) << 4) + 8
        magnitude = np.where(exponent, (step + 0x100) << np.maximum(exponent - 1, 0), step)
        return np.asarray(np.where(code & 0x80, magnitude, -magnitude) / 32768, np.float32)
    code = (~np.frombuffer(data, np.uint8)).astype(np.int32)
    magnitude = ((((code & 0x0F) << 3) + _MULAW_BIAS) << ((code >> 4) & 7)) - _MULAW_BIAS
    return np.asarray(np.where(code & 0x80, -magnitude, magnitude) / 32768, np.float32)


def encode(samples: Samples, encoding: Encoding) -> bytes:
    if encoding == "float32":
        return samples.clip(-1, 1).astype("<f4").tobytes()
    levels = np.round(samples * 32768).clip(-32768, 32767).astype(np.int32)
    if encoding == "pcm16":
        return levels.astype("<i2").tobytes()
    if encoding == "alaw":
        magnitude = np.where(levels < 0, ~levels, levels)
        exponent = np.maximum(np.frexp(magnitude)[1] - 8, 0)
        step = (magnitude >> (np.maximum(exponent, 1) + 3)) & 0x0F
        return bytes((((levels >= 0) << 7 | exponent << 4 | step) ^ 0x55).astype(np.uint8))
    magnitude = np.minimum(np.abs(levels), _MULAW_CLIP) + _MULAW_BIAS
    exponent = np.frexp(magnitude)[1] - 8
    code = ((levels < 0) << 7) | (exponent << 4) | ((magnitude >> (exponent + 3)) & 0x0F)
    return bytes((~code).astype(np.uint8))


class Resampler:
    """Resamples a stream, keeping the filter's state so that chunk edges are inaudible."""

    def __init__(self, source_rate: int, target_rate: int) -> None:
        self._stream = None
        if source_rate != target_rate:
            self._stream = soxr.ResampleStream(source_rate, target_rate, 1, dtype="float32")

    def feed(self, samples: Samples) -> Samples:
        if self._stream is None:
            return samples
        return np.asarray(self._stream.resample_chunk(samples), np.float32)

    def flush(self) -> Samples:
        """What the filter still holds. The next `feed` starts a new stream."""
        if self._stream is None:
            return silence()
        tail = np.asarray(self._stream.resample_chunk(silence(), last=True), np.float32)
        self._stream.clear()
        return tail


class StreamDecoder:
    """Turns byte chunks of any length, even half a sample, into mono samples at one rate."""

    def __init__(self, source: InputFormat, rate: int = RATE) -> None:
        self._source = source
        self._resampler = Resampler(source.rate, rate)
        self._leftover = b""

    def feed(self, data: bytes) -> Samples:
        data = self._leftover + data
        whole = len(data) - len(data) % self._source.frame_bytes
        self._leftover = data[whole:]
        samples = decode(data[:whole], self._source.encoding)
        if self._source.sample_channels > 1:
            samples = samples.reshape(-1, self._source.sample_channels).mean(axis=1)
        return self._resampler.feed(samples)

    def flush(self) -> Samples:
        return self._resampler.flush()
